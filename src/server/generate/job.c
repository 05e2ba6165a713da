#include "server/generate/job.h"

#include "server/context/context.h"
#include "server/context/drift.h"
#include "server/generate/workers.h"

Job *job_create(Run *run, Jsonb *arguments, Progress *progress)
{
    Job *job = NEW(Job);
    *job = (Job){
        .run = run,
        .arguments = arguments,
        .progress = progress,
        .inputs = inputs_create(run, progress),
        .tally = {.drift = 1, .habits = NEW_ZEROED(Habits, run->layers.count), .surroundings = NO_BOUNDS},
        .has_strangers = run->boundary != NULL,
        .known = EVERYWHERE,
        .proven_drift = NAN,
        .assumed_drift = 4 * MAX_COORDINATE};
    job->deriver = deriver_create(run, job->inputs->spool);
    return job;
}

/* The sources are read only if a slope in them would matter. */
double job_proven_drift(Job *job)
{
    const Run *run = job->run;
    if (!isnan(job->proven_drift))
        return job->proven_drift;
    job->proven_drift = 0;
    each_item (layer, run->layers) {
        if (!layer->by_row || !input_of(job->inputs, layer)->is_context)
            continue;
        double level = drift_bound(run, layer, true), any = drift_bound(run, layer, false);
        job->proven_drift =
            greater(job->proven_drift, level < any && source_is_level(layer->source) ? level : any);
    }
    return job->proven_drift;
}

/* Takes in the records of one pass. */
typedef struct Collector {
    Job *job;
    Arena *arena;
    Pass pass;
    int64 rows_done, runaways;
} Collector;

static bool sources_have_fewer(const Run *run, int64 rows)
{
    each_item (layer, run->layers)
        rows -= source_count(layer->source, rows);
    return rows > 0;
}

/*
 * One row that runs away is a bad row. Many mean a bad rule, and each would take its time to find out. They
 * are held against all the sources' rows, so that no part of the work fails where the whole would pass.
 */
static void count_runaway(Collector *collector, const char *message)
{
    enum { FEW = 5, MANY = 50 };
    int64 count = ++collector->runaways;
    if (count > FEW && sources_have_fewer(collector->job->run, count * (count > MANY ? 1000 : 10)))
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("%s", message),
                errdetail("So did %lld other rows.", (long long)count - 1),
                errhint("Give the recursion an end, or set max_iterations."));
}

static void add_costs(Run *run, const RuleCost *costs)
{
    for (int i = 0; i < run->grammar->program->rules.count; i++) {
        run->costs[i].calls += costs[i].calls;
        run->costs[i].shapes += costs[i].shapes;
        run->costs[i].nanoseconds += costs[i].nanoseconds;
    }
}

Bounds job_range(const Job *job, const Miss *miss)
{
    return job->run->layers.items[miss->rows.layer].by_row ? bounds_grown(miss->place, job_drift(job))
                                                           : EVERYWHERE;
}

static void add_miss(Collector *collector, const Miss *miss)
{
    const Run *run = collector->job->run;
    const Context *context = run->context;
    Arena *outer = arena_switch(collector->arena);
    seq_push(collector->pass.misses, *miss);
    arena_switch(outer);
    if (context_is_publishing(context))
        neighbours_doubt(context_neighbours(context),
                         context_layer_yields(context, &run->layers.items[miss->rows.layer]) &
                             ~miss->rows.spared,
                         job_range(collector->job, miss));
}

/* Drift goes by doubling, so that a little more of it seldom undoes what was done. */
static void add_report(Collector *collector, const ChunkReport *report)
{
    Job *job = collector->job;
    Arena *outer = arena_switch(collector->arena);
    if (report->unfinished.count)
        seq_push(collector->pass.unfinished, report->unfinished);
    arena_switch(outer);
    collector->rows_done += report->rows;
    job->tally.stored[TABLE_POLYGONS] += report->polygons;
    job->tally.stored[TABLE_VERTICES] += report->vertices;
    job->tally.iterations = Max(job->tally.iterations, report->iterations);
    reach_add(&job->tally.reach[job->run->context && context_is_publishing(job->run->context)],
              report->reach);
    habits_add(&job->tally.habits[report->layer], &report->habits);
    while (job->tally.drift < lesser(report->drift, 2 * MAX_COORDINATE))
        job->tally.drift *= 2;
}

static void keep_tuple(const Job *job, RecordHeader *tuple)
{
    if (job->away)
        outbox_put(job->away, tuple->type, tuple + 1, tuple->size);
    else
        store_add(job->store, tuple);
}

static void collect(const Bytes *records, void *data)
{
    Collector *collector = data;
    Job *job = collector->job;
    Run *run = job->run;
    each_record (header, records) {
        const void *record = header + 1;
        switch (header->type) {
        case RECORD_NEIGHBOURS:
            neighbours_receive(context_neighbours(run->context), record, header->size);
            break;
        case RECORD_BLOCKED: context_merge_blocked(run->context, record); break;
        case RECORD_RUNAWAY: count_runaway(collector, record); break;
        case RECORD_WARNING: run_warn(run, record); break;
        case RECORD_COSTS: add_costs(run, record); break;
        case RECORD_MISS: add_miss(collector, record); break;
        case RECORD_CHUNK: add_report(collector, record); break;
        case TABLE_POLYGONS: /* reports count these two, since they may be behind views */
        case TABLE_VERTICES: keep_tuple(job, header); break;
        default: keep_tuple(job, header); job->tally.stored[header->type]++;
        }
    }
    if (job->away)
        outbox_flush(job->away, false);
    else
        store_flush(job->store);
    progress_show(job->progress, run->context && context_is_publishing(run->context) ? "context" : "deriving",
                  collector->rows_done, collector->pass.rows);
}

Pass job_pass(Job *job, Chunks chunks)
{
    Collector *collector = NEW(Collector);
    *collector = (Collector){.job = job, .arena = current_arena, .pass.rows = chunks_rows(chunks)};
    job->deriver->outbox.deliver = collect;
    job->deriver->outbox.data = collector;
    workers_derive(job->deriver, job->arguments, chunks);
    if (collector->rows_done != collector->pass.rows)
        elog(ERROR, "a parallel worker ended before its rows were derived");
    return collector->pass;
}
