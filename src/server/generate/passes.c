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
    Pass pass = job_pass(job, publishing->left);
    publishing->left = pass.unfinished;
    each_item (miss, pass.misses)
        seq_push(publishing->doubts, *miss);
    job->context_rows = Max(job->context_rows, pass.rows);
    job->tally.passes = Max(job->tally.passes, number + 1);
    stop_if_endless(publishing, number + 1);
}

/* Returns the searches that missed. */
static Misses publish(Job *job, Chunks chunks)
{
    Publishing publishing = {job, chunks};
    context_publish(job->run, publish_once, &publishing);
    return publishing.doubts;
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
        neighbours_doubt(context_neighbours(job->run->context), ALL_SYMBOLS, around[i]);
}

static Needs *needs_of_all(void)
{
    Needs *needs = NEW(Needs);
    needs_add(needs, ALL_SYMBOLS, EVERYWHERE);
    return needs;
}

/* What the wanted rows will search, and the searches that missed. Where one was usual, others are likely to
 * be. */
static Needs *needs_of(const Job *job, Misses misses, double slack)
{
    Needs *needs = NEW(Needs);
    each_item (layer, job->run->layers)
        needs_add_rows(needs, job, layer, input_of(job->inputs, layer)->places, slack);
    each_item (miss, misses) {
        const Layer *layer = &job->run->layers.items[miss->rows.layer];
        Bounds box = bounds_join(miss->place, miss->search);
        bool alike = bounds_overhang(box, miss->place) <= FARTHEST_USUAL &&
                     job->tally.habits[miss->rows.layer].finished == 0;
        needs_add(needs, alike ? context_asked_by(job->run->context, layer) : symbols_of(miss->symbol),
                  bounds_grown(box, slack));
    }
    return needs;
}

/* Starts again if some shape proves to drift farther than was reckoned with. Adds the rows to `read`. */
static Misses publish_around(Job *job, const Needs *needs, double slack, Arena *arena, int64 *read)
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
        const Vicinity *vicinity = vicinity_read(job, needs, passes, slack);
        bool sure = job->recall && *read == 0;
        *read += chunks_rows(vicinity->chunks);
        if (!sure && is_half_of_all(job, *read))
            vicinity = vicinity_read(job, needs_of_all(), 1, 0);
        neighbours_trust(context_neighbours(job->run->context), vicinity->trusted);
        doubt_unknown(job);
        doubts = publish(job, vicinity->chunks);
    }
    return doubts;
}

static int by_offset(const void *a, const void *b)
{
    int64 first = ((const Miss *)a)->rows.extent.offset, second = ((const Miss *)b)->rows.extent.offset;
    return (first > second) - (first < second);
}

static void keep_missed(PlacedRows *rows, Misses in_order)
{
    int kept = 0;
    each_item (row, *rows)
        if (row->key && in_order.count &&
            bsearch(&(Miss){.rows.extent = row->extent}, in_order.items, in_order.count, sizeof(Miss),
                    by_offset))
            rows->items[kept++] = *row;
    rows->count = kept;
}

/* Wants the rows that missed. Returns those misses, and the ones that put in doubt what they looked at. */
static Misses want_misses(Job *job, Misses misses, Misses doubts)
{
    job->inputs->wanted = (Chunks){0};
    if (misses.count)
        qsort(misses.items, misses.count, sizeof(Miss), by_offset);
    each_item (layer, job->run->layers)
        keep_missed(&input_of(job->inputs, layer)->places, misses);
    Boxes searches = {0};
    each_item (miss, misses) {
        seq_push(job->inputs->wanted, miss->rows);
        if (!job->run->layers.items[miss->rows.layer].by_row)
            seq_push(job->inputs->layers[miss->rows.layer].places, (PlacedRow){.place = miss->place});
        seq_push(searches, bounds_in_plan(bounds_join(miss->place, miss->search)));
    }
    BoxTree missed = box_tree_build(searches.items, searches.count, false);
    each_item (doubt, doubts)
        if (boxes_meet(&missed, job_range(job, doubt)))
            seq_push(misses, *doubt);
    return misses;
}

void job_run(Job *job)
{
    if (!job->inputs->partial || !job->run->context) {
        publish(job, job->inputs->wanted);
        job_pass(job, job->inputs->wanted);
        return;
    }
    if (job->has_strangers)
        job->least_drift = job_proven_drift(job);
    Arena *arena = arena_child(current_arena);
    double slack = 0;
    int64 read = 0;
    Misses misses = {0};
    for (int round = 0; job->inputs->wanted.count; round++) {
        if (job->away && round == 2) { /* the second had all the rows that are here */
            job->left_over = chunks_rows(job->inputs->wanted);
            return;
        }
        const Needs *needs = job->away && round == 1 ? needs_of_all() : needs_of(job, misses, slack);
        Misses doubts = publish_around(job, needs, slack, arena, &read);
        job->assumed_drift = lesser(job->assumed_drift, job_drift(job));
        Pass pass = job_pass(job, job->inputs->wanted);
        elog(DEBUG1, "pg3d: with %lld rows published, %d of %lld need more context",
             (long long)job->context_rows, pass.misses.count, (long long)pass.rows);
        misses = want_misses(job, pass.misses, doubts);
        slack = slack * 4 + 8;
    }
}
