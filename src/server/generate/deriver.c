#include "server/generate/deriver.h"

#include "server/context/links.h"
#include "server/context/publisher.h"
#include "server/source/load.h"

Deriver *deriver_create(Run *run, Spool *spool)
{
    Deriver *deriver = NEW(Deriver);
    *deriver = (Deriver){.run = run,
                         .spool = spool,
                         .outbox = {.arena = arena_child(current_arena)},
                         .chunk_arena = arena_child(current_arena),
                         .unit_arena = arena_child(current_arena)};
    deriver->writer = tuples_create(run, &deriver->outbox);
    run->costs = NEW_ZEROED(RuleCost, run->grammar->program->rules.count);
    return deriver;
}

static Bounds place_of(const Unit *unit)
{
    Bounds place = NO_BOUNDS;
    for (int i = 0; i < unit->count; i++)
        place = bounds_join(place, mesh_bounds(&unit->rows[i].mesh));
    return place;
}

static void derive_watched(Deriver *deriver, Unit *unit, Sink *publisher, Watch *watch)
{
    Run *run = deriver->run;
    watch->outbox = &deriver->outbox, watch->missed = NO_BOUNDS, watch->asked = 0;
    if (run->context)
        neighbours_watch(context_neighbours(run->context), watch);
    size_t before = deriver->outbox.bytes.size;
    int rules = run->context && !publisher ? run->grammar->program->rules.count : 0;
    const RuleCost *costs = COPY(RuleCost, run->costs, rules);
    if (publisher)
        derive_unit(run, unit, publisher);
    else
        tuples_derive(deriver->writer, unit);
    if (deriver->outbox.spoilt)
        deriver->outbox.bytes.size = before;
    for (int i = 0; deriver->outbox.spoilt && i < rules; i++) /* it will be derived again */
        run->costs[i] = (RuleCost){costs[i].calls, costs[i].shapes, run->costs[i].nanoseconds};
    deriver->outbox.spoilt = false;
    if (run->context)
        neighbours_watch(context_neighbours(run->context), NULL);
}

/* A row that comes to nothing, as land far from any town, says little of those that are worth deriving. */
static void note_searches(ChunkReport *report, const Watch *watch, const Unit *unit, bool publishing)
{
    Bounds searched = NO_BOUNDS, place = place_of(unit);
    each_bit (bit, watch->asked)
        searched = bounds_join(searched, watch->searched[bit]);
    if (!bounds_empty(searched))
        reach_add(&report->reach, reach_of_row(searched, place));
    if (!bounds_empty(watch->missed) || (!publishing && unit->polygons))
        habits_note(&report->habits, watch, place);
}

static void note_unfinished(Chunk *range, Chunk rows)
{
    if (range->count == 0)
        *range = rows;
    range->extent.size = rows.extent.offset + rows.extent.size - range->extent.offset;
    range->count = (int)(rows.first + rows.count - range->first);
}

static void derive_rows(Deriver *deriver, const Chunk *chunk, Sink *publisher, ChunkReport *report)
{
    Run *run = deriver->run;
    const Layer *layer = &run->layers.items[chunk->layer];
    const char *data = spool_read(deriver->spool, chunk->extent);
    Reader rows = {data, data + chunk->extent.size, "spool"};
    int step = layer->by_row ? 1 : chunk->count;
    Arena *outer = arena_switch(deriver->unit_arena);
    for (int i = 0; i < chunk->count; i += step) {
        const char *start = rows.at;
        Unit unit = unit_load(run, layer, &rows, step, chunk->first + i);
        Extent extent = {chunk->extent.offset + (start - data), rows.at - start};
        Chunk own = {extent, chunk->layer, step, chunk->first + i, chunk->spared};
        int64 postponed = publisher ? context_postponed(run->context) : 0;
        Watch watch;
        derive_watched(deriver, &unit, publisher, &watch);
        Bounds missed = watch.missed;
        if (publisher && context_postponed(run->context) > postponed)
            note_unfinished(&report->unfinished, own);
        Bounds published = publisher    ? publisher_end_unit(publisher)
                           : unit.links ? links_bounds(unit.links, true)
                                        : NO_BOUNDS;
        if (layer->by_row && !bounds_empty(published))
            report->drift = greater(report->drift, bounds_overhang(published, place_of(&unit)));
        if (layer->by_row && run->context)
            note_searches(report, &watch, &unit, publisher != NULL);
        if (!bounds_empty(missed)) {
            Miss miss = {own, place_of(&unit), missed, watch.missed_symbol};
            outbox_put(&deriver->outbox, RECORD_MISS, &miss, sizeof miss);
        } else if (unit.ran_away && unit.problems.count) {
            const char *message = problem_text(&unit, &unit.problems.items[unit.problems.count - 1]);
            outbox_put(&deriver->outbox, RECORD_RUNAWAY, message, strlen(message) + 1);
            outbox_flush(&deriver->outbox, true);
        }
        if (bounds_empty(missed)) {
            report->iterations = Max(report->iterations, unit.iterations);
            report->polygons += unit.polygons;
            report->vertices += unit.vertices;
        }
        arena_reset(run->scratch);
        arena_reset(deriver->unit_arena);
    }
    arena_switch(outer);
}

void derive_chunk(Deriver *deriver, const Chunk *chunk)
{
    Run *run = deriver->run;
    ChunkReport report = {.layer = chunk->layer, .rows = chunk->count};
    Arena *outer = arena_switch(deriver->chunk_arena);
    if (!run->context || !context_is_publishing(run->context)) {
        derive_rows(deriver, chunk, NULL, &report);
    } else if (context_needs_layer(run->context, &run->layers.items[chunk->layer])) {
        context_spare(run->context, chunk->spared);
        Sink *publisher = publisher_begin(run);
        derive_rows(deriver, chunk, publisher, &report);
        publisher_end(publisher, &deriver->outbox);
    }
    outbox_put(&deriver->outbox, RECORD_CHUNK, &report, sizeof report);
    outbox_flush(&deriver->outbox, true);
    arena_switch(outer);
    arena_reset(deriver->chunk_arena);
}

typedef struct Scout {
    Sink sink;
    const Context *context;
    const Definition *last_asker;
    bool endless;
} Scout;

static void ignore_shape(Sink *sink, Shape *shape, bool leaf)
{
}

static void ignore_restart(Sink *sink)
{
}

static bool admit_any(Sink *sink, Shape *shape, const Definition *rule)
{
    enum { FAR_AHEAD = 4 * MAX_PASSES };
    Scout *scout = (Scout *)sink;
    if (rule->type == DEFINE_LAYER)
        return true;
    if (scout->endless || !context_leads(scout->context, rule))
        return false;
    scout->last_asker = rule->asks.count ? rule : scout->last_asker;
    scout->endless = rule->asks.count && shape->iteration > FAR_AHEAD;
    return true;
}

const Definition *deriver_run_ahead(Deriver *deriver, const Chunk *chunk)
{
    Run *run = deriver->run;
    const Layer *layer = &run->layers.items[chunk->layer];
    Arena *outer = arena_switch(deriver->unit_arena);
    const char *data = spool_read(deriver->spool, chunk->extent);
    Unit unit = unit_load(run, layer, &(Reader){data, data + chunk->extent.size, "spool"},
                          layer->by_row ? 1 : chunk->count, chunk->first);
    Scout scout = {{ignore_shape, ignore_restart, .admits = admit_any}, run->context};
    derive_unit(run, &unit, &scout.sink);
    arena_reset(run->scratch);
    arena_switch(outer);
    arena_reset(deriver->unit_arena);
    return scout.endless || unit.ran_away ? scout.last_asker : NULL;
}
