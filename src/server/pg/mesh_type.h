/* The SQL type pg3d_mesh: a varlena of geometry/pack.h's bytes. */
#pragma once

#include "server/pg/module.h"

#include "geometry/pack.h"

/* In the current arena. */
Datum datum_of_mesh(const Mesh *mesh, int srid, bool with_keys);

/* Its strings point into the datum, or into a detoasted copy in the current memory context. */
Mesh mesh_of_datum(Datum datum, int *srid);

/* A mesh whose texts are UTF-8, in the database's encoding. */
Datum mesh_from_utf8(Datum datum);
