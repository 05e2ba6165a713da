#include "server/generate/vicinity.h"

#include "base/hash.h"
#include "server/context/context.h"

/* What has been read of a layer. */
typedef struct Stock {
    const Layer *layer;
    Symbols yields;
    Area area;
    Chunks chunks;
    PlacedRows rows;
    SEQ(Symbols) needed; /* of each row */
    Dictionary seen;     /* a row's hash to the Reading that brought it */
} Stock;

typedef struct Reading {
    Stock *stock;
} Reading;

void needs_add(Needs *needs, Symbols symbols, Bounds box)
{
    each_bit (bit, symbols)
        seq_push(needs->boxes[bit], bounds_in_plan(box));
}

static double guess_reach(const Job *job, const Layer *layer, int bit, bool publishing)
{
    if (bit >= context_symbol_count(job->run->context))
        return NAN;
    return habits_guess(&job->tally.habits[layer - job->run->layers.items], bit, reach_usual(job->tally.reach[publishing]));
}

void needs_add_rows(Needs *needs, const Job *job, const Layer *layer, Boxes places, double slack)
{
    Symbols asked = places.count ? context_asked_by(job->run->context, layer) : 0;
    each_bit (bit, asked) {
        double reach = guess_reach(job, layer, bit, false) + slack;
        for (int i = 0; i < places.count && !isnan(reach); i++)
            needs_add(needs, symbols_of(bit), bounds_grown(places.items[i], reach));
    }
}

static void area_add(Area *area, Boxes boxes, double margin)
{
    Boxes all = area_of(boxes, margin).boxes;
    each_item (box, area->boxes)
        seq_push(all, *box);
    *area = area_of(all, 0);
}

/* Rows that are alike come in one reading, and all of them count. */
static bool is_new(const Bytes *row, void *data)
{
    Reading *reading = data;
    const char *hash = text_printf("%llx", (unsigned long long)mix_bytes(0, row->data, row->size));
    const Reading *first = dictionary_get(&reading->stock->seen, hash);
    if (!first)
        dictionary_set(&reading->stock->seen, hash, reading);
    return !first || first == reading;
}

/* Reads the rows that may put a shape into the fresh areas; with a `margin`, which may spare the next step a query. */
static void restock(Job *job, Stock *stock, const Area *fresh, double margin)
{
    Boxes lacking = {0};
    each_bit (bit, stock->yields)
        each_item (box, fresh[bit].boxes)
            if (!area_holds(&stock->area, *box))
                seq_push(lacking, stock->layer->by_row ? *box : EVERYWHERE);
    if (lacking.count == 0)
        return;
    area_add(&stock->area, lacking, margin);
    Selection selection = {inputs_filter(job->inputs, stock->layer)};
    if (stock->layer->by_row) {
        Area area = area_of(lacking, margin + job_drift(job));
        job->tally.surroundings = bounds_join(job->tally.surroundings, area_bounds(&area));
        selection = (Selection){inputs_area_filter(job->inputs, stock->layer, &area), is_new, COPY(Reading, &(Reading){stock}, 1)};
    }
    inputs_read_context(job->inputs, stock->layer, selection, &stock->chunks, &stock->rows);
    while (stock->needed.count < stock->rows.count)
        seq_push(stock->needed, 0);
}

/* Marks the rows that may put a shape into the fresh areas. Adds where they will search, unless that is trusted. */
static void take_step(const Job *job, Stock *stock, const Area *fresh, const Vicinity *vicinity, Needs *next, double slack)
{
    Symbols asks[SYMBOL_BITS] = {0}, sought = 0;
    double reaches[SYMBOL_BITS];
    for (int bit = 0; bit < SYMBOL_BITS; bit++) {
        reaches[bit] = guess_reach(job, stock->layer, bit, true) + slack;
        sought |= fresh[bit].boxes.count ? symbols_of(bit) & stock->yields : 0;
    }
    each_bit (bit, sought)
        asks[bit] = context_asked_towards(job->run->context, stock->layer, symbols_of(bit));
    for (int row = 0; row < stock->rows.count; row++) {
        CHECK_FOR_INTERRUPTS();
        Bounds place = stock->rows.items[row].place, range = bounds_grown(place, job_drift(job));
        Symbols unmarked = sought & ~stock->needed.items[row], asked = 0;
        each_bit (bit, unmarked)
            if (boxes_meet(&fresh[bit].tree, range))
                stock->needed.items[row] |= symbols_of(bit), asked |= asks[bit];
        each_bit (bit, asked)
            if (!isnan(reaches[bit]) && !area_holds(&vicinity->trusted[bit], bounds_grown(place, reaches[bit])))
                needs_add(next, symbols_of(bit), bounds_grown(place, reaches[bit]));
    }
}

/* Parts a chunk into runs of rows of which the same is needed. */
static void add_needed(Chunks *due, const Stock *stock, const Chunk *chunk)
{
    Symbols before = 0;
    for (int row = (int)chunk->first; row < chunk->first + chunk->count; row++) {
        Extent extent = stock->rows.items[row].extent;
        Symbols needed = stock->needed.items[row];
        if (needed && needed == before) {
            due->items[due->count - 1].extent.size += extent.size;
            due->items[due->count - 1].count++;
        } else if (needed) {
            seq_push(*due, (Chunk){extent, chunk->layer, 1, row, ~needed});
        }
        before = needed;
    }
}

/* A symbol that no layer makes is known everywhere. */
static Stock *open_stocks(const Run *run, Vicinity *vicinity)
{
    Stock *stocks = NEW_ARRAY(Stock, run->layers.count);
    Symbols unmade = ALL_SYMBOLS;
    for (int i = 0; i < run->layers.count; i++) {
        stocks[i] = (Stock){&run->layers.items[i], context_layer_yields(run->context, &run->layers.items[i])};
        unmade &= ~stocks[i].yields;
    }
    each_bit (bit, unmade)
        vicinity->trusted[bit] = area_of_box(EVERYWHERE);
    return stocks;
}

Vicinity *vicinity_read(Job *job, const Needs *needs, int steps, double slack)
{
    enum { BUILDING = 30 };
    Vicinity *vicinity = NEW(Vicinity);
    Stock *stocks = open_stocks(job->run, vicinity), *end = stocks + job->run->layers.count;
    for (int step = 1; step <= steps; step++) {
        Area fresh[SYMBOL_BITS];
        for (int bit = 0; bit < SYMBOL_BITS; bit++) {
            fresh[bit] = area_of(needs->boxes[bit], 0);
            if (fresh[bit].boxes.count)
                area_add(&vicinity->trusted[bit], fresh[bit].boxes, 0);
        }
        Needs *next = NEW(Needs);
        for (Stock *stock = stocks; stock < end; stock++) {
            restock(job, stock, fresh, step < steps ? BUILDING : 0);
            take_step(job, stock, fresh, vicinity, next, slack);
        }
        needs = next;
    }
    for (const Stock *stock = stocks; stock < end; stock++)
        each_item (chunk, stock->chunks)
            if (stock->layer->by_row)
                add_needed(&vicinity->chunks, stock, chunk);
            else
                seq_push(vicinity->chunks, *chunk);
    return vicinity;
}
