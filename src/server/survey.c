/* Where a source's rows lie. */
#include "server/source.h"

#include "server/crs.h"
#include "server/postgis.h"
#include "server/query.h"

typedef struct Survey {
    int srid;
    int64 rows;
    Bounds extent;
} Survey;

typedef SEQ(Survey) Surveys;

static void take_survey(TupleTableSlot *row, void *surveys)
{
    Survey survey = {DatumGetInt32(row->tts_values[0]), DatumGetInt64(row->tts_values[1]), NO_BOUNDS};
    if (!row->tts_isnull[2])
        survey.extent = (Bounds){{DatumGetFloat8(row->tts_values[2]), DatumGetFloat8(row->tts_values[3]), 0},
                                 {DatumGetFloat8(row->tts_values[4]), DatumGetFloat8(row->tts_values[5]), 0}};
    seq_push(*(Surveys *)surveys, survey);
}

static const char *envelope(Bounds box, int srid)
{
    return text_printf(
        "%s.st_makeenvelope(%.17g::double precision, %.17g::double precision, %.17g::double precision, "
        "%.17g::double precision, %d)",
        postgis()->schema, box.low.x, box.low.y, box.high.x, box.high.y, srid);
}

/* The extent in each SRID, commonest first, of the rows within `valid`: a wild row must not decide it. */
static Surveys survey(const Source *source, Bounds valid, int only_srid)
{
    const char *gis = postgis()->schema, *geom = source->geometry;
    const char *srid =
        source->srid >= 0 ? text_printf("%d", source->srid) : text_printf("%s.st_srid(%s)", gis, geom);
    Surveys surveys = {0};
    query_stream(
        text_printf(
            "SELECT srid, n, %1$s.st_xmin(box), %1$s.st_ymin(box), %1$s.st_xmax(box), %1$s.st_ymax(box) "
            "FROM (SELECT %2$s AS srid, pg_catalog.count(*) AS n, (%1$s.st_extent(%3$s) FILTER "
            "(WHERE %3$s OPERATOR(%1$s.@) %5$s))::%1$s.box3d AS box FROM %4$s t WHERE %3$s IS NOT NULL %6$s "
            "%7$s) "
            "surveys ORDER BY n DESC, srid",
            gis, srid, geom, source->name, envelope(valid, 0),
            only_srid ? text_printf("AND %s OPERATOR(pg_catalog.=) %d", srid, only_srid) : "",
            source->srid >= 0 ? "" : "GROUP BY 1"),
        take_survey, &surveys);
    return surveys;
}

static Bounds extent_on_globe(const Source *source, int srid)
{
    Surveys surveys = survey(source, (Bounds){{-180, -90, 0}, {360, 90, 0}}, srid);
    return surveys.count ? surveys.items[0].extent : NO_BOUNDS;
}

/* Data on both sides of the antimeridian is narrower with its western half moved round the globe. */
static Bounds joined_across(const Source *source, int srid, Bounds whole, double turn)
{
    Answer ends = query_read(
        text_printf(
            "SELECT min(pg3d_x), max(pg3d_x) FROM %2$s t, %1$s.st_xmin(%3$s) pg3d_west, "
            "LATERAL (SELECT pg3d_west + CASE WHEN pg3d_west < 0 THEN %4$.17g ELSE 0 END) moved (pg3d_x) "
            "WHERE %1$s.st_srid(%3$s) = %5$d AND %3$s OPERATOR(%1$s.@) %6$s",
            postgis()->schema, source->name, source->geometry, turn, srid,
            envelope(bounds_grown(whole, 1), srid)),
        NULL);
    Bounds across = whole;
    if (answer_at(ends, 0, 0)) {
        across.low.x = strtod(answer_at(ends, 0, 0), NULL);
        across.high.x = strtod(answer_at(ends, 0, 1), NULL);
    }
    return across.high.x - across.low.x < whole.high.x - whole.low.x ? across : whole;
}

int source_choose_srid(const Source *source, int preferred)
{
    Surveys surveys = survey(source, bounds_grown((Bounds){0}, MAX_COORDINATE), 0);
    if (surveys.count == 0)
        return Max(preferred, 0);
    int srid = surveys.items[0].srid;
    Bounds extent = surveys.items[0].extent;
    if (crs_of(srid)->geographic && !bounds_empty(extent)) {
        if (extent.low.x < -180 || extent.high.x > 360 || extent.low.y < -90 || extent.high.y > 90) {
            extent = extent_on_globe(source, srid);
            if (bounds_empty(extent))
                raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE,
                                "Give it its true SRID with UpdateGeometrySRID.",
                                "%s has SRID %d, but its coordinates are not degrees", source->name, srid);
        }
    }
    double turn = crs_turn(srid);
    if (srid && extent.high.x - extent.low.x > turn / 2)
        extent = joined_across(source, srid, extent, turn);
    return crs_choose(srid, extent, preferred);
}

const char *source_filter(const Source *source, Bounds bounds, int srid)
{
    Surveys surveys = {&(Survey){.srid = source->srid}, 1, 0};
    if (source->srid < 0)
        surveys = survey(source, (Bounds){0}, 0);
    Bytes sql = {0};
    bytes_puts(&sql, "(false");
    each_item (each, surveys)
        if (!bounds_empty(bounds))
            bytes_printf(
                &sql, " OR %s OPERATOR(%s.&&) %s", source->geometry, postgis()->schema,
                envelope(crs_transform_bounds(bounds_grown(bounds, 1), srid, each->srid), each->srid));
    bytes_u8(&sql, ')');
    return bytes_text(&sql);
}
