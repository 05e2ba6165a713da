/* How a face stands in its building: the side that it is on, its wall's number, and axes that a rule chose.
 */
#pragma once

#include "geometry/mesh.h"

static inline bool face_is_level(const Face *face)
{
    return fabs(face->normal.z) == 1;
}

/* Its x, as it would be had no rule turned it. */
static inline Vec3 face_level_x(const Face *face)
{
    return face->x.z == 0 ? face->x : vec3_unit(vec3_cross(UP, face->normal), face->x);
}

/* The side of a scope that a direction points out of: the front is -y, the right +x and the top +z. */
Aspect side_of_direction(const Scope *scope, Vec3 direction);

/* The side of a polygon's scope that an edge which runs that way is on: one of the first four. */
Aspect side_of_edge(const Face *face, Vec3 way);

/* The point at which the longest edge at the front of a polygon's shell starts. */
int face_front_edge(const Face *face);

/* That of its wall or roof slope. For a polygon that was made from none, the front is south. */
Aspect face_side(const Face *face);

/*
 * If `plan` is level, gives the faces from `first` on, which were made from it, their sides. Those that are
 * not level are numbered in order, from the longest wall of the front.
 */
void name_walls(Mesh *mesh, int first, const Face *plan);

/* The axes that a rule chose for the face's shape, or NULL. */
static inline const Axes *face_axes(const Face *face)
{
    return face->bearing ? face->bearing->axes : NULL;
}

/* The way that its longest edge runs in its plane; its x if it has none. */
Vec3 face_longest_way(const Face *face);

/* Unit axes at right angles: z as given, and x as near as can be. */
Axes axes_from(Vec3 x, Vec3 z);

/* `axes` is kept, and may be NULL. A face that lies across its z takes its x; its mapping stays put. */
void face_set_axes(Face *face, const Axes *axes);

/* Gives the scope of the faces from `first` on those axes. Faces that stand at an angle to it keep their own.
 */
void mesh_set_axes(Mesh *mesh, int first, Axes axes);
