/* Arguments of SQL functions that are not STRICT. Errors name the argument. */
#pragma once

#include "server/pg/module.h"

#include "geometry/vec.h"

static inline Datum required_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
    if (PG_ARGISNULL(number))
        raise_error(ERRCODE_NULL_VALUE_NOT_ALLOWED, "%s must not be NULL", name);
    return PG_GETARG_DATUM(number);
}

/* A float8 no larger than any coordinate. */
static inline double required_number(FunctionCallInfo fcinfo, int number, const char *name)
{
    double value = DatumGetFloat8(required_argument(fcinfo, number, name));
    if (!(fabs(value) <= MAX_COORDINATE))
        raise_error(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE, "%s is out of range: %g", name, value);
    return value;
}

/* These give `fallback` for NULL. */
static inline double optional_number(FunctionCallInfo fcinfo, int number, const char *name, double fallback)
{
    return PG_ARGISNULL(number) ? fallback : required_number(fcinfo, number, name);
}

static inline int optional_integer(FunctionCallInfo fcinfo, int number, int fallback)
{
    return PG_ARGISNULL(number) ? fallback : PG_GETARG_INT32(number);
}

static inline bool optional_truth(FunctionCallInfo fcinfo, int number, bool fallback)
{
    return PG_ARGISNULL(number) ? fallback : PG_GETARG_BOOL(number);
}
