/*
 * The page split of pg3d's operator class, which is otherwise PostGIS's. An index is built from boxes in
 * Hilbert order, where the two halves of a page are already a good split, and PostGIS's own split spends half
 * the build's time sorting them again. Where the halves overlap much, as after scattered inserts, PostGIS's
 * split serves.
 */
#include "server/pg/module.h"

#include "access/gist.h"
#include "nodes/value.h"
#include "parser/parse_func.h"
#include "utils/lsyscache.h"

#include "server/pg/postgis.h"

#define MOST_OVERLAP 1.3 /* the halves' areas together, as a share of the whole's */

/* PostGIS's box2df, which is stored in indexes and so never changes. An empty one is NaN. */
typedef struct IndexBox {
    float low_x, high_x, low_y, high_y;
} IndexBox;

static double area_of(IndexBox box)
{
    return ((double)box.high_x - box.low_x) * ((double)box.high_y - box.low_y);
}

static IndexBox joined(IndexBox a, IndexBox b)
{
    return (IndexBox){Min(a.low_x, b.low_x), Max(a.high_x, b.high_x), Min(a.low_y, b.low_y),
                      Max(a.high_y, b.high_y)};
}

/* False if some box is empty or unbounded. */
static bool take_run(const GistEntryVector *entries, int first, int end, IndexBox *all)
{
    *all = (IndexBox){INFINITY, -INFINITY, INFINITY, -INFINITY};
    for (int i = first; i < end; i++) {
        const IndexBox *box = (const IndexBox *)DatumGetPointer(entries->vector[i].key);
        if (!box || !isfinite(area_of(*box)))
            return false;
        *all = joined(*all, *box);
    }
    return true;
}

static OffsetNumber *offsets(int first, int end)
{
    OffsetNumber *all = palloc((end - first + 1) * sizeof *all);
    for (int i = first; i < end; i++)
        all[i - first] = i;
    return all;
}

static Datum split_as_postgis(FunctionCallInfo fcinfo)
{
    if (!fcinfo->flinfo->fn_extra) {
        List *name = list_make2(makeString(get_namespace_name(postgis()->namespace)),
                                makeString("geometry_gist_picksplit_2d"));
        FmgrInfo *function = MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof *function);
        fmgr_info_cxt(LookupFuncName(name, 2, (Oid[]){INTERNALOID, INTERNALOID}, false), function,
                      fcinfo->flinfo->fn_mcxt);
        fcinfo->flinfo->fn_extra = function;
    }
    return FunctionCall2(fcinfo->flinfo->fn_extra, PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
}

SQL_FUNCTION(pg3d_split_page)
{
    const GistEntryVector *entries = (const GistEntryVector *)PG_GETARG_POINTER(0);
    GIST_SPLITVEC *split = (GIST_SPLITVEC *)PG_GETARG_POINTER(1);
    int middle = (FirstOffsetNumber + entries->n) / 2;
    IndexBox *left = palloc(sizeof *left), *right = palloc(sizeof *right);
    if (!take_run(entries, FirstOffsetNumber, middle, left) ||
        !take_run(entries, middle, entries->n, right) ||
        !(area_of(*left) + area_of(*right) < MOST_OVERLAP * area_of(joined(*left, *right))))
        return split_as_postgis(fcinfo);
    split->spl_left = offsets(FirstOffsetNumber, middle), split->spl_nleft = middle - FirstOffsetNumber;
    split->spl_right = offsets(middle, entries->n), split->spl_nright = entries->n - middle;
    split->spl_ldatum = PointerGetDatum(left), split->spl_rdatum = PointerGetDatum(right);
    PG_RETURN_POINTER(split);
}
