/* Whether a generation's sources have changed. It sums hashes, so unlike a refresh it needs no memory for
 * each row. */
#include "server/generate/generation.h"

#include "catalog/pg_type.h"

#include "base/hash.h"
#include "server/generate/partitions.h"
#include "server/pg/query.h"
#include "server/refresh/outside_rows.h"
#include "server/refresh/state.h"

typedef struct Balance {
    const Job *job;
    const Layer *layer;
    Arena *scratch;
    uint64 sum;
} Balance;

static void add_row(const Bytes *packed, void *data)
{
    Balance *balance = data;
    const Source *source = balance->layer->source;
    bool outside = false;
    if (balance->job->run->boundary || source->boundary)
        inputs_locate(balance->job->inputs, balance->layer, packed, &outside);
    Arena *outer = arena_switch(balance->scratch);
    Row row = row_unpack(&(Reader){packed->data, packed->data + packed->size, "row"}, source, true);
    balance->sum += outside ? 0 : mix(0, row_hash(&row));
    arena_switch(outer);
    arena_reset(balance->scratch);
}

static void subtract_feature(TupleTableSlot *row, void *balance)
{
    ((Balance *)balance)->sum -= mix(0, DatumGetUInt64(checked_value(row, 0, INT8OID)));
}

/* (project, record) */
SQL_FUNCTION(pg3d_rows_differ)
{
    const char *project = text_of_datum(PG_GETARG_DATUM(0));
    Generation generation = generation_reopen(project, PG_GETARG_JSONB_P(1), false);
    Job *job = generation.job;
    Balance balance = {job, .scratch = arena_child(current_arena)};
    each_item (layer, job->run->layers) {
        balance.layer = layer;
        source_scan(layer->source,
                    text_printf("%s AND %s", inputs_filter(job->inputs, layer), share_filter(job, layer)),
                    add_row, &balance);
    }
    query_stream(text_printf("SELECT hash FROM %s",
                             qualified_name(project, text_printf("%s_features", generation.name))),
                 subtract_feature, &balance);
    state_add(job, generation.record);
    OutsideChanges outside = outside_rows_changes(job, json_member(generation.state, "census"));
    PG_RETURN_BOOL(balance.sum != 0 || outside.places.count || outside.whole_layers);
}
