/*
 * The order of a job's passes.
 *
 * A job that wants only some rows works in rounds. Each publishes the vicinity of the rows still wanted, and
 * a search that leaves it misses. In a publishing pass its row's shapes are then in doubt, and a later search
 * that meets them misses too. In the last pass its row is not stored, but waits for a round with a wider
 * vicinity. So what is stored is what all the rows give.
 */
#include "server/generate/job.h"

#include "server/context/context.h"
#include "server/context/neighbours.h"
#include "server/source/source.h"
#include "server/generate/vicinity.h"

/* Every pass's time counts, but each call only once. Without a vicinity, all rows are wanted. */
static void publish(Job *job, const Vicinity *vicinity)
{
    Run *run = job->run;
    int rules = run->grammar->program->rules.count, passes = 0;
    const RuleCost *before = COPY(RuleCost, run->costs, rules);
    for (; run->context && context_is_publishing(run->context); passes++) {
        Chunks left = passes ? job->unfinished : vicinity ? vicinity->chunks : job->wanted;
        job->unfinished = (Chunks){0};
        job_pass(job, vicinity ? vicinity_select(vicinity, left, passes) : left);
        job->context_rows = Max(job->context_rows, job->rows);
        context_next_pass(run->context);
    }
    for (int i = 0; i < rules; i++)
        run->costs[i] = (RuleCost){before[i].calls, before[i].shapes, run->costs[i].nanoseconds};
    job->tally.passes = Max(job->tally.passes, passes);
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
        if (layer->by_row && job_input(job, layer)->is_context)
            left -= source_count(layer->source, left);
    return left > 0;
}

/* Starts again if some shape proves to drift farther than was reckoned with. Adds the rows to `read`. */
static void publish_around(Job *job, Boxes searches, double slack, Arena *arena, int64 *read)
{
    double drift = 0;
    while (drift < job_drift(job)) {
        drift = job_drift(job);
        job->doubts.count = 0;
        arena_reset(arena);
        Arena *outer = arena_switch(arena);
        job->run->context = context_open(job->run);
        arena_switch(outer);
        Vicinity vicinity = vicinity_read(job, searches, usual_reach(job->tally.reach[1]) + slack);
        if (is_half_of_all(job, *read += vicinity.rows.count))
            vicinity = vicinity_read(job, (Boxes){&EVERYWHERE, 1, 0}, 0);
        neighbours_trust(context_neighbours(job->run->context), &vicinity.trusted);
        publish(job, &vicinity);
    }
}

static int by_offset(const void *a, const void *b)
{
    int64 first = ((const Miss *)a)->rows.extent.offset, second = ((const Miss *)b)->rows.extent.offset;
    return (first > second) - (first < second);
}

/* The next round also covers the searches that put in doubt what these rows looked at. */
static void want_misses(Job *job)
{
    job->wanted = (Chunks){0};
    job->places = (Boxes){0};
    if (job->misses.count == 0)
        return;
    qsort(job->misses.items, job->misses.count, sizeof(Miss), by_offset);
    each_item (miss, job->misses) {
        seq_push(job->wanted, miss->rows);
        seq_push(job->places, bounds_in_plan(bounds_join(miss->place, miss->search)));
    }
    BoxTree missed = box_tree_build(job->places.items, job->places.count, false);
    each_item (doubt, job->doubts)
        if (boxes_meet(&missed, job_range(job, doubt)))
            seq_push(job->places, bounds_in_plan(bounds_join(doubt->place, doubt->search)));
    job->misses.count = 0;
}

void job_run(Job *job)
{
    if (!job->partial || !job->run->context) {
        publish(job, NULL);
        job_pass(job, job->wanted);
        return;
    }
    Arena *arena = arena_child(current_arena);
    double slack = 0;
    int64 read = 0;
    while (job->wanted.count) {
        each_item (box, job->places)
            *box = bounds_in_plan(bounds_grown(*box, usual_reach(job->tally.reach[0]) + slack));
        publish_around(job, job->places, slack, arena, &read);
        job->assumed_drift = lesser(job->assumed_drift, job_drift(job));
        job_pass(job, job->wanted);
        elog(DEBUG1, "pg3d: with %lld rows published, %d of %lld need more context",
             (long long)job->context_rows, job->misses.count, (long long)job->rows);
        want_misses(job);
        slack = slack * 4 + 8;
    }
}
