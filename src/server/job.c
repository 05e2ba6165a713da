#include "server/job.h"

#include "server/context.h"
#include "server/neighbours.h"
#include "server/region.h"
#include "server/source.h"

enum { CHUNK_ROWS = 256, CHUNK_BYTES = 1 << 20 };

Job *job_create(Run *run, Jsonb *arguments)
{
    Job *job = NEW(Job);
    *job = (Job){.run = run,
                 .arguments = arguments,
                 .spool = spool_create(),
                 .parcel = {.arena = arena_child(current_arena), .deliver = job_receive, .data = job},
                 .chunk_arena = arena_child(current_arena),
                 .unit_arena = arena_child(current_arena)};
    job->writer = tuples_create(run, &job->parcel);
    run->costs = NEW_ZEROED(RuleCost, run->grammar->program->rules.count);
    return job;
}

typedef struct Spooler {
    Job *job;
    bool by_row;
    Chunk chunk;
    Bytes rows;
    int64 count;
} Spooler;

static void write_rows(Spooler *spooler)
{
    Extent written = spool_write(spooler->job->spool, spooler->rows.data, spooler->rows.size);
    spooler->chunk.extent.offset = written.offset - spooler->chunk.extent.size;
    spooler->chunk.extent.size += written.size;
    spooler->rows.size = 0;
}

static void end_chunk(Spooler *spooler)
{
    Chunk *chunk = &spooler->chunk;
    if (chunk->count == 0)
        return;
    write_rows(spooler);
    seq_push(spooler->job->chunks, *chunk);
    *chunk = (Chunk){.layer = chunk->layer, .first = chunk->first + chunk->count};
}

/* Chunks start small, so that a few heavy rows are shared out too. */
static void spool_row(const Bytes *row, void *data)
{
    Spooler *spooler = data;
    bytes_put(&spooler->rows, row->data, row->size);
    spooler->chunk.count++;
    spooler->count++;
    if (spooler->by_row &&
        (spooler->chunk.count >= Min(CHUNK_ROWS, spooler->count / 32) || spooler->rows.size > CHUNK_BYTES))
        end_chunk(spooler);
    else if (spooler->rows.size > CHUNK_BYTES)
        write_rows(spooler);
    if (spooler->count % CHUNK_ROWS == 0)
        progress_show(spooler->job->progress, "reading", spooler->job->rows + spooler->count, 0);
}

int64 job_read_layer(Job *job, const Layer *layer, const char *filter, int64 first)
{
    Spooler spooler = {.job = job,
                       .by_row = layer->by_row,
                       .chunk = {.layer = (int)(layer - job->run->layers.items), .first = first}};
    progress_show(job->progress, "reading", job->rows, 0);
    source_read(layer->source, filter, spool_row, &spooler);
    end_chunk(&spooler);
    job->rows += spooler.count;
    return spooler.count;
}

const char *job_boundary_filter(const Job *job, const Layer *layer)
{
    const Run *run = job->run;
    const Source *source = layer->source;
    const char *filter =
        source->boundary ? source_filter(source, mesh_bounds(region_mesh(run, source->boundary)), run->srid)
                         : "true";
    if (!run->boundary)
        return filter;
    double margin =
        run->context && context_needs_layer(run->context, layer) ? context_reach(run->context) : 0;
    Bounds bounds = bounds_grown(mesh_bounds(region_mesh(run, run->boundary)), margin);
    return text_printf("%s AND %s", filter, source_filter(source, bounds, run->srid));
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
        Unit unit = unit_load(run, layer, &rows, step, chunk->first + i);
        if (publisher) {
            derive_unit(run, &unit, publisher);
            publisher_end_unit(publisher);
        } else {
            tuples_derive(job->writer, &unit);
        }
        if (unit.ran_away && unit.problems.count) {
            const char *message = problem_text(&unit, &unit.problems.items[unit.problems.count - 1]);
            parcel_put(&job->parcel, RECORD_RUNAWAY, message, strlen(message) + 1);
            parcel_flush(&job->parcel, true);
        }
        report->iterations = Max(report->iterations, unit.iterations);
        arena_reset(run->scratch);
        arena_reset(job->unit_arena);
    }
    arena_switch(outer);
}

void job_derive_chunk(Job *job, const Chunk *chunk)
{
    Run *run = job->run;
    ChunkReport report = {chunk->count, 0};
    Arena *outer = arena_switch(job->chunk_arena);
    if (!run->context || !context_is_publishing(run->context)) {
        derive_rows(job, chunk, NULL, &report);
    } else if (context_needs_layer(run->context, &run->layers.items[chunk->layer])) {
        Sink *publisher = publisher_begin(run);
        derive_rows(job, chunk, publisher, &report);
        publisher_end(publisher, &job->parcel);
    }
    parcel_put(&job->parcel, RECORD_CHUNK, &report, sizeof report);
    parcel_flush(&job->parcel, true);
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

void job_receive(const Bytes *parcel, void *data)
{
    Job *job = data;
    Run *run = job->run;
    each_record (header, parcel) {
        const void *record = header + 1;
        switch (header->type) {
        case RECORD_NEIGHBOURS:
            neighbours_receive(context_neighbours(run->context), record, header->size);
            break;
        case RECORD_BLOCKED: context_merge_blocked(run->context, record); break;
        case RECORD_RUNAWAY: count_runaway(job, record); break;
        case RECORD_WARNING: run_warn(run, record); break;
        case RECORD_COSTS: add_costs(run, record); break;
        case RECORD_CHUNK:
            job->rows_done += ((const ChunkReport *)record)->rows;
            job->iterations = Max(job->iterations, ((const ChunkReport *)record)->iterations);
            break;
        default: store_add(job->store, header); job->stored[header->type]++;
        }
    }
    store_flush(job->store);
    progress_show(job->progress, run->context && context_is_publishing(run->context) ? "context" : "deriving",
                  job->rows_done, job->rows);
}

void job_run(Job *job)
{
    Run *run = job->run;
    for (bool last = false; !last;) {
        last = !run->context || !context_is_publishing(run->context);
        job->rows_done = job->runaways = 0;
        for (int i = 0; i < run->grammar->program->rules.count; i++)
            run->costs[i].calls = run->costs[i].shapes =
                0; /* every pass's time counts, but each call only once */
        job_pass(job);
        if (!last)
            context_next_pass(run->context);
    }
}
