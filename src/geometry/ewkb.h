/* PostGIS's extended well-known binary, the only form in which geometry enters and leaves the kernel. */
#pragma once

#include "geometry/mesh.h"

/* A geometry as it was stored: faces with their points in its own CRS, unchecked and without normals. */
typedef struct Sketch {
    Mesh mesh;
    bool has_z;
    bool multipolygon; /* whose parts must not overlap */
} Sketch;

/* 0 if it has none. */
int ewkb_srid(const char *data, size_t size);

/* Curves become lines that stray by at most `tolerance`, in the geometry's units. M is dropped. */
Sketch ewkb_read(const char *data, size_t size, double tolerance);

/* These append geometry with Z. */
void ewkb_write_point(Bytes *out, Vec3 point, int srid);

/* A polygon, line or point. */
void ewkb_write_face(Bytes *out, const Face *face, int srid);

/* A mesh that has only polygons, as a PolyhedralSurface. */
void ewkb_write_polyhedron(Bytes *out, const Mesh *polygons, int srid);

/* Likewise, as a multipolygon without Z. */
void ewkb_write_plan(Bytes *out, const Mesh *polygons, int srid);

/* A multipolygon, multiline or multipoint if the faces are all alike, or else a collection. */
void ewkb_write_mesh(Bytes *out, const Mesh *mesh, int srid);
