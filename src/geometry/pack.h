/* The stored form of a mesh: self-contained bytes, laid out in docs/storage.md. */
#pragma once

#include "geometry/mesh.h"

enum { MESH_FORMAT = 2 };

/* Appends the packed mesh. Its faces' keys are kept only if `with_keys`. */
void mesh_pack(Bytes *out, const Mesh *mesh, int srid, bool with_keys);

/* Checks everything, and refuses what is not a mesh. The mesh's strings point into `data`. */
Mesh mesh_unpack(const char *data, size_t size, int *srid);

typedef SEQ(const char *) PackedTexts;

/* Checks as mesh_unpack() does, and returns where in `data` each text lies, in order. */
PackedTexts mesh_texts(const char *data, size_t size);
