#include "server/storage/elements.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "geometry/color.h"
#include "server/pg/mesh_type.h"
#include "server/pg/postgis.h"

Datum arena_text(const char *value)
{
    size_t length = strlen(value);
    text *made = allocate(VARHDRSZ + length, 1);
    SET_VARSIZE(made, VARHDRSZ + length);
    memcpy(VARDATA(made), value, length);
    return PointerGetDatum(made);
}

static Datum tags_array(const Tag *tags)
{
    int count = 0;
    const Tag **ordered = tags_in_order(tags, &count);
    Datum *items = NEW_ARRAY(Datum, count);
    for (int i = 0; i < count; i++) {
        Bytes name = varlena_begin();
        bytes_puts(&name, ordered[i]->rule);
        bytes_u8(&name, '.');
        bytes_puts(&name, ordered[i]->name);
        items[i] = varlena_finish(&name);
    }
    return PointerGetDatum(construct_array(items, count, TEXTOID, -1, false, TYPALIGN_INT));
}

void polygon_values(Datum *values, const Face *face, const Face *previous, int64 base, const int *vertices,
                    int srid)
{
    if (!previous || previous->tags != face->tags)
        values[POLYGON_TAGS] = tags_array(face->tags);
    if (!previous || previous->look != face->look)
        values[POLYGON_COLOR] = arena_text(color_text(face->look->color));
    Datum *ids = NEW_ARRAY(Datum, face->count);
    for (int i = 0; i < face->count; i++)
        ids[i] = Int64GetDatum(base + vertices[i]);
    values[POLYGON_VERTEX_IDS] =
        PointerGetDatum(construct_array(ids, face->count, INT8OID, sizeof(int64), true, TYPALIGN_DOUBLE));
    values[POLYGON_GEOM] = polygon_geometry(face, srid);
}

static int corner_count(const Mesh *surfaces)
{
    int count = 0;
    each_face (face, surfaces)
        count += face->count;
    return count;
}

Datum datum_of_numbering(const Numbering *numbering, const Mesh *surfaces)
{
    Bytes bytes = varlena_begin();
    bytes_varint(&bytes, numbering->base / IDS_PER_FEATURE);
    bytes_varint(&bytes, numbering->first_polygon);
    bytes_varint(&bytes, numbering->first_vertex);
    for (int i = 0, corners = corner_count(surfaces); i < corners; i++)
        bytes_varint(&bytes, numbering->vertices[i]);
    return varlena_finish(&bytes);
}

typedef struct Unpacked {
    Mesh surfaces;
    Numbering numbering;
    int srid;
} Unpacked;

static int take_number(Reader *in)
{
    return (int)(reader_varint(in) & PG_INT32_MAX / 2);
}

int64 first_polygon_of(int64 shape, Datum numbering)
{
    const bytea *bytes = DatumGetByteaPP(numbering);
    Reader in = {VARDATA_ANY(bytes), VARDATA_ANY(bytes) + VARSIZE_ANY_EXHDR(bytes), "numbering"};
    reader_varint(&in); /* the base, which a scenario moves */
    return shape - shape % IDS_PER_FEATURE + take_number(&in);
}

/* From the arguments (mesh, numbering). */
static Unpacked unpack(FunctionCallInfo fcinfo)
{
    Unpacked shape = {0};
    Mesh mesh = mesh_of_datum(PG_GETARG_DATUM(0), &shape.srid);
    shape.surfaces = mesh_surfaces(&mesh);
    const bytea *bytes = PG_GETARG_BYTEA_PP(1);
    Reader in = {VARDATA_ANY(bytes), VARDATA_ANY(bytes) + VARSIZE_ANY_EXHDR(bytes), "numbering"};
    shape.numbering.base =
        (int64)(reader_varint(&in) % (PG_INT64_MAX / IDS_PER_FEATURE / 2)) * IDS_PER_FEATURE;
    shape.numbering.first_polygon = take_number(&in);
    shape.numbering.first_vertex = take_number(&in);
    int corners = corner_count(&shape.surfaces), *vertices = NEW_ARRAY(int, corners);
    for (int i = 0; i < corners; i++)
        vertices[i] = take_number(&in);
    shape.numbering.vertices = vertices;
    return shape;
}

SQL_FUNCTION(pg3d_unpack_polygons)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    Unpacked shape = unpack(fcinfo);
    Numbering *numbering = &shape.numbering;
    Datum values[3 + POLYGON_VALUES];
    each_face (face, &shape.surfaces) {
        CHECK_FOR_INTERRUPTS();
        values[0] = Int64GetDatum(numbering->base + numbering->first_polygon++);
        values[1] = face->symbol ? arena_text(face->symbol) : 0;
        values[2] = face->origin ? arena_text(face->origin->key) : 0;
        polygon_values(values + 3, face, face == shape.surfaces.faces ? NULL : face - 1, numbering->base,
                       numbering->vertices, shape.srid);
        tuplestore_putvalues(rows->setResult, rows->setDesc, values,
                             (bool[3 + POLYGON_VALUES]){false, !face->symbol, !face->origin});
        numbering->vertices += face->count;
    }
    return 0;
}

SQL_FUNCTION(pg3d_unpack_vertices)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    Unpacked shape = unpack(fcinfo);
    Numbering *numbering = &shape.numbering;
    each_face (face, &shape.surfaces)
        for (int i = 0; i < face->count; i++)
            if (*numbering->vertices++ == numbering->first_vertex) {
                CHECK_FOR_INTERRUPTS();
                Datum values[] = {Int64GetDatum(numbering->base + numbering->first_vertex++),
                                  point_geometry(face->points[i], shape.srid)};
                tuplestore_putvalues(rows->setResult, rows->setDesc, values, (bool[2]){0});
            }
    return 0;
}
