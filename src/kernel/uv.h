/* Texture coordinates: u runs along a face's x, v along its y. */
#pragma once

#include "kernel/mesh.h"

/* One copy of the texture over the face's scope. */
Mapping mapping_stretched(const Face *face);

/* A coordinate for each of the face's points. */
const Vec2 *face_uvs(const Face *face);
