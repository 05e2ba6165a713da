#include "server/generate/job.h"

#include "server/context/context.h"
#include "server/context/neighbours.h"

/* A search that reaches farther, in metres, is taken to be an exception. */
enum { FARTHEST_USUAL = 200 };

Job *job_create(Run *run, Jsonb *arguments, Progress *progress)
{
    Job *job = NEW(Job);
    *job = (Job){.run = run,
                 .arguments = arguments,
                 .spool = spool_create(),
                 .outbox = {.arena = arena_child(current_arena), .deliver = job_receive, .data = job},
                 .arena = current_arena,
                 .chunk_arena = arena_child(current_arena),
                 .unit_arena = arena_child(current_arena),
                 .progress = progress,
                 .inputs = NEW_ZEROED(Input, run->layers.count),
                 .partial = run->boundary != NULL,
                 .least_drift = run->boundary ? UNSEEN_DRIFT : 0,
                 .assumed_drift = 4 * MAX_COORDINATE,
                 .tally = {.drift = 1, .surroundings = NO_BOUNDS}};
    each_item (layer, run->layers)
        job_input(job, layer)->is_context = run->context && context_needs_layer(run->context, layer);
    job->writer = tuples_create(run, &job->outbox);
    run->costs = NEW_ZEROED(RuleCost, run->grammar->program->rules.count);
    return job;
}

static Bounds place_of(const Unit *unit)
{
    Bounds place = NO_BOUNDS;
    for (int i = 0; i < unit->count; i++)
        place = bounds_join(place, mesh_bounds(&unit->rows[i].mesh));
    return place;
}

/* How far `bounds` reaches beyond `place`, in plan. */
static double overhang(Bounds bounds, Bounds place)
{
    if (bounds_empty(bounds))
        return 0;
    return greater(greater(place.low.x - bounds.low.x, bounds.high.x - place.high.x),
                   greater(place.low.y - bounds.low.y, bounds.high.y - place.high.y));
}

/* Returns the search that missed, if one did. */
static Bounds derive_watched(Job *job, Unit *unit, Sink *publisher)
{
    Run *run = job->run;
    Watch watch = {unit->rows, &job->outbox, NO_BOUNDS};
    while (watch.asker->outside && watch.asker < unit->rows + unit->count - 1)
        watch.asker++;
    if (run->context)
        neighbours_watch(context_neighbours(run->context), &watch);
    size_t before = job->outbox.bytes.size;
    int rules = run->context && !publisher ? run->grammar->program->rules.count : 0;
    const RuleCost *costs = COPY(RuleCost, run->costs, rules);
    if (publisher)
        derive_unit(run, unit, publisher);
    else
        tuples_derive(job->writer, unit);
    if (job->outbox.spoilt)
        job->outbox.bytes.size = before;
    for (int i = 0; job->outbox.spoilt && i < rules; i++) /* it will be derived again */
        run->costs[i] = (RuleCost){costs[i].calls, costs[i].shapes, run->costs[i].nanoseconds};
    job->outbox.spoilt = false;
    if (run->context)
        neighbours_watch(context_neighbours(run->context), NULL);
    return watch.missed;
}

static void note_unfinished(Chunk *range, Chunk rows)
{
    if (range->count == 0)
        *range = rows;
    range->extent.size = rows.extent.offset + rows.extent.size - range->extent.offset;
    range->count = (int)(rows.first + rows.count - range->first);
}

static void derive_rows(Job *job, const Chunk *chunk, Sink *publisher, ChunkReport *report)
{
    Run *run = job->run;
    const Layer *layer = &run->layers.items[chunk->layer];
    const char *data = spool_read(job->spool, chunk->extent);
    Reader rows = {data, data + chunk->extent.size, "spool"};
    int step = layer->by_row ? 1 : chunk->count;
    Arena *outer = arena_switch(job->unit_arena);
    for (int i = 0; i < chunk->count; i += step) {
        const char *start = rows.at;
        Unit unit = unit_load(run, layer, &rows, step, chunk->first + i);
        Chunk own = {
            {chunk->extent.offset + (start - data), rows.at - start}, chunk->layer, step, chunk->first + i};
        int64 postponed = publisher ? context_postponed(run->context) : 0;
        Bounds missed = derive_watched(job, &unit, publisher);
        if (publisher && context_postponed(run->context) > postponed)
            note_unfinished(&report->unfinished, own);
        Bounds published = publisher ? publisher_end_unit(publisher) : NO_BOUNDS;
        if (publisher && layer->by_row)
            report->drift = greater(report->drift, overhang(published, place_of(&unit)));
        if (layer->by_row && !bounds_empty(unit.rows->searched)) {
            double reach =
                clamped(ceil(overhang(unit.rows->searched, place_of(&unit))), 0, 2 * MAX_COORDINATE);
            reach_add(&report->reach, (Reach){1, reach <= FARTHEST_USUAL ? reach : 0, reach});
        }
        if (!bounds_empty(missed)) {
            Miss miss = {own, place_of(&unit), missed};
            outbox_put(&job->outbox, RECORD_MISS, &miss, sizeof miss);
        } else if (unit.ran_away && unit.problems.count) {
            const char *message = problem_text(&unit, &unit.problems.items[unit.problems.count - 1]);
            outbox_put(&job->outbox, RECORD_RUNAWAY, message, strlen(message) + 1);
            outbox_flush(&job->outbox, true);
        }
        if (bounds_empty(missed)) {
            report->iterations = Max(report->iterations, unit.iterations);
            report->polygons += unit.polygons;
            report->vertices += unit.vertices;
        }
        arena_reset(run->scratch);
        arena_reset(job->unit_arena);
    }
    arena_switch(outer);
}

void job_derive_chunk(Job *job, const Chunk *chunk)
{
    Run *run = job->run;
    ChunkReport report = {.rows = chunk->count};
    Arena *outer = arena_switch(job->chunk_arena);
    if (!run->context || !context_is_publishing(run->context)) {
        derive_rows(job, chunk, NULL, &report);
    } else if (context_needs_layer(run->context, &run->layers.items[chunk->layer])) {
        Sink *publisher = publisher_begin(run);
        derive_rows(job, chunk, publisher, &report);
        publisher_end(publisher, &job->outbox);
    }
    outbox_put(&job->outbox, RECORD_CHUNK, &report, sizeof report);
    outbox_flush(&job->outbox, true);
    arena_switch(outer);
    arena_reset(job->chunk_arena);
}

/* One row that runs away is a bad row. Many mean a bad rule, and each would take its time to find out. */
static void count_runaway(Job *job, const char *message)
{
    enum { FEW = 5 };
    if (++job->runaways > FEW && job->runaways * 10 > job->rows_done)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("%s", message),
                errdetail("So did %lld other rows.", (long long)job->runaways - 1),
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

static void add_miss(Job *job, const Miss *miss)
{
    const Run *run = job->run;
    Arena *outer = arena_switch(job->arena);
    if (!context_is_publishing(run->context)) {
        seq_push(job->misses, *miss);
    } else {
        seq_push(job->doubts, *miss);
        neighbours_doubt(context_neighbours(run->context), job_range(job, miss));
    }
    arena_switch(outer);
}

/* Drift goes by doubling, so that a little more of it seldom undoes what was done. */
static void add_report(Job *job, const ChunkReport *report)
{
    Arena *outer = arena_switch(job->arena);
    if (report->unfinished.count)
        seq_push(job->unfinished, report->unfinished);
    arena_switch(outer);
    job->rows_done += report->rows;
    job->tally.stored[TABLE_POLYGONS] += report->polygons;
    job->tally.stored[TABLE_VERTICES] += report->vertices;
    job->tally.iterations = Max(job->tally.iterations, report->iterations);
    reach_add(&job->tally.reach[job->run->context && context_is_publishing(job->run->context)],
              report->reach);
    while (job->tally.drift < lesser(report->drift, 2 * MAX_COORDINATE))
        job->tally.drift *= 2;
}

void job_receive(const Bytes *records, void *data)
{
    Job *job = data;
    Run *run = job->run;
    each_record (header, records) {
        const void *record = header + 1;
        switch (header->type) {
        case RECORD_NEIGHBOURS:
            neighbours_receive(context_neighbours(run->context), record, header->size);
            break;
        case RECORD_BLOCKED: context_merge_blocked(run->context, record); break;
        case RECORD_RUNAWAY: count_runaway(job, record); break;
        case RECORD_WARNING: run_warn(run, record); break;
        case RECORD_COSTS: add_costs(run, record); break;
        case RECORD_MISS: add_miss(job, record); break;
        case RECORD_CHUNK: add_report(job, record); break;
        case TABLE_POLYGONS: /* reports count these two, since they may be behind views */
        case TABLE_VERTICES: store_add(job->store, header); break;
        default: store_add(job->store, header); job->tally.stored[header->type]++;
        }
    }
    store_flush(job->store);
    progress_show(job->progress, run->context && context_is_publishing(run->context) ? "context" : "deriving",
                  job->rows_done, job->rows);
}
