/* pg3d_refresh. It only deletes and inserts, in the caller's transaction, so readers wait for nothing. */
#include "server/refresh/changes.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "utils/snapmgr.h"

#include "server/refresh/fingerprints.h"
#include "server/refresh/state.h"
#include "server/pg/query.h"

/* Those in ranges of ids, as SQL arrays, or with NULL all. Returns how many rows each table lost. */
static Jsonb *delete_features(const Generation *generation, const char *firsts, const char *counts)
{
    Answer removed = query_write("SELECT pg3d_core.delete_features($1, $2, $3::bigint[], $4::bigint[])",
                                 generation->job->run->settings.project, generation->name, firsts, counts);
    CommandCounterIncrement();
    return DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(answer_at(removed, 0, 0))));
}

/* Returns how many rows it derived. */
static int64 refresh_all(const char *project, Jsonb *record)
{
    Generation generation = generation_reopen(project, record, true);
    Job *job = generation.job;
    generation_require_crs(&generation);
    JsonMembers fingerprints = fingerprints_json(job);
    int64 next = share_begin(job);
    /* A deferred foreign key would take another building for the one whose id it got. */
    if (query_read(
            "SELECT FROM pg_constraint WHERE confrelid = ANY (pg3d_core.made_relations($1, $2, false))",
            project, generation.name)
            .rows)
        next = Max(next, json_member_integer(generation.state, "next_id"));
    each_item (layer, job->run->layers)
        next += inputs_want(job->inputs, layer, (Selection){share_filter(job, layer)}, next);
    delete_features(&generation, NULL, NULL);
    generation_derive(job, generation.name, FILL_APPEND);
    query_write("SELECT pg3d_core.index_relations($1, $2)", project, generation.name);
    state_record(job, generation.name, fingerprints, next);
    generation_warn(job, generation.name, job->tally.stored[TABLE_PROBLEMS]);
    return job->tally.stored[TABLE_FEATURES];
}

static void delete_due(const Generation *generation, Changes *changes)
{
    Job *job = generation->job;
    Ids ids = changes_features(changes);
    Bytes firsts = {0}, counts = {0};
    each_item (id, ids) {
        bytes_printf(&firsts, ",%lld", (long long)*id);
        bytes_puts(&counts, ",1");
    }
    for (int i = 0; i < job->run->layers.count; i++)
        if (changes->layers[i] && !job->run->layers.items[i].by_row && job->inputs->layers[i].count) {
            bytes_printf(&firsts, ",%lld", (long long)job->inputs->layers[i].first);
            bytes_printf(&counts, ",%lld", (long long)job->inputs->layers[i].count);
        }
    if (firsts.size == 0)
        return;
    Jsonb *removed = delete_features(generation, text_printf("{%s}", bytes_text(&firsts) + 1),
                                     text_printf("{%s}", bytes_text(&counts) + 1));
    for (RecordType table = 0; table < TABLE_COUNT; table++)
        job->tally.stored[table] -= json_member_integer(removed, table_names[table]);
}

/* Numbers the new features from `next`, and returns the number after theirs. */
static int64 derive_due(const Generation *generation, Changes *changes, int64 next)
{
    Job *job = generation->job;
    const Run *run = job->run;
    job->inputs->partial = true;
    each_item (layer, run->layers)
        if (changes->layers[layer - run->layers.items])
            next += inputs_want(job->inputs, layer,
                                layer->by_row ? changes_selection(changes, layer)
                                              : (Selection){share_filter(job, layer)},
                                next);
    generation_derive(job, generation->name, FILL_APPEND);
    return next;
}

typedef struct Effect {
    int64 added, changed, deleted, rederived;
    const char *reason; /* for deriving everything */
} Effect;

static Effect refresh_due(const Generation *generation, const Names *keys)
{
    Job *job = generation->job;
    const Run *run = job->run;
    state_add(job, generation->record);
    state_restore_ranges(job, generation->state);
    if (job->has_strangers)
        job->least_drift = job_proven_drift(job);
    const RuleCost *costs = COPY(RuleCost, run->costs, run->grammar->program->rules.count);
    int64 next = json_member_integer(generation->state, "next_id");
    UpdateActiveSnapshotCommandId();
    Changes *changes = changes_find(generation, keys);
    Effect result = {changes->added, changes->changed, changes->deleted};
    bool any = false, new_problems = false;
    while (memchr(changes->layers, true, run->layers.count)) {
        delete_due(generation, changes);
        Tally before = job->tally;
        double drift = job_drift(job);
        int64 first = next;
        next = derive_due(generation, changes, next);
        result.rederived += job->tally.stored[TABLE_FEATURES] - before.stored[TABLE_FEATURES];
        new_problems |= job->tally.stored[TABLE_PROBLEMS] > before.stored[TABLE_PROBLEMS];
        any = true;
        UpdateActiveSnapshotCommandId();
        /* If shapes drift farther than any did before, the rows so far may have had too little context. */
        changes_follow(changes, first, drift < job_drift(job));
    }
    memcpy(run->costs, costs, run->grammar->program->rules.count * sizeof(RuleCost)); /* of a whole run */
    if (new_problems) /* a row may have been skipped for lying where the CRS is not true */
        generation_require_crs(generation);
    if (any)
        state_record(job, generation->name, (JsonMembers){0}, next);
    if (new_problems || run->warnings.count)
        generation_warn(job, generation->name, job->tally.stored[TABLE_PROBLEMS]);
    return result;
}

static const char *reason_for_all(const Generation *generation)
{
    const Job *job = generation->job;
    const char *change = fingerprints_change(job, generation->state, false);
    if (change)
        return change;
    if (job->run->context && json_member(job->arguments, "shares"))
        return "rows of other shares, which are context, may have changed";
    return fingerprints_unknown(job->run);
}

static Names keys_of_json(Jsonb *array)
{
    const JsonbValue list = json_whole(array);
    Names keys = {0};
    for (int i = 0; i < json_length(&list); i++)
        if (json_text(json_item(&list, i)))
            seq_push(keys, json_text(json_item(&list, i)));
    return keys;
}

/* (project, record, keys, reason) to (added, changed, deleted, rederived, reason), once it is locked */
SQL_FUNCTION(pg3d_refresh_rows)
{
    const char *project = required_text_argument(fcinfo, 0, "project");
    if (PG_ARGISNULL(1))
        raise_error(ERRCODE_NULL_VALUE_NOT_ALLOWED, "record must not be NULL");
    Generation generation = generation_reopen(project, PG_GETARG_JSONB_P(1), true);
    if (generation.job->run->srid == 0 && json_number(json_member(generation.record, "shapes")) == 0)
        generation_require_crs(&generation);
    const char *reason = reason_for_all(&generation);
    Effect result = {.reason = reason ? reason : optional_text_argument(fcinfo, 3)};
    bool counted = !result.reason;
    if (counted) {
        Names keys = PG_ARGISNULL(2) ? (Names){0} : keys_of_json(PG_GETARG_JSONB_P(2));
        PushCopiedSnapshot(GetActiveSnapshot());
        result = refresh_due(&generation, PG_ARGISNULL(2) ? NULL : &keys);
        PopActiveSnapshot();
    }
    if (result.reason) {
        ereport(NOTICE, errmsg("deriving all of \"%s\" again: %s", generation.name, result.reason),
                errhidecontext(true));
        result.rederived = refresh_all(project, generation.record);
    }

    TupleDesc description = NULL;
    get_call_result_type(fcinfo, NULL, &description);
    Datum values[] = {Int64GetDatum(result.added), Int64GetDatum(result.changed),
                      Int64GetDatum(result.deleted), Int64GetDatum(result.rederived),
                      result.reason ? CStringGetTextDatum(result.reason) : 0};
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(description), values,
                                             (bool[]){!counted, !counted, !counted, false, !result.reason}));
}
