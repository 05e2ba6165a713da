/* How far off other shapes are. Faces of the own shape never count. */
#pragma once

#include "geometry/others.h"

/* Whether one comes within `reach`, in 3D. */
bool any_within(const Mesh *mesh, const Others *others, double reach);

/* How many shapes do. */
int count_within(const Mesh *mesh, const Others *others, double reach);

/* To the nearest, in 3D or in plan, or `reach` if none is nearer. */
double distance_to_nearest(const Mesh *mesh, const Others *others, double reach, bool in_plan);

/* Whether other faces' boxes lie within `reach` to the north, south, east and west. */
bool is_surrounded(const Face *face, const Others *others, double reach);
