/* Textures that run on from polygon to polygon. */
#pragma once

#include "geometry/mesh.h"

/*
 * Appends the faces with a texture repeated at that size, which continues over the edges that they share.
 * Where it goes all the way round, it is stretched to a whole number of copies. Level polygons stand apart.
 */
void wrap_uvs(Mesh *out, const Mesh *in, Vec2 size);
