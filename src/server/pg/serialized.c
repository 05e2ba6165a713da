/*
 * Version 2 of the form in which PostGIS keeps geometry on disk, so every later release reads it. The test
 * `serialized` compares these bytes with PostGIS's own.
 */
#include "server/pg/serialized.h"

enum { POINT_TYPE = 1, POLYGON_TYPE = 3, MULTIPOLYGON_TYPE = 6 };
enum { HAS_Z = 1, HAS_BOX = 4, VERSION_2 = 64 };
enum { HEADER = 8, BOX_BYTES = 6 * sizeof(float), PART_HEADER = 8 };

static char *put(char *at, const void *data, size_t size)
{
    return (char *)memcpy(at, data, size) + size;
}

static char *put_part(char *at, uint32 type, uint32 count)
{
    return put(at, (uint32[]){type, count}, PART_HEADER);
}

/* Returns where the parts go. */
static char *begin(char **geometry, size_t parts, int srid, bool boxed)
{
    size_t size = HEADER + (boxed ? BOX_BYTES : 0) + parts;
    if (!AllocSizeIsValid(size))
        refuse(FAULT_LIMIT, "a value would pass PostgreSQL's limit of 1 GB");
    *geometry = palloc(size);
    SET_VARSIZE(*geometry, size);
    put(*geometry + VARHDRSZ,
        (uint8[]){srid >> 16 & 31, srid >> 8, srid, VERSION_2 | HAS_Z | (boxed ? HAS_BOX : 0)}, 4);
    return *geometry + size - parts;
}

/* The greatest float that is no more than `value`. Stepping its bits spares a call of nextafterf(). */
static float float_below(double value)
{
    float near = (float)value;
    int32 bits = 0;
    memcpy(&bits, &near, sizeof bits);
    bits += (near > value) * (bits < 0 ? 1 : -1);
    memcpy(&near, &bits, sizeof bits);
    return near;
}

static Datum with_box(char *geometry, Bounds bounds)
{
    float box[] = {float_below(bounds.low.x),    -float_below(-bounds.high.x), float_below(bounds.low.y),
                   -float_below(-bounds.high.y), float_below(bounds.low.z),    -float_below(-bounds.high.z)};
    put(geometry + HEADER, box, BOX_BYTES);
    return PointerGetDatum(geometry);
}

/* The rings' counts are padded to whole doubles, and each ring repeats its first point. */
static size_t polygon_size(const Face *face)
{
    return PART_HEADER + (face->rings + 1) / 2 * sizeof(double) +
           ((size_t)face->count + face->rings) * sizeof(Vec3);
}

/* PostGIS bounds a polygon by its shell. */
static char *put_polygon(char *at, const Face *face, Bounds *bounds)
{
    at = put_part(at, POLYGON_TYPE, face->rings);
    for (int ring = 0; ring < face->rings + face->rings % 2; ring++)
        at =
            put(at, &(uint32){ring < face->rings ? ring_end(face, ring) - ring_start(face, ring) + 1 : 0}, 4);
    Bounds around = *bounds;
    for (int ring = 0; ring < face->rings; ring++) {
        for (int i = ring_start(face, ring), end = ring_end(face, ring); i < end; i++) {
            at = put(at, &face->points[i], sizeof(Vec3));
            around = ring ? around : bounds_with(around, face->points[i]);
        }
        at = put(at, &face->points[ring_start(face, ring)], sizeof(Vec3));
    }
    *bounds = around;
    return at;
}

Datum multipolygon_of_mesh(const Mesh *mesh, int srid)
{
    Mesh surfaces = mesh_surfaces(mesh);
    size_t size = PART_HEADER;
    each_face (face, &surfaces)
        size += polygon_size(face);
    char *geometry = NULL;
    char *at = put_part(begin(&geometry, size, srid, surfaces.count > 0), MULTIPOLYGON_TYPE, surfaces.count);
    Bounds bounds = NO_BOUNDS;
    each_face (face, &surfaces)
        at = put_polygon(at, face, &bounds);
    return surfaces.count ? with_box(geometry, bounds) : PointerGetDatum(geometry);
}

Datum polygon_geometry(const Face *polygon, int srid)
{
    char *geometry = NULL;
    Bounds bounds = NO_BOUNDS;
    put_polygon(begin(&geometry, polygon_size(polygon), srid, true), polygon, &bounds);
    return with_box(geometry, bounds);
}

Datum point_geometry(Vec3 point, int srid)
{
    char *geometry = NULL;
    put(put_part(begin(&geometry, PART_HEADER + sizeof point, srid, false), POINT_TYPE, 1), &point,
        sizeof point);
    return PointerGetDatum(geometry);
}
