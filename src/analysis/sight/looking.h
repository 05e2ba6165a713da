/* What lies in front of, above or below a face. */
#pragma once

#include "geometry/others.h"

/* Whether another face covers some of one of the mesh's, along its normal. A wing of its own shape counts. */
bool sees_in_front(const Mesh *mesh, const Others *others, double reach);

/* Likewise straight up if `sign` is 1, and down if it is -1. Its own shape does not count. */
bool sees_vertically(const Mesh *mesh, const Others *others, double sign, double reach);

/* Tags a wall Hidden where another face looks back at it from within `reach`, and elsewhere Exposed. */
void cut_facing(Mesh *out, const Face *face, const Others *others, double reach, const char *rule);

/* In plan, how far ahead of a wall, or right of a line, another shape lies. INFINITY if further than `reach`.
 */
double distance_ahead(const Face *face, const Others *others, double reach);
