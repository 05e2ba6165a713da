/* Texture coordinates: u runs along a face's x, v along its y. */
#pragma once

#include "geometry/mesh.h"

/* One copy of the texture over the face's scope. */
Mapping mapping_stretched(const Face *face);

/* The angle of a mapping whose u runs that way. */
static inline double face_angle_to(const Face *face, Vec3 way)
{
    double sine = vec3_dot(vec3_cross(face->x, way), face->normal), cosine = vec3_dot(face->x, way);
    return fabs(sine) < 1e-9 && cosine > 0 ? 0 : atan2(sine, cosine);
}

/* A coordinate for each of the face's points. */
const Vec2 *face_uvs(const Face *face);

/* Gives the face that mapping, in place of any coordinates of its own. */
void face_set_mapping(Face *face, Mapping mapping);

/* Multiplies the coordinates, so that a factor of 2 shows the texture twice as often. */
void face_scale_uvs(Face *face, Vec2 factors);

void face_shift_uvs(Face *face, Vec2 offset);

/* Turns the texture anticlockwise. One that was stretched over the face is fitted to it again. */
void face_rotate_uvs(Face *face, double radians);
