#include "server/refresh/outside_rows.h"

#include "base/hash.h"

enum { SIDE = 16, WHOLE_LAYERS = SIDE * SIDE, CELLS };

typedef struct Cell {
    uint64 sum;
    Bounds bounds;
} Cell;

typedef struct OutsideRows {
    const Job *job;
    const Layer *layer;
    Cell cells[CELLS];
    Boxes rows; /* of layers that go by row */
} OutsideRows;

static int cell_along(double value, double low, double high)
{
    return (int)clamped((value - low) / greater(high - low, 1) * SIDE, 0, SIDE - 1);
}

static void count_row(const Bytes *packed, void *data)
{
    OutsideRows *seen = data;
    bool outside = false;
    Bounds place = inputs_locate(seen->job->inputs, seen->layer, packed, &outside);
    if (!outside || bounds_empty(place))
        return;
    Bounds grid = seen->job->tally.surroundings;
    Cell *cell = &seen->cells[WHOLE_LAYERS];
    if (seen->layer->by_row)
        cell = &seen->cells[cell_along(place.low.y, grid.low.y, grid.high.y) * SIDE +
                            cell_along(place.low.x, grid.low.x, grid.high.x)];
    if (seen->layer->by_row)
        seq_push(seen->rows, place);
    cell->sum += mix_bytes(seen->layer - seen->job->run->layers.items, packed->data, packed->size);
    cell->bounds = bounds_join(cell->bounds, place);
}

static const OutsideRows *hash_outside_rows(Job *job)
{
    OutsideRows *seen = NEW(OutsideRows);
    *seen = (OutsideRows){.job = job};
    for (int i = 0; i < CELLS; i++)
        seen->cells[i].bounds = NO_BOUNDS;
    Area surroundings = area_of_box(job->tally.surroundings);
    each_item (layer, job->run->layers) {
        seen->layer = layer;
        if (job->run->boundary && (!layer->by_row || input_of(job->inputs, layer)->is_context))
            source_scan(layer->source,
                        layer->by_row ? inputs_area_filter(job->inputs, layer, &surroundings)
                                      : inputs_filter(job->inputs, layer),
                        count_row, seen);
    }
    return seen;
}

static const char *sum_text(uint64 sum)
{
    return text_printf("%llx", (unsigned long long)sum);
}

JsonbValue outside_rows_json(Job *job)
{
    const Cell *cells = hash_outside_rows(job)->cells;
    JsonMembers all = {0};
    for (int i = 0; i < CELLS; i++)
        if (!bounds_empty(cells[i].bounds))
            seq_push(all,
                     (JsonMember){text_printf("%d", i), JSON_ARRAY_OF(json_from_text(sum_text(cells[i].sum)),
                                                                      json_from_plan(cells[i].bounds))});
    return json_from_members(all);
}

OutsideChanges outside_rows_changes(Job *job, const JsonbValue *earlier)
{
    const OutsideRows *seen = hash_outside_rows(job);
    const Cell *cells = seen->cells;
    Jsonb *all = earlier ? JsonbValueToJsonb((JsonbValue *)earlier) : NULL;
    OutsideChanges changes = {.rows = seen->rows};
    for (int i = 0; i < CELLS; i++) {
        const JsonbValue *cell = json_member(all, text_printf("%d", i));
        bool known = json_length(cell) == 2;
        if (text_equal(known ? json_text(json_item(cell, 0)) : "0", sum_text(cells[i].sum)))
            continue;
        if (i == WHOLE_LAYERS)
            changes.whole_layers = true;
        else
            seq_push(changes.places,
                     bounds_join(cells[i].bounds, known ? json_plan(json_item(cell, 1)) : NO_BOUNDS));
    }
    return changes;
}
