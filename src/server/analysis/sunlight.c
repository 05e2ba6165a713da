/* The SQL functions that make a study: of polygons, of points, or of a raster's cells. */
#include "server/analysis/arguments.h"

#include "access/htup_details.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "formats/weather/epw.h"
#include "geometry/ewkb.h"
#include "server/analysis/study.h"
#include "server/pg/arguments.h"
#include "server/pg/crs.h"
#include "server/pg/parallel.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"
#include "server/pg/raster_type.h"
#include "server/storage/elements.h"

enum { MAX_GRID_CELLS = 25000000, CELL_PROBES = 4 };

#define YEAR_BEGINS 1672531200.0 /* 2023: any common year would do */
#define DEFAULT_ALBEDO 0.2
#define DEFAULT_SPACING 2.0
#define EYE_HEIGHT 1.6

/* (place, moment) */
SQL_FUNCTION(pg3d_sun)
{
    Bytes ewkb = ewkb_of_geometry(PG_GETARG_DATUM(0));
    Mesh mesh = ewkb_read(ewkb.data, ewkb.size, 1).mesh;
    int srid = ewkb_srid(ewkb.data, ewkb.size);
    if (mesh.count == 0)
        PG_RETURN_NULL();
    if (srid == 0)
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE, "For degrees, use ST_SetSRID(place, 4326).",
                        "place has no SRID");
    Bounds box = mesh_bounds(&mesh);
    Vec3 centre = vec3_lerp(box.low, box.high, 0.5);
    crs_transform(&centre, 1, srid, WGS84);
    if (!(fabs(centre.y) <= 90 && fabs(centre.x) <= 360))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "place is not on the earth: longitude %g, latitude %g",
                    centre.x, centre.y);
    Vec3 way = sun_at((Site){centre.x, centre.y}, moment_argument(fcinfo, 1, "moment")).direction;
    Datum values[] = {Float8GetDatum(fmod(to_degrees(atan2(way.x, way.y)) + 360, 360)),
                      Float8GetDatum(to_degrees(asin(way.z)))};
    TupleDesc columns = NULL;
    get_call_result_type(fcinfo, NULL, &columns);
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, (bool[2]){0}));
}

/* (epw) */
SQL_FUNCTION(pg3d_checked_weather)
{
    const bytea *epw = PG_GETARG_BYTEA_PP(0);
    epw_read(VARDATA_ANY(epw), VARSIZE_ANY_EXHDR(epw));
    return PG_GETARG_DATUM(0);
}

static void take_weather(TupleTableSlot *row, void *weather)
{
    const bytea *epw = DatumGetByteaPP(checked_value(row, 0, InvalidOid));
    *(const Weather **)weather = epw_read(VARDATA_ANY(epw), VARSIZE_ANY_EXHDR(epw));
}

static double years_from(FunctionCallInfo fcinfo, int number, int years)
{
    LOCAL_FCINFO(moved, 1);
    moved->args[0] =
        (NullableDatum){DirectFunctionCall2(timestamptz_pl_interval, PG_GETARG_DATUM(number),
                                            IntervalPGetDatum(&(Interval){.month = 12 * years}))};
    return moment_argument(moved, 0, "the span");
}

/* From the arguments since, until and weather, which begin at `first`. */
static Question light_question(FunctionCallInfo fcinfo, const City *city, int first, int albedo)
{
    Question question = {.spacing = DEFAULT_SPACING,
                         .level = NAN,
                         .since = YEAR_BEGINS,
                         .until = YEAR_BEGINS + 365.0 * DAY,
                         .albedo = number_between(fcinfo, albedo, "albedo", DEFAULT_ALBEDO, 0, 1)};
    if (!PG_ARGISNULL(first) || !PG_ARGISNULL(first + 1)) {
        question.since =
            PG_ARGISNULL(first) ? years_from(fcinfo, first + 1, -1) : moment_argument(fcinfo, first, "since");
        question.until = PG_ARGISNULL(first + 1) ? years_from(fcinfo, first, 1)
                                                 : moment_argument(fcinfo, first + 1, "until");
    }
    sky_check_span(question.since, question.until);
    const char *weather = optional_text_argument(fcinfo, first + 2);
    if (weather)
        query_stream(text_printf("SELECT pg3d_core.weather(%s, %s)", quote_literal_cstr(city->project),
                                 quote_literal_cstr(weather)),
                     take_weather, &question.weather);
    else
        require_place(city);
    return question;
}

static int workers_argument(FunctionCallInfo fcinfo, int number)
{
    int workers = optional_integer(fcinfo, number, AUTOMATIC);
    if (workers < 0 && !PG_ARGISNULL(number))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "workers must be at least 0, not %d", workers);
    return workers;
}

typedef struct Results {
    const Study *study;
    ReturnSetInfo *rows;
    Raster bands[3];
} Results;

/* Ends a row that has `count` values so far with the finding. */
static void put_row(const Results *report, const Finding *finding, Datum *values, bool *nulls, int count)
{
    Light light = finding->light;
    values[count] = Float8GetDatum(report->study->question.of_sight ? finding->visible : light.sun_hours);
    values[count + 1] = Float8GetDatum(light.sky_view);
    values[count + 2] = Float8GetDatum(light.kwh_m2);
    nulls[count + 2] = isnan(light.kwh_m2);
    tuplestore_putvalues(report->rows->setResult, report->rows->setDesc, values, nulls);
}

static void report_polygon(const Target *target, const Finding *finding, void *report)
{
    Datum values[8] = {Int64GetDatum(target->id), Int64GetDatum(target->shape_id),
                       arena_text(target_key(target)), arena_text(target_symbol(target)),
                       Float8GetDatum(target->area)};
    put_row(report, finding, values, (bool[8]){[2] = !*target_key(target)}, 5);
}

/* The arguments spacing, symbols and boundary begin at `first`. */
static Datum study_polygons(FunctionCallInfo fcinfo, City *city, Question question, int first, int workers)
{
    question.spacing = number_between(fcinfo, first, "spacing", DEFAULT_SPACING, 0.01, 10000);
    Study *study = study_begin(city, question);
    Results report = {study, begin_rows(fcinfo)};
    study_add_polygons(study, names_in_argument(fcinfo, first + 1),
                       city_boundary(city, optional_text_argument(fcinfo, first + 2)));
    study_run(study, workers, report_polygon, &report);
    return 0;
}

/* (project, generation, since, until, weather, spacing, symbols, boundary, albedo, ground, workers) */
SQL_FUNCTION(pg3d_sunlight)
{
    City *city = city_argument(fcinfo, 9);
    return study_polygons(fcinfo, city, light_question(fcinfo, city, 2, 8), 5, workers_argument(fcinfo, 10));
}

/* (project, generation, eye, spacing, symbols, boundary, ground, workers) */
SQL_FUNCTION(pg3d_viewshed)
{
    City *city = city_argument(fcinfo, 6);
    Question question = {.of_sight = true, .level = NAN, .eye = point_argument(city, fcinfo, 2, "eye")};
    return study_polygons(fcinfo, city, question, 3, workers_argument(fcinfo, 7));
}

static void report_point(const Target *target, const Finding *finding, void *data)
{
    const Results *report = data;
    MemoryContext outer = MemoryContextSwitchTo(conversion_memory());
    Datum values[5] = {
        Int32GetDatum((int)target->id),
        point_geometry((Vec3){target->spot.x, target->spot.y, finding->z}, report->study->srid)};
    MemoryContextSwitchTo(outer);
    put_row(report, finding, values, (bool[5]){0}, 2);
    MemoryContextReset(conversion_memory());
}

/* (project, generation, points, since, until, weather, slope, azimuth, height, albedo, ground, workers) */
SQL_FUNCTION(pg3d_sunlight_at)
{
    City *city = city_argument(fcinfo, 10);
    Question question = light_question(fcinfo, city, 3, 9);
    bool has_z = false;
    Mesh points = city_load(city, required_argument(fcinfo, 2, "points"), &has_z);
    double slope = to_radians(number_between(fcinfo, 6, "slope", 0, 0, 180)),
           height = optional_number(fcinfo, 8, "height", 0);
    double azimuth = slope > 0 ? required_number(fcinfo, 7, "with a slope, azimuth") : 0;
    question.spot_probes = ROUNDS;
    question.level = has_z ? NAN : city_level(city);
    Study *study = study_begin(city, question);
    each_face (face, &points) {
        CHECK_FOR_INTERRUPTS();
        if (face->form != FORM_POINT)
            raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "points must be a point or a collection of points");
        double bearing = to_radians(azimuth + (slope > 0 ? crs_true_north(city->srid, face->points[0]) : 0));
        study_add_spot(study,
                       (Target){face - points.faces + 1,
                                .normal = {sin(slope) * sin(bearing), sin(slope) * cos(bearing), cos(slope)},
                                .spot = vec3_step(face->points[0], UP, height), .on_ground = !has_z});
    }
    study_run(study, workers_argument(fcinfo, 11), report_point, &(Results){study, begin_rows(fcinfo)});
    return 0;
}

static void report_cell(const Target *target, const Finding *finding, void *data)
{
    const Results *report = data;
    double values[] = {finding->light.sun_hours, finding->light.sky_view, finding->light.kwh_m2};
    if (report->study->question.of_sight)
        values[0] = finding->visible;
    for (int i = 0; i < COUNT_OF(values) && report->bands[i].values; i++)
        report->bands[i].values[target->id] = (float)values[i];
}

static Datum study_grid(City *city, Question question, Raster grid, double height, int workers)
{
    size_t cells = raster_cells(&grid);
    if (cells == 0)
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE, "ST_AsRaster(area, 2.0, -2.0) makes one of an area.",
                        "grid has no cells or no band");
    if (cells > MAX_GRID_CELLS)
        raise_with_hint(ERRCODE_PROGRAM_LIMIT_EXCEEDED, "Cut it with ST_Tile.", "grid has more than %d cells",
                        MAX_GRID_CELLS);
    question.level = city_level(city);
    question.spot_probes = CELL_PROBES;
    Study *study = study_begin(city, question);
    for (int row = 0; row < grid.height; row++)
        for (int column = 0; column < grid.width; column++) {
            CHECK_FOR_INTERRUPTS();
            int64 cell = (int64)row * grid.width + column;
            if (isnan(grid.values[cell]))
                continue;
            Vec2 centre = raster_to_world(&grid, (Vec2){column + 0.5, row + 0.5});
            Vec3 spot = {centre.x, centre.y, height};
            crs_transform(&spot, 1, grid.srid, city->srid);
            if (!vec3_in_range(spot))
                raise_error(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE, "grid has a coordinate out of range");
            study_add_spot(study, (Target){cell, .normal = UP, .spot = spot, .on_ground = true});
        }
    Results report = {study};
    int bands = question.of_sight ? 1 : 3;
    for (int i = 0; i < bands; i++) {
        report.bands[i] = grid;
        report.bands[i].values = i ? COPY(float, grid.values, cells) : grid.values;
    }
    study_run(study, workers, report_cell, &report);
    return datum_of_rasters(report.bands, bands);
}

/* (project, generation, grid, since, until, weather, height, albedo, ground, workers) */
SQL_FUNCTION(pg3d_sunlight_raster)
{
    City *city = city_argument(fcinfo, 8);
    return study_grid(city, light_question(fcinfo, city, 3, 7), raster_argument(fcinfo, 2, "grid"),
                      optional_number(fcinfo, 6, "height", 0), workers_argument(fcinfo, 9));
}

/* (project, generation, eye, grid, height, ground, workers) */
SQL_FUNCTION(pg3d_viewshed_raster)
{
    City *city = city_argument(fcinfo, 5);
    Question question = {
        .of_sight = true, .spacing = DEFAULT_SPACING, .eye = point_argument(city, fcinfo, 2, "eye")};
    return study_grid(city, question, raster_argument(fcinfo, 3, "grid"),
                      optional_number(fcinfo, 4, "height", EYE_HEIGHT), workers_argument(fcinfo, 6));
}
