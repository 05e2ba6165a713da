/* Making faces simpler. */
#pragma once

#include "geometry/planar/planar.h"

/* As planar_to_faces(), without the spikes and the points on straight edges that overlays leave. */
void add_tidied(Mesh *out, const Planar *region, const Scope *scope, const Face *parent);

/* Drops the points, holes and whole polygons that matter less than `tolerance`. Lines lose points too. */
void cleanup(Mesh *out, const Face *face, double tolerance);

/* What each source row's polygons cover, seen from above, at height `z`. Lines and points are levelled. */
void flatten(Mesh *out, const Mesh *in, double z);

/* A polygon as triangles, which together look as it did. */
void split_into_triangles(Mesh *out, const Face *face);
