/* The steps of pg3d_generate_tiles. */
#include "server/generate/generation.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "server/functions/parcels.h"
#include "server/generate/partitions.h"
#include "server/pg/query.h"
#include "server/refresh/fingerprints.h"
#include "server/refresh/state.h"

/* The most drift that a tile reckons with before any has shown more. */
enum { USUAL_DRIFT = 16 };

static JsonbValue srids_json(Job *job)
{
    JsonItems layers = {0};
    each_item (layer, job->run->layers) {
        Srids own = inputs_srids(job->inputs, layer);
        JsonItems srids = {0};
        each_item (srid, own)
            seq_push(srids, json_from_number(*srid));
        seq_push(layers, json_from_items(srids));
    }
    return json_from_items(layers);
}

/* (project, generation, arguments), once the generation is claimed */
SQL_FUNCTION(pg3d_plan_tiles)
{
    const char *project = text_of_datum(PG_GETARG_DATUM(0)), *generation = text_of_datum(PG_GETARG_DATUM(1));
    parcels_prepare_transaction(PG_GETARG_JSONB_P(2));
    Job *job = generation_open(project, generation, PG_GETARG_JSONB_P(2));
    if (parcels_wanted(job->arguments))
        parcels_require_possible(job);
    JsonMembers state = fingerprints_json(job);
    query_write("SELECT pg3d_core.create_tiles($1, $2, $3::boolean)", project, generation,
                generation_begin(job, generation) ? "true" : "false");
    progress_show(job->progress, "planning", 0, 0);
    seq_push(state, (JsonMember){"rows", json_from_text(fingerprints_of_rows(job->run))});
    seq_push(state, (JsonMember){"srids", srids_json(job)});
    seq_push(state, (JsonMember){"proven_drift", json_from_number(job_proven_drift(job))});
    if (tile_rows_are_copied(job)) {
        each_item (layer, job->run->layers)
            tile_rows_copy(job, generation, layer);
        query_write("SELECT pg3d_core.index_tile_rows($1, $2, $3::integer)", project, generation,
                    text_printf("%d", job->run->layers.count));
        tile_rows_use(job, generation);
    }
    CommandCounterIncrement();
    PushCopiedSnapshot(GetActiveSnapshot());
    UpdateActiveSnapshotCommandId();
    int64 first = share_begin(job), rows = 0, tiles = 0;
    each_item (layer, job->run->layers) {
        TileCount plan = tiles_plan(job, generation, layer, first + rows);
        rows += plan.rows;
        tiles += plan.tiles;
    }
    PopActiveSnapshot();
    if (parcels_wanted(job->arguments))
        seq_push(state, (JsonMember){"stand_ins", parcels_plan(job, generation)});
    seq_push(state, (JsonMember){"next_id", json_from_number(first + rows)});
    seq_push(state, (JsonMember){"tiles", json_from_number(tiles)});
    seq_push(state, (JsonMember){"tile_rows", json_from_number(rows)});
    query_write("SELECT pg3d_core.add_to_state($1, $2, $3::jsonb)", project, generation,
                json_spelt(json_from_members(state)));
    PG_RETURN_VOID();
}

static Generation reopen(FunctionCallInfo fcinfo)
{
    Generation generation = generation_reopen(text_of_datum(PG_GETARG_DATUM(0)), PG_GETARG_JSONB_P(1), true);
    state_restore_plan(generation.job, generation.state);
    return generation;
}

static void require_unchanged(const Generation *generation)
{
    const char *change = fingerprints_change(generation->job, generation->state, true);
    if (change)
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, "Start again, with replace => true.",
                        "%s since generation \"%s\" was begun", change, generation->name);
}

/* (project, record): what has changed since the tiles were planned, or NULL */
SQL_FUNCTION(pg3d_change_since_plan)
{
    Generation generation = reopen(fcinfo);
    const char *change = fingerprints_change(generation.job, generation.state, false);
    if (!change)
        PG_RETURN_NULL();
    PG_RETURN_TEXT_P(cstring_to_text(change));
}

/* (project, record, tiles) to their outcome */
SQL_FUNCTION(pg3d_derive_tiles)
{
    Generation generation = reopen(fcinfo);
    Job *job = generation.job;
    require_unchanged(&generation);
    if (tile_rows_are_copied(job))
        tile_rows_use(job, generation.name);
    state_add(job, generation.record);
    share_begin(job);
    job->least_drift = lesser(job_proven_drift(job), USUAL_DRIFT);
    Jsonb *array = PG_GETARG_JSONB_P(2);
    const JsonbValue tiles = json_whole(array);
    bool moved = false;
    if (!parcels_wanted(job->arguments) || !parcels_derive(&generation, &tiles, &moved)) {
        for (int i = 0; i < json_length(&tiles); i++)
            moved |= tile_want(job, JsonbValueToJsonb((JsonbValue *)json_item(&tiles, i)));
        generation_derive(job, generation.name, FILL_APPEND);
    }
    return JsonbPGetDatum(state_of_tiles(job, moved));
}

typedef struct Closing {
    Job *job;
    Arena *scratch;
    bool moved;
} Closing;

static void add_tile(TupleTableSlot *row, void *data)
{
    Closing *closing = data;
    Job *job = closing->job;
    Arena *outer = arena_switch(closing->scratch);
    Jsonb *tile = DatumGetJsonbP(row->tts_values[0]), *outcome = json_object_member(tile, "outcome");
    state_add(job, outcome);
    Input *input = input_of(job->inputs, layer_named(job->run, json_member_text(tile, "layer")));
    input->first = json_member_integer(tile, "first_id");
    input->count = json_member_integer(tile, "rows");
    job->left_over += json_member_integer(outcome, "left_over");
    closing->moved |= text_equal(json_member_text(outcome, "moved"), "true");
    arena_switch(outer);
    arena_reset(closing->scratch);
}

/* (project, record): records the sum of the tiles. Returns '' if they need a refresh, or why they all do. */
SQL_FUNCTION(pg3d_close_tiles)
{
    Generation generation = reopen(fcinfo);
    Job *job = generation.job;
    require_unchanged(&generation);
    parcels_prepare_transaction(job->arguments);
    Closing closing = {job, arena_child(current_arena)};
    query_stream(
        text_printf("SELECT pg_catalog.to_jsonb(t.*) FROM %s t",
                    qualified_name(job->run->settings.project, text_printf("%s_tiles", generation.name))),
        add_tile, &closing);
    state_record(job, generation.name, (JsonMembers){0}, json_member_integer(generation.state, "next_id"));
    generation_warn(job, generation.name, job->tally.stored[TABLE_PROBLEMS]);
    if (fingerprints_unseen(job->run))
        PG_RETURN_TEXT_P(cstring_to_text(fingerprints_unseen(job->run)));
    bool same = !closing.moved &&
                text_equal(fingerprints_of_rows(job->run), json_member_text(generation.state, "rows"));
    if (job->left_over)
        ereport(NOTICE,
                errmsg("the coordinator derives %lld rows that looked beyond their parcels",
                       (long long)job->left_over),
                errhidecontext(true));
    if (same && !job->left_over && !fingerprints_change(job, generation.state, false))
        PG_RETURN_NULL();
    /* Without a copy, a tile may have seen a row as it was before the edit, and nothing records that. */
    bool unknown = job->run->boundary || (job->run->context && !tile_rows_are_copied(job));
    PG_RETURN_TEXT_P(
        cstring_to_text(!same && unknown ? "a source changed while the tiles were derived" : ""));
}
