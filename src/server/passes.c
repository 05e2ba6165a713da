/*
 * The order of a job's passes.
 *
 * A job that wants only some rows works in rounds. Each trusts an area around the rows still wanted, and
 * publishes every row near enough to put a shape there. A search that leaves that area misses. In a
 * publishing pass its row's shapes are then in doubt, and a later search that meets them misses too. In the
 * last pass its row is not stored, but waits for a round with a wider area. So what is stored is what all the
 * rows give.
 */
#include "server/job.h"

#include "server/context.h"
#include "server/neighbours.h"

/* Every pass's time counts, but each call only once. */
static void publish(Job *job, Chunks chunks)
{
    Run *run = job->run;
    int rules = run->grammar->program->rules.count, passes = 0;
    const RuleCost *before = COPY(RuleCost, run->costs, rules);
    for (; run->context && context_is_publishing(run->context); passes++) {
        job_pass(job, chunks);
        context_next_pass(run->context);
    }
    for (int i = 0; i < rules; i++)
        run->costs[i] = (RuleCost){before[i].calls, before[i].shapes, run->costs[i].nanoseconds};
    job->tally.passes = Max(job->tally.passes, passes);
}

/* Starts again if some shape proves to drift farther than was reckoned with. */
static void publish_around(Job *job, const Area *trusted, Arena *arena)
{
    double drift = 0;
    while (drift < job->tally.drift) {
        drift = job->tally.drift;
        arena_reset(arena);
        Arena *outer = arena_switch(arena);
        job->run->context = context_open(job->run);
        arena_switch(outer);
        neighbours_trust(context_neighbours(job->run->context), trusted);
        Area read = area_grown(trusted, greater(drift, job->has_unseen ? UNSEEN_DRIFT : 0));
        job->tally.surroundings = bounds_join(job->tally.surroundings, area_bounds(&read));
        publish(job, job_read_context(job, &read));
    }
}

static int by_offset(const void *a, const void *b)
{
    int64 first = ((const Miss *)a)->rows.extent.offset, second = ((const Miss *)b)->rows.extent.offset;
    return (first > second) - (first < second);
}

static void want_misses(Job *job)
{
    job->wanted = (Chunks){0};
    job->places = (Area){0};
    if (job->misses.count)
        qsort(job->misses.items, job->misses.count, sizeof(Miss), by_offset);
    each_item (miss, job->misses) {
        seq_push(job->wanted, miss->rows);
        area_add(&job->places, bounds_join(miss->place, miss->search));
    }
    job->misses.count = 0;
}

/* Only speed depends on this guess. */
static double first_margin(const Job *job)
{
    enum { FARTHEST = 200, BUILDING = 40 };
    double reach = context_reach(job->run->context, 0);
    if (reach > FARTHEST) /* such queries look up or down, or nearby first */
        reach = BUILDING;
    return reach + BUILDING + (Max(job->tally.passes, 1) - 1) * (reach + BUILDING + job->tally.drift);
}

void job_run(Job *job)
{
    if (!job->partial || !job->run->context) {
        publish(job, job->wanted);
        job_pass(job, job->wanted);
        return;
    }
    Arena *arena = arena_child(current_arena);
    double margin = first_margin(job);
    for (int round = 1; job->wanted.count; round++) {
        Area trusted = area_grown(&job->places, margin);
        publish_around(job, &trusted, arena);
        job->assumed_drift = lesser(job->assumed_drift, job->tally.drift);
        job_pass(job, job->wanted);
        elog(DEBUG1, "pg3d round %d: %d of %lld rows need more context", round, job->misses.count,
             (long long)job->rows);
        want_misses(job);
        margin *= 3;
    }
}
