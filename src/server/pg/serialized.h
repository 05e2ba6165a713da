/*
 * Faces as PostGIS geometry, in the current memory context. Each stored shape needs one, and the way through
 * EWKB and PostGIS's parser costs several times as much as writing its stored form.
 */
#pragma once

#include "server/pg/module.h"

#include "geometry/mesh.h"

/* A MultiPolygonZ of the polygons, and of each instance's box. */
Datum multipolygon_of_mesh(const Mesh *mesh, int srid);

Datum polygon_geometry(const Face *polygon, int srid);
Datum point_geometry(Vec3 point, int srid);
