#include "server/pg/raster_type.h"

#include "catalog/pg_type.h"
#include "parser/parse_func.h"
#include "utils/lsyscache.h"

#include "formats/raster/wkb.h"
#include "server/pg/arguments.h"
#include "server/pg/postgis.h"

Oid raster_type(void)
{
    Oid type = type_in(postgis()->namespace, "raster");
    if (!OidIsValid(type))
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, "Run CREATE EXTENSION postgis_raster.",
                        "terrain is a PostGIS raster, and this database has no postgis_raster");
    return type;
}

static Oid postgis_function(const char *name, const Oid *types, int count)
{
    List *qualified =
        list_make2(makeString(get_namespace_name(postgis()->namespace)), makeString(pstrdup(name)));
    return LookupFuncName(qualified, count, types, false);
}

Raster raster_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
    Oid type = get_fn_expr_argtype(fcinfo->flinfo, number);
    if (type != raster_type())
        raise_error(ERRCODE_DATATYPE_MISMATCH, "%s must be a raster, not %s", name, format_type_be(type));
    Oid to_wkb = postgis_function("st_aswkb", (Oid[]){type, BOOLOID}, 2);
    bytea *wkb = DatumGetByteaPP(
        OidFunctionCall2(to_wkb, required_argument(fcinfo, number, name), BoolGetDatum(true)));
    Raster raster = raster_read(VARDATA_ANY(wkb), VARSIZE_ANY_EXHDR(wkb));
    pfree(wkb);
    return raster;
}

Datum datum_of_rasters(const Raster *bands, int count)
{
    Bytes wkb = varlena_begin();
    raster_write(&wkb, bands, count);
    return OidFunctionCall1(postgis_function("st_rastfromwkb", (Oid[]){BYTEAOID}, 1), varlena_finish(&wkb));
}
