/* Moving, turning and scaling faces. */
#pragma once

#include "geometry/mesh.h"

/* A linear map about a point: `x`, `y` and `z` are where the world's axes go. */
typedef struct Transform {
    Vec3 centre, x, y, z;
} Transform;

/* About the scope's x, then y, then z, through `pivot` in the scope's frame. */
Transform transform_rotation(const Scope *scope, Vec3 pivot, Vec3 degrees);

/* Along the scope's axes, about `pivot`. A factor of 0 leaves that axis alone. */
Transform transform_scaling(const Scope *scope, Vec3 pivot, Vec3 factors);

Axes axes_moved(const Axes *axes, const Transform *transform);

/* A mirrored polygon is rewound, so a solid still faces outward. */
Face face_transformed(const Face *face, const Transform *transform);

Face face_translated(const Face *face, Vec3 offset);
