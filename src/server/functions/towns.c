/* pg3d_streets. It works in a CRS of true metres, and answers in the area's own. */
#include "server/pg/arguments.h"

#include "utils/tuplestore.h"

#include "modelling/towns/town.h"
#include "server/pg/crs.h"
#include "server/pg/postgis.h"
#include "server/source/ground.h"
#include "server/source/one_geometry.h"

enum { AREA, PATTERN, SEED, SPACING, BEARING, WATER, ROADS, GROUND, MAX_SLOPE };

static Mesh mesh_argument(FunctionCallInfo fcinfo, int number, int srid)
{
    Mesh mesh = {0};
    Bytes ewkb = PG_ARGISNULL(number) ? (Bytes){0} : ewkb_of_geometry(PG_GETARG_DATUM(number));
    if (ewkb.size)
        crs_load(&mesh, ewkb.data, ewkb.size, srid, 0);
    return mesh;
}

static StreetPattern pattern_named(const char *name)
{
    static const char *const names[] = {"grid", "organic", "radial"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "pattern must be 'grid', 'organic' or 'radial', not '%s'",
                name);
}

static void put_street(ReturnSetInfo *rows, const Street *street, int from, int to)
{
    static const char *const classes[] = {"", "primary", "secondary", "residential"};
    crs_transform((Vec3 *)street->line.points, street->line.count, from, to);
    Bytes ewkb = varlena_begin();
    ewkb_write_face(
        &ewkb,
        &(Face){.form = FORM_LINE, .points = street->line.points, .count = street->line.count, .rings = 1},
        to);
    Datum values[] = {CStringGetTextDatum(classes[street->rank]), geometry_of_ewkb(&ewkb)};
    tuplestore_putvalues(rows->setResult, rows->setDesc, values,
                         (bool[]){street->rank == STREET_GIVEN, false});
}

SQL_FUNCTION(pg3d_streets)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    if (PG_ARGISNULL(AREA))
        return 0;
    Bytes area = ewkb_of_geometry(PG_GETARG_DATUM(AREA));
    Run run = {.arena = current_arena, .srid = crs_choose_for(area)};
    Town town = {pattern_named(required_text_argument(fcinfo, PATTERN, "pattern")),
                 DatumGetInt64(required_argument(fcinfo, SEED, "seed")),
                 required_number(fcinfo, SPACING, "spacing"),
                 required_number(fcinfo, BEARING, "bearing"),
                 mesh_argument(fcinfo, AREA, run.srid),
                 mesh_argument(fcinfo, WATER, run.srid),
                 mesh_argument(fcinfo, ROADS, run.srid),
                 PG_ARGISNULL(GROUND) ? NULL
                                      : ground_named(&run, text_of_datum(PG_GETARG_DATUM(GROUND)), false),
                 required_number(fcinfo, MAX_SLOPE, "max_slope")};
    if (town.spacing < 20 || town.max_slope <= 0 || town.max_slope >= 90)
        refuse(FAULT_VALUE, "spacing must be at least 20 metres, and max_slope between 0 and 90 degrees");
    each_face (face, &town.area)
        if (face->form != FORM_POLYGON)
            refuse(FAULT_VALUE, "the area must be a polygon");
    if (town.area.count == 0)
        return 0;
    town.bearing += crs_true_north(run.srid, *town.area.faces->points);
    Streets streets = town_streets(&town);
    each_item (street, streets)
        put_street(rows, street, run.srid, ewkb_srid(area.data, area.size));
    return 0;
}
