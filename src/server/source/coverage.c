#include "server/source/coverage.h"

#include "server/pg/crs.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"
#include "server/runtime/boundary.h"

#define GLOBE ((Bounds){{-180, -90, 0}, {360, 90, 0}})

typedef struct SridExtent {
    int srid;
    int64 rows;
    Bounds extent;
} SridExtent;

typedef SEQ(SridExtent) SridExtents;

static void take_extent(TupleTableSlot *row, void *extents)
{
    SridExtent extent = {DatumGetInt32(row->tts_values[0]), DatumGetInt64(row->tts_values[1]), NO_BOUNDS};
    if (!row->tts_isnull[2])
        extent.extent = (Bounds){{DatumGetFloat8(row->tts_values[2]), DatumGetFloat8(row->tts_values[3]), 0},
                                 {DatumGetFloat8(row->tts_values[4]), DatumGetFloat8(row->tts_values[5]), 0}};
    seq_push(*(SridExtents *)extents, extent);
}

const char *envelope_sql(Bounds box, int srid)
{
    return text_printf(
        "%s.st_makeenvelope(%.17g::double precision, %.17g::double precision, %.17g::double precision, "
        "%.17g::double precision, %d)",
        postgis()->schema, box.low.x, box.low.y, box.high.x, box.high.y, srid);
}

/* The extent in each SRID, commonest first, of the rows within `valid`: a wild row must not decide it. */
static SridExtents extents_by_srid(const Source *source, Bounds valid, int only_srid)
{
    const char *gis = postgis()->schema, *geom = source->geometry;
    const char *srid =
        source->srid >= 0 ? text_printf("%d", source->srid) : text_printf("%s.st_srid(%s)", gis, geom);
    SridExtents extents = {0};
    query_stream(
        text_printf(
            "SELECT srid, n, %1$s.st_xmin(box), %1$s.st_ymin(box), %1$s.st_xmax(box), %1$s.st_ymax(box) "
            "FROM (SELECT %2$s AS srid, pg_catalog.count(*) AS n, (%1$s.st_extent(%3$s) FILTER "
            "(WHERE %3$s OPERATOR(%1$s.@) %5$s))::%1$s.box3d AS box FROM %4$s t WHERE %3$s IS NOT NULL %6$s "
            "%7$s) "
            "extents ORDER BY n DESC, srid",
            gis, srid, geom, source->name, envelope_sql(valid, 0),
            only_srid ? text_printf("AND %s OPERATOR(pg_catalog.=) %d", srid, only_srid) : "",
            source->srid >= 0 ? "" : "GROUP BY 1"),
        take_extent, &extents);
    return extents;
}

static Bounds extent_on_globe(const Source *source, int srid)
{
    SridExtents extents = extents_by_srid(source, GLOBE, srid);
    return extents.count ? extents.items[0].extent : NO_BOUNDS;
}

/* Data on both sides of the antimeridian is narrower with its western half moved round the globe. */
static Bounds joined_across(const Source *source, int srid, Bounds whole, double turn)
{
    Answer ends =
        query_read(text_printf("SELECT min(x), max(x) FROM (SELECT %1$s.st_xmin(%3$s) FROM %2$s t WHERE "
                               "%1$s.st_srid(%3$s) = %5$d "
                               "AND %3$s OPERATOR(%1$s.@) %6$s) given (west), "
                               "LATERAL (SELECT west + CASE WHEN west < 0 THEN %4$.17g ELSE 0 END) moved (x)",
                               postgis()->schema, source->name, source->geometry, turn, srid,
                               envelope_sql(bounds_grown(whole, 1), srid)),
                   NULL);
    Bounds across = whole;
    if (answer_at(ends, 0, 0)) {
        across.low.x = strtod(answer_at(ends, 0, 0), NULL);
        across.high.x = strtod(answer_at(ends, 0, 1), NULL);
    }
    return across.high.x - across.low.x < whole.high.x - whole.low.x ? across : whole;
}

static void take_size(TupleTableSlot *row, void *size)
{
    *(double *)size = row->tts_isnull[0] ? 0 : DatumGetFloat8(row->tts_values[0]);
}

/* Degrees without their SRID may spread widely, so it is the size of the rows that gives them away. */
static double largest_row(const Source *source)
{
    double size = 0;
    query_stream(
        text_printf(
            "SELECT pg_catalog.max(GREATEST(%1$s.st_xmax(%2$s) OPERATOR(pg_catalog.-) %1$s.st_xmin(%2$s), "
            "%1$s.st_ymax(%2$s) OPERATOR(pg_catalog.-) %1$s.st_ymin(%2$s))) FROM %3$s t "
            "WHERE %2$s OPERATOR(%1$s.@) %4$s",
            postgis()->schema, source->geometry, source->name, envelope_sql(GLOBE, 0)),
        take_size, &size);
    return size;
}

static bool is_on_globe(Bounds extent)
{
    return extent.low.x >= GLOBE.low.x && extent.high.x <= GLOBE.high.x && extent.low.y >= GLOBE.low.y &&
           extent.high.y <= GLOBE.high.y;
}

int source_choose_srid(const Source *source, int preferred)
{
    SridExtents extents = extents_by_srid(source, bounds_grown((Bounds){0}, MAX_COORDINATE), 0);
    if (extents.count == 0)
        return Max(preferred, 0);
    int srid = extents.items[0].srid;
    Bounds extent = extents.items[0].extent;
    if (crs_of(srid)->geographic && !bounds_empty(extent)) {
        if (!is_on_globe(extent)) {
            extent = extent_on_globe(source, srid);
            if (bounds_empty(extent))
                raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE,
                                "Give it its true SRID with UpdateGeometrySRID.",
                                "%s has SRID %d, but its coordinates are not degrees", source->name, srid);
        }
    }
    double size =
        !crs_of(srid)->geographic && !bounds_empty(extent) && is_on_globe(extent) ? largest_row(source) : 0;
    if (size > 0 && srid == 0)
        extent.high = vec3_add(extent.low, (Vec3){size, size, 0});
    else if (size > 0 && size < 0.1)
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE,
                        "Give it its true SRID with UpdateGeometrySRID. If that one is right, pass srid too.",
                        "%s has SRID %d, which is projected, but its coordinates look like degrees",
                        source->name, srid);
    double turn = crs_turn(srid);
    if (srid && extent.high.x - extent.low.x > turn / 2)
        extent = joined_across(source, srid, extent, turn);
    return crs_choose(srid, extent, preferred);
}

Srids source_srids(const Source *source)
{
    SridExtents extents = {&(SridExtent){.srid = source->srid}, 1, 0};
    if (source->srid < 0)
        extents = extents_by_srid(source, (Bounds){0}, 0);
    Srids srids = {0};
    each_item (each, extents)
        seq_push(srids, each->srid);
    return srids;
}

typedef struct Move {
    Bounds bounds;
    int from, to;
} Move;

static void move_bounds(void *argument)
{
    Move *move = argument;
    move->bounds = crs_transform_bounds(move->bounds, move->from, move->to);
}

static const char *meets_sql(const Source *source, const char *what)
{
    return text_printf("%s OPERATOR(%s.&&) %s", source->geometry, postgis()->schema, what);
}

/* Many boxes go in groups, so that a scan without an index need not try each of them on each row. */
static void put_boxes(Bytes *sql, const Source *source, const Area *area, int srid)
{
    enum { GROUPS = 48, MOST_LISTED = 5000 };
    Boxes boxes = area_coarsely(area, MOST_LISTED);
    int run = (boxes.count + GROUPS - 1) / GROUPS;
    for (int i = 0; i < boxes.count && run == 1; i++)
        bytes_printf(sql, " OR %s", meets_sql(source, envelope_sql(boxes.items[i], srid)));
    for (int first = 0; first < boxes.count && run > 1; first += run) {
        Bounds group = NO_BOUNDS;
        Bytes members = {0};
        for (int i = first; i < Min(first + run, boxes.count); i++) {
            group = bounds_join(group, boxes.items[i]);
            bytes_printf(&members, "%s%s", i > first ? ", " : "", envelope_sql(boxes.items[i], srid));
        }
        bytes_printf(sql, " OR %s AND %s", meets_sql(source, envelope_sql(group, srid)),
                     meets_sql(source, text_printf("ANY (ARRAY[%s])", bytes_text(&members))));
    }
}

/* Longitudes may run from -180 or from 0, so a box in degrees is also looked for once round the globe. */
static void add_box(Boxes *boxes, Bounds box, int srid)
{
    seq_push(*boxes, box);
    double turn = crs_of(srid)->geographic && box.high.x - box.low.x < crs_turn(srid) ? crs_turn(srid) : 0;
    if (turn && box.low.x <= 0)
        seq_push(*boxes, (Bounds){{box.low.x + turn, box.low.y, 0}, {box.high.x + turn, box.high.y, 0}});
    if (turn && box.high.x >= turn / 2)
        seq_push(*boxes, (Bounds){{box.low.x - turn, box.low.y, 0}, {box.high.x - turn, box.high.y, 0}});
}

const char *source_filter_area(const Source *source, Srids srids, const Area *area, int srid)
{
    enum { WIDEST = 2000000 }; /* beyond this, a projection's edges say little of what lies between them */
    Bytes sql = {0};
    bytes_puts(&sql, "(false");
    each_item (own, srids) {
        Boxes boxes = {0};
        each_item (box, area->boxes) {
            Move move = {bounds_grown(*box, 1), srid, *own};
            Failure failure;
            if (box->high.x - box->low.x > WIDEST || box->high.y - box->low.y > WIDEST)
                seq_push(boxes, *own == srid ? *box : EVERYWHERE);
            else if (attempt(move_bounds, &move, &failure)) /* or else rows in such a CRS load nowhere */
                add_box(&boxes, move.bounds, *own);
        }
        Area moved = area_of(boxes, 0);
        put_boxes(&sql, source, &moved, *own);
    }
    bytes_u8(&sql, ')');
    return bytes_text(&sql);
}

static void look_up_crs(void *srid)
{
    (void)crs_of(*(int *)srid);
}

const char *source_filter_boundary(const Run *run, const Source *source, Srids srids, Region *boundary)
{
    Bytes sql = {0};
    bytes_puts(&sql, "(false");
    each_item (own, srids) {
        Failure failure;
        if (!attempt(look_up_crs, own, &failure))
            continue;
        Boxes boxes = {0};
        add_box(&boxes, boundary_bounds(run, boundary, *own), *own);
        Area area = area_of(boxes, 1 / crs_of(*own)->metres_per_unit);
        put_boxes(&sql, source, &area, *own);
    }
    bytes_u8(&sql, ')');
    return bytes_text(&sql);
}

static void note_row(TupleTableSlot *row, void *found)
{
    *(bool *)found = true;
}

bool source_is_level(const Source *source)
{
    bool slopes = false;
    if (source->may_have_z)
        query_stream(text_printf("SELECT 1 FROM %3$s t WHERE %1$s.st_zmin(%2$s) OPERATOR(pg_catalog.<>) "
                                 "%1$s.st_zmax(%2$s) LIMIT 1",
                                 postgis()->schema, source->geometry, source->name),
                     note_row, &slopes);
    return !slopes;
}
