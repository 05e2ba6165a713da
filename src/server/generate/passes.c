/*
 * The order of a job's passes.
 *
 * A job that wants only some rows works in rounds. Each publishes the vicinity of the rows still wanted, and
 * a search that leaves it misses. In a publishing pass its row's shapes are then in doubt, and a later search
 * that meets them misses too. In the last pass its row is not stored, but waits for a round with a wider
 * vicinity. So what is stored is what all the rows give.
 */
#include "server/generate/passes.h"

#include "server/context/context.h"
#include "server/source/source.h"
#include "server/generate/vicinity.h"

typedef struct Publishing {
    Job *job;
    const Vicinity *vicinity; /* NULL if all rows are wanted */
    Chunks left;
    Misses doubts;
    int64 fewest_left; /* rows, after any pass */
    int stalled;       /* passes since that last fell */
} Publishing;

/*
 * Each pass derives from the start again, so the limit on passes takes long to reach in a city. If no row has
 * finished for a while, and some that are let run ahead do not end either, none will.
 */
static void stop_if_endless(Publishing *publishing, int passes)
{
    enum { PATIENCE = 12, SAMPLES = 8, CHEAP = 50000 };
    Chunks left = publishing->left;
    int64 rows = chunks_rows(left);
    publishing->stalled = passes > 1 && rows >= publishing->fewest_left ? publishing->stalled + 1 : 0;
    publishing->fewest_left = publishing->stalled ? publishing->fewest_left : rows;
    if (publishing->stalled < PATIENCE || rows * passes * passes < CHEAP)
        return;
    publishing->stalled = 0;
    const Definition *rule = NULL;
    for (int i = 0; i < left.count && (i == 0 || rule); i += (left.count + SAMPLES - 1) / SAMPLES)
        rule = deriver_run_ahead(publishing->job->deriver, &left.items[i]);
    if (rule)
        context_refuse_endless(rule);
}

static void publish_once(int number, void *data)
{
    Publishing *publishing = data;
    Job *job = publishing->job;
    Pass pass =
        job_pass(job, publishing->vicinity ? vicinity_select(publishing->vicinity, publishing->left, number)
                                           : publishing->left);
    publishing->left = pass.unfinished;
    each_item (miss, pass.misses)
        seq_push(publishing->doubts, *miss);
    job->context_rows = Max(job->context_rows, pass.rows);
    job->tally.passes = Max(job->tally.passes, number + 1);
    stop_if_endless(publishing, number + 1);
}

/* Returns the searches that missed. */
static Misses publish(Job *job, const Vicinity *vicinity)
{
    Publishing publishing = {job, vicinity, vicinity ? vicinity->chunks : job->inputs->wanted};
    context_publish(job->run, publish_once, &publishing);
    return publishing.doubts;
}

/* Only speed depends on this guess. A few rows that search farther are better left to miss. */
static double usual_reach(Reach reach)
{
    return reach.rows ? lesser(reach.most, 2 * reach.sum / reach.rows) : 0;
}

/* Rounds that have cost half of what all the rows would are better ended with all the rows. */
static bool is_half_of_all(Job *job, int64 rows)
{
    enum { FEW = 5000 };
    if (rows < FEW)
        return false;
    int64 left = 2 * rows;
    each_item (layer, job->run->layers)
        if (layer->by_row && context_needs_layer(job->run->context, layer))
            left -= source_count(layer->source, left);
    return left > 0;
}

static void doubt_unknown(const Job *job)
{
    Bounds around[] = {EVERYWHERE, EVERYWHERE, EVERYWHERE, EVERYWHERE};
    around[0].high.x = job->known.low.x, around[1].low.x = job->known.high.x;
    around[2].high.y = job->known.low.y, around[3].low.y = job->known.high.y;
    for (int i = 0; job->away && i < COUNT_OF(around); i++)
        neighbours_doubt(context_neighbours(job->run->context), around[i]);
}

/* Starts again if some shape proves to drift farther than was reckoned with. Adds the rows to `read`. */
static Misses publish_around(Job *job, Boxes searches, double slack, Arena *arena, int64 *read)
{
    double drift = 0;
    Misses doubts = {0};
    bool *layers = NEW_ZEROED(bool, job->run->layers.count);
    each_item (chunk, job->inputs->wanted)
        layers[chunk->layer] = true;
    while (drift < job_drift(job)) {
        drift = job_drift(job);
        arena_reset(arena);
        Arena *outer = arena_switch(arena);
        context_open(job->run);
        int most = context_narrow(job->run->context, layers);
        int passes = Max(Min(most, job->tally.passes), 1);
        arena_switch(outer);
        Vicinity vicinity = vicinity_read(job, searches, passes, usual_reach(job->tally.reach[1]) + slack);
        if (is_half_of_all(job, *read += vicinity.needed))
            vicinity = vicinity_read(job, (Boxes){&EVERYWHERE, 1, 0}, passes, 0);
        neighbours_trust(context_neighbours(job->run->context), &vicinity.trusted);
        doubt_unknown(job);
        doubts = publish(job, &vicinity);
    }
    return doubts;
}

static int by_offset(const void *a, const void *b)
{
    int64 first = ((const Miss *)a)->rows.extent.offset, second = ((const Miss *)b)->rows.extent.offset;
    return (first > second) - (first < second);
}

/* The next round also covers the searches that put in doubt what these rows looked at. */
static void want_misses(Job *job, Misses misses, Misses doubts)
{
    job->inputs->wanted = (Chunks){0};
    job->inputs->places = (Boxes){0};
    if (misses.count == 0)
        return;
    qsort(misses.items, misses.count, sizeof(Miss), by_offset);
    each_item (miss, misses) {
        seq_push(job->inputs->wanted, miss->rows);
        seq_push(job->inputs->places, bounds_in_plan(bounds_join(miss->place, miss->search)));
    }
    BoxTree missed = box_tree_build(job->inputs->places.items, job->inputs->places.count, false);
    each_item (doubt, doubts)
        if (boxes_meet(&missed, job_range(job, doubt)))
            seq_push(job->inputs->places, bounds_in_plan(bounds_join(doubt->place, doubt->search)));
}

void job_run(Job *job)
{
    if (!job->inputs->partial || !job->run->context) {
        publish(job, NULL);
        job_pass(job, job->inputs->wanted);
        return;
    }
    if (job->has_strangers)
        job->least_drift = job_proven_drift(job);
    Arena *arena = arena_child(current_arena);
    double slack = 0;
    int64 read = 0;
    for (int round = 0; job->inputs->wanted.count; round++) {
        if (job->away && round == 2) { /* the second had all the rows that are here */
            job->left_over = chunks_rows(job->inputs->wanted);
            return;
        }
        if (job->away && round == 1)
            seq_push(job->inputs->places, EVERYWHERE);
        each_item (box, job->inputs->places)
            *box = bounds_in_plan(bounds_grown(*box, usual_reach(job->tally.reach[0]) + slack));
        Misses doubts = publish_around(job, job->inputs->places, slack, arena, &read);
        job->assumed_drift = lesser(job->assumed_drift, job_drift(job));
        Pass pass = job_pass(job, job->inputs->wanted);
        elog(DEBUG1, "pg3d: with %lld rows published, %d of %lld need more context",
             (long long)job->context_rows, pass.misses.count, (long long)pass.rows);
        want_misses(job, pass.misses, doubts);
        slack = slack * 4 + 8;
    }
}
