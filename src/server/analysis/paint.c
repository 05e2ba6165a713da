/* What pg3d_paint makes its shapes with. */
#include "server/analysis/arguments.h"

#include "utils/datum.h"
#include "utils/memutils.h"

#include "geometry/color.h"
#include "geometry/weld.h"
#include "server/pg/mesh_type.h"
#include "server/pg/postgis.h"
#include "server/storage/elements.h"

typedef struct Parting {
    int srid;
    ReturnSetInfo *rows;
    Arena *unit_arena;
    int64 base;
    Weld vertices;
} Parting;

static Datum numbering_of(Parting *parting, int64 id, const Mesh *surfaces)
{
    SEQ(int) vertices = {0};
    Numbering numbering = {parting->base, (int)(id - parting->base), parting->vertices.points.count + 1};
    each_face (face, surfaces)
        for (int i = 0; i < face->count; i++) {
            Arena *outer = arena_switch(parting->unit_arena);
            int vertex = weld_add(&parting->vertices, face->points[i]) + 1;
            arena_switch(outer);
            seq_push(vertices, vertex);
        }
    numbering.vertices = vertices.items;
    return datum_of_numbering(&numbering, surfaces);
}

static void part_leaf(const Leaf *leaf, void *data)
{
    Parting *parting = data;
    if (leaf->id - leaf->id % IDS_PER_FEATURE != parting->base) {
        arena_reset(parting->unit_arena);
        parting->base = leaf->id - leaf->id % IDS_PER_FEATURE;
        Arena *outer = arena_switch(parting->unit_arena);
        parting->vertices = weld_begin(0, EPSILON);
        arena_switch(outer);
    }
    Mesh mesh = mesh_of_datum(leaf->mesh, &(int){0});
    int64 id = leaf->first_polygon;
    each_face (face, &mesh) {
        CHECK_FOR_INTERRUPTS();
        Mesh one = mesh_of(face), surfaces = mesh_surfaces(&one);
        if (surfaces.count == 0)
            continue;
        const char *symbol = face->symbol ? face->symbol : leaf->symbol;
        MemoryContext outer = MemoryContextSwitchTo(conversion_memory());
        Datum values[] = {Int64GetDatum(id),
                          Int64GetDatum(leaf->id),
                          BoolGetDatum(face->form == FORM_INSTANCE),
                          arena_text(symbol ? symbol : ""),
                          numbering_of(parting, id, &surfaces),
                          datum_of_mesh(&one, parting->srid, !leaf->source_id),
                          multipolygon_of_mesh(&surfaces, parting->srid)};
        MemoryContextSwitchTo(outer);
        tuplestore_putvalues(parting->rows->setResult, parting->rows->setDesc, values,
                             (bool[COUNT_OF(values)]){0});
        MemoryContextReset(conversion_memory());
        id += surfaces.count;
    }
}

/* (project, generation): each polygon or instance of its leaves, as a shape that has the polygon's id */
SQL_FUNCTION(pg3d_polygon_shapes)
{
    City *city = city_open(text_of_datum(PG_GETARG_DATUM(0)), text_of_datum(PG_GETARG_DATUM(1)), "");
    city_read(city, (LeafReading){
                        .numbered = true,
                        .whole_units = true,
                        .visit = part_leaf,
                        .data = &(Parting){city->srid, begin_rows(fcinfo), arena_child(current_arena), -1}});
    return 0;
}

static Color color_named(const char *name)
{
    Color color;
    if (!color_parse(name, &color))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "\"%s\" is not a colour", name);
    return color;
}

/* (mesh, colors, share): in the plain colour that lies that share of the way through the colours */
SQL_FUNCTION(pg3d_painted)
{
    int srid = 0;
    Mesh mesh = mesh_of_datum(PG_GETARG_DATUM(0), &srid);
    const Names *colors = names_in_argument(fcinfo, 1);
    if (colors->count == 0)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "colors must name at least one");
    double share = PG_GETARG_FLOAT8(2), place = (share > 0 ? lesser(share, 1) : 0) * (colors->count - 1);
    Look look = plain_look;
    look.color = color_mix(color_named(colors->items[(int)floor(place)]),
                           color_named(colors->items[(int)ceil(place)]), place - floor(place));
    each_face_from (face, &mesh, 0)
        face->look = &look, face->corners = NULL, face->mapping = NULL;
    return datumCopy(datum_of_mesh(&mesh, srid, true), false, -1);
}
