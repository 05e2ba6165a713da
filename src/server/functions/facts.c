/* Facts that the extension's SQL takes from C, so that each is written once. */
#include "server/pg/crs.h"

#include "access/htup_details.h"

#include "server/storage/elements.h"

SQL_FUNCTION(pg3d_ids_per_feature)
{
    PG_RETURN_INT64(IDS_PER_FEATURE);
}

SQL_FUNCTION(pg3d_crs_units)
{
    const Crs *crs = crs_of(PG_GETARG_INT32(0));
    TupleDesc columns = NULL;
    get_call_result_type(fcinfo, NULL, &columns);
    Datum values[] = {BoolGetDatum(crs->geographic), Float8GetDatum(crs->metres_per_unit),
                      Float8GetDatum(crs->metres_per_z)};
    bool nulls[lengthof(values)] = {0};
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}
