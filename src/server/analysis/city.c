#include "server/analysis/city.h"

#include "catalog/pg_type.h"

#include "geometry/ewkb.h"
#include "server/pg/crs.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"
#include "server/project/parts.h"
#include "server/runtime/region.h"
#include "server/storage/elements.h"

#define OP(name) " OPERATOR(pg_catalog." name ") "

static double number_at(Answer answer, int row, int column)
{
    return answer_at(answer, row, column) ? strtod(answer_at(answer, row, column), NULL) : 0;
}

/* Of some rows that stand up: x and y of the middle, and the height three quarters of the way up. */
static Answer standing_rows(const City *city)
{
    return query_read(
        text_printf(
            "SELECT (center(bounds))[0], (center(bounds))[1], low + (high - low) * 0.75 "
            "FROM (SELECT * FROM %2$s WHERE bounds IS NOT NULL ORDER BY hashtext(source_id), id LIMIT 25) f, "
            "LATERAL (SELECT min(%1$s.st_zmin(geom::%1$s.box3d)), max(%1$s.st_zmax(geom::%1$s.box3d)) FROM "
            "%3$s s "
            "WHERE s.id >= f.id * %4$lld AND s.id < (f.id + 1) * %4$lld AND leaf) z (low, high) WHERE high - "
            "low > 2",
            postgis()->schema, city->features, city->shapes, (long long)IDS_PER_FEATURE),
        NULL);
}

/* Rules may also read a survey of roofs, which would bury the city. Of other tables, the lowest is the
 * ground. */
static Ground *ground_of_rules(City *city, const char *tables)
{
    Answer names = query_read(
        "SELECT DISTINCT name, to_regclass(name) FROM unnest(pg3d_core.listed_tables($1)) name ORDER BY 1",
        tables);
    Answer spots = names.rows ? standing_rows(city) : (Answer){0};
    Surface *lowest = NULL;
    double least = INFINITY;
    for (int i = 0; i < names.rows; i++) {
        if (!answer_at(names, i, 1))
            raise_with_hint(ERRCODE_UNDEFINED_TABLE,
                            "Name another with ground => 'table', or none with ground => ''.",
                            "generation \"%s\" stands on %s, which no longer exists", city->generation,
                            answer_at(names, i, 0));
        Surface *surface = ground_named(&city->run, answer_at(names, i, 0), false);
        double sum = 0;
        int buried = 0;
        for (int k = 0; k < spots.rows; k++) {
            double height =
                surface_height(surface, (Vec3){number_at(spots, k, 0), number_at(spots, k, 1), 0});
            sum += height;
            buried += height > number_at(spots, k, 2);
        }
        if (sum < least && 2 * buried <= spots.rows)
            least = sum, lowest = surface;
    }
    return (Ground *)lowest;
}

City *city_open(const char *project, const char *generation, const char *ground)
{
    Answer record = query_read("SELECT g ->> 'srid', g ->> 'finished', g #>> '{state,ground_tables}' "
                               "FROM pg3d_core.require_generation($1, $2) r (g)",
                               project, generation);
    if (!text_equal(answer_at(record, 0, 1), "true"))
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "Call pg3d_generate_tiles again to finish it.", "generation \"%s\" is not finished",
                        generation);
    City *city = NEW(City);
    *city =
        (City){project, generation, qualified_name(project, text_printf("%s_shapes", generation)),
               qualified_name(project, text_printf("%s_features", generation)), (int)number_at(record, 0, 0)};
    city->run = (Run){.settings.project = project, .arena = current_arena, .srid = city->srid};
    if (!ground)
        city->ground = ground_of_rules(city, answer_at(record, 0, 2));
    else if (*ground)
        city->ground = (Ground *)ground_named(&city->run, ground, false);
    return city;
}

Site site_at(int srid, Vec3 point)
{
    double north = crs_true_north(srid, point);
    crs_transform(&point, 1, srid, WGS84);
    return (Site){point.x, point.y, north};
}

Bounds city_extent(const City *city)
{
    Answer box = query_read(text_printf("SELECT min((bounds[1])[0]), min((bounds[1])[1]), "
                                        "max((bounds[0])[0]), max((bounds[0])[1]) FROM %s",
                                        city->features),
                            NULL);
    return answer_at(box, 0, 0) ? (Bounds){{number_at(box, 0, 0), number_at(box, 0, 1), 0},
                                           {number_at(box, 0, 2), number_at(box, 0, 3), 0}}
                                : NO_BOUNDS;
}

double city_level(const City *city)
{
    return number_at(query_read(text_printf("SELECT min(%1$s.st_zmin(geom::%1$s.box3d)) FROM %2$s WHERE leaf "
                                            "AND EXISTS (SELECT FROM %3$s WHERE elevated)",
                                            postgis()->schema, city->shapes, city->features),
                                NULL),
                     0, 0);
}

Mesh city_load(const City *city, Datum geometry, bool *has_z)
{
    Bytes ewkb = ewkb_of_geometry(geometry);
    Mesh mesh = {0};
    *has_z = ewkb_read(ewkb.data, ewkb.size, 1).has_z;
    crs_load(&mesh, ewkb.data, ewkb.size, city->srid, 0);
    return mesh;
}

Region *city_boundary(City *city, const char *boundary)
{
    return boundary
               ? COPY(Region,
                      (&(Region){.ewkb = boundary_given(city->project, boundary), .home = current_arena}), 1)
               : NULL;
}

static const char *envelope(const City *city, Bounds box)
{
    return text_printf("%s.st_makeenvelope('%.17g', '%.17g', '%.17g', '%.17g', %d)", postgis()->schema,
                       box.low.x, box.low.y, box.high.x, box.high.y, city->srid);
}

const char *shapes_meeting(const City *city, Bounds box)
{
    return bounds_empty(box)
               ? "false"
               : text_printf("(s.geom OPERATOR(%s.&&) %s)", postgis()->schema, envelope(city, box));
}

const char *shapes_rising(const City *city, Bounds from, double slope)
{
    return text_printf("(%1$s.st_zmax(s.geom::%1$s.box3d)" OP(">") "((s.geom OPERATOR(%1$s.<#>) %2$s)" OP(
                           "*") "'%3$.17g'" OP("+") "'%4$.17g'))",
                       postgis()->schema, envelope(city, from), slope, from.low.z);
}

/* Joins the rows `alias` to the units in which a shape meets the condition. */
static const char *join_units(const char *shapes, const char *condition, const char *alias)
{
    return !condition
               ? ""
               : text_printf(" JOIN (SELECT DISTINCT s.id" OP("-") "(s.id" OP(
                                 "%%") "%4$lld) AS base FROM %1$s s WHERE %2$s) u ON "
                                       "%3$s.id" OP(">=") "u.base AND %3$s.id" OP("<") "(u."
                                                                                       "bas"
                                                                                       "e" OP("+") "%4$lld)",
                             shapes, condition, alias, (long long)IDS_PER_FEATURE);
}

/* A query of (shape_id, id), for the shapes whose polygons are in a table: those have no `numbering`. */
static const char *first_polygons(const City *city, const char *condition)
{
    Answer members = query_read(
        "SELECT pg3d_core.relation($1, name, 'polygons'), pg3d_core.relation($1, name, 'shapes'), first_id "
        "FROM pg3d_core.members_of(pg3d_core.generation_record($1, $2)) WHERE NOT "
        "pg3d_core.is_view(pg3d_core.relation($1, name, "
        "'polygons')::regclass)",
        city->project, city->generation);
    Bytes sql = {0};
    bytes_puts(&sql, "SELECT NULL::pg_catalog.int8 AS shape_id, NULL::pg_catalog.int8 AS id");
    for (int i = 0; i < members.rows; i++)
        bytes_printf(&sql,
                     " UNION ALL SELECT p.shape_id" OP("+") "%1$s, pg_catalog.min(p.id)" OP(
                         "+") "%1$s FROM %2$s p%3$s GROUP BY p.shape_id",
                     answer_at(members, i, 2), answer_at(members, i, 0),
                     join_units(answer_at(members, i, 1), condition, "p"));
    return bytes_text(&sql);
}

bool symbols_allow(const Names *symbols, const char *symbol)
{
    for (int i = 0; symbols && i < symbols->count; i++)
        if (text_equal(symbols->items[i], symbol))
            return true;
    return !symbols;
}

enum { AT_ID, AT_MESH, AT_LAYER, AT_SYMBOL, AT_SOURCE_ID, AT_NUMBERING, AT_FIRST_POLYGON };

static const char *text_in(const TupleTableSlot *row, int column)
{
    return row->tts_isnull[column] ? NULL : text_of_datum(checked_value(row, column, TEXTOID));
}

static void take_leaf(TupleTableSlot *row, void *data)
{
    const LeafReading *reading = data;
    Leaf leaf = {.id = DatumGetInt64(checked_value(row, AT_ID, INT8OID)),
                 .layer = text_in(row, AT_LAYER),
                 .symbol = text_in(row, AT_SYMBOL),
                 .source_id = text_in(row, AT_SOURCE_ID),
                 .mesh = checked_value(row, AT_MESH, InvalidOid)};
    if (reading->numbered && !row->tts_isnull[AT_NUMBERING])
        leaf.first_polygon = first_polygon_of(leaf.id, checked_value(row, AT_NUMBERING, BYTEAOID));
    else if (reading->numbered && !row->tts_isnull[AT_FIRST_POLYGON])
        leaf.first_polygon = DatumGetInt64(checked_value(row, AT_FIRST_POLYGON, INT8OID));
    reading->visit(&leaf, reading->data);
    arena_reset(current_arena);
}

void city_read(const City *city, LeafReading reading)
{
    Bytes sql = {0};
    bytes_printf(&sql, "SELECT s.id, s.mesh, s.layer, s.symbol, s.source_id%s FROM %s s%s",
                 reading.numbered ? ", s.numbering, f.id" : "", city->shapes,
                 join_units(city->shapes, reading.whole_units ? reading.condition : NULL, "s"));
    if (reading.numbered)
        bytes_printf(&sql, " LEFT JOIN (%s) f ON f.shape_id" OP("=") "s.id",
                     first_polygons(city, reading.condition));
    bytes_printf(&sql, " WHERE s.leaf AND s.mesh IS NOT NULL AND %s",
                 reading.whole_units ? "true ORDER BY s.id"
                 : reading.condition ? reading.condition
                                     : "true");
    const char *query = bytes_text(&sql);
    Arena *outer = arena_switch(arena_child(current_arena));
    query_stream(query, take_leaf, &reading);
    arena_switch(outer);
}
