#include "server/analysis/arguments.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/timestamp.h"

#include "server/pg/arguments.h"

City *city_argument(FunctionCallInfo fcinfo, int ground)
{
    const char *project = required_text_argument(fcinfo, 0, "project");
    return city_open(project, required_text_argument(fcinfo, 1, "generation"),
                     optional_text_argument(fcinfo, ground));
}

double moment_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
    TimestampTz moment = DatumGetTimestampTz(required_argument(fcinfo, number, name));
    double days = (double)moment / USECS_PER_DAY;
    if (fabs(days) > 1000 * DAYS_PER_YEAR)
        raise_error(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE, "%s must be between the years 1000 and 3000", name);
    return (double)moment / USECS_PER_SEC + (double)(POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * DAY;
}

const Names *names_in_argument(FunctionCallInfo fcinfo, int number)
{
    if (PG_ARGISNULL(number))
        return NULL;
    Names *names = NEW(Names);
    ArrayIterator items = array_create_iterator(PG_GETARG_ARRAYTYPE_P(number), 0, NULL);
    Datum item = 0;
    for (bool null = false; array_iterate(items, &item, &null);)
        if (!null)
            seq_push(*names, text_of_datum(item));
    return names;
}

Vec3 point_argument(const City *city, FunctionCallInfo fcinfo, int number, const char *name)
{
    bool has_z = false;
    Mesh mesh = city_load(city, required_argument(fcinfo, number, name), &has_z);
    if (mesh.count != 1 || mesh.faces[0].form != FORM_POINT)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "%s must be one point", name);
    if (!has_z)
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE, "Give it one with ST_Force3D(point, z).",
                        "%s has no height", name);
    return mesh.faces[0].points[0];
}

double number_between(FunctionCallInfo fcinfo, int number, const char *name, double fallback, double least,
                      double most)
{
    double value = optional_number(fcinfo, number, name, fallback);
    if (value < least || value > most)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "%s must be from %g to %g, not %g", name, least, most,
                    value);
    return value;
}

void require_place(const City *city)
{
    if (city->srid == 0)
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "Give its source an SRID, and generate it again.",
                        "generation \"%s\" has no CRS, so the sun's place is not known", city->generation);
}
