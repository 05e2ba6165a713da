/* Cutting a whole shape across its scope's z. */
#pragma once

#include "modelling/faces/slice.h"

/*
 * Lays pieces up the scope, as slice() does along a face. The pieces of a solid are closed by new faces,
 * tagged Top and Bottom. Lines and models go whole to the piece that their lowest point is in.
 */
void cut_storeys(Mesh *out, const Mesh *shape, const Piece *pieces, const char *const *names, int count,
                 const char *rule);
