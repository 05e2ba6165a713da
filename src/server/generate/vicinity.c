#include "server/generate/vicinity.h"

#include "base/hash.h"
#include "server/context/context.h"
#include "server/context/links.h"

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

/* A row, and what it may ask about. */
typedef struct Asker {
    const PlacedRow *row;
    Symbols asked;
} Asker;

typedef SEQ(Asker) Askers;

typedef struct Forecast {
    const Job *job;
    const Layer *layer;
    const Area *trusted; /* for each bit, where nothing more is needed; NULL for the wanted rows */
    double slack;
} Forecast;

static void expect_search(Needs *needs, const Forecast *forecast, int bit, Bounds box)
{
    box = bounds_grown(box, forecast->slack);
    if (!forecast->trusted || !area_holds(&forecast->trusted[bit], box))
        needs_add(needs, symbols_of(bit), box);
}

static Dictionary recalled(const Forecast *forecast, Askers askers)
{
    Recall *recall = forecast->job->recall;
    Names keys = {0};
    each_item (asker, askers)
        if (recall && asker->row->key)
            seq_push(keys, asker->row->key);
    return keys.count ? recall->links(recall, forecast->layer, &keys) : (Dictionary){0};
}

static void expect_searches(Needs *needs, const Forecast *forecast, Askers askers)
{
    enum { MOVED = 5 }; /* what a row finds may have been edited, and so lead it a little farther */
    const Job *job = forecast->job;
    const Habits *habits = &job->tally.habits[forecast->layer - job->run->layers.items];
    double reaches[SYMBOL_BITS], usual = reach_usual(job->tally.reach[forecast->trusted != NULL]);
    for (int bit = 0; bit < SYMBOL_BITS; bit++)
        reaches[bit] = bit < context_symbol_count(job->run->context) ? habits_guess(habits, bit, usual) : NAN;
    Dictionary known = recalled(forecast, askers);
    each_item (asker, askers) {
        CHECK_FOR_INTERRUPTS();
        const LinkList *links = asker->row->key ? dictionary_get(&known, asker->row->key) : NULL;
        Symbols unseen = asker->asked;
        for (int i = 0; links && i < links->count; i++) {
            const Link *link = &links->items[i];
            if (link->symbol >= 0 && asker->asked & symbols_of(link->symbol)) {
                expect_search(needs, forecast, link->symbol % SYMBOL_BITS, bounds_grown(link->box, MOVED));
                unseen &= ~symbols_of(link->symbol);
            }
        }
        each_bit (bit, unseen) /* an edit may give its neighbours new questions */
            if (links ? !forecast->trusted && reaches[bit] <= SHORT_REACH : !isnan(reaches[bit]))
                expect_search(needs, forecast, bit, bounds_grown(asker->row->place, reaches[bit]));
    }
}

void needs_add_rows(Needs *needs, const Job *job, const Layer *layer, PlacedRows rows, double slack)
{
    Symbols asked = context_asked_by(job->run->context, layer);
    Askers askers = {0};
    each_item (row, rows)
        seq_push(askers, (Asker){row, asked});
    expect_searches(needs, &(Forecast){job, layer, NULL, slack}, askers);
}

/* Unlike area_of(), it joins no boxes, which would take in places that neither had. */
static void area_add(Area *area, const Area *more)
{
    each_item (box, more->boxes)
        seq_push(area->boxes, *box);
    area->tree = box_tree_build(area->boxes.items, area->boxes.count, true);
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

/* Reads the rows that may put a shape into the fresh areas; with a `margin`, which may spare the next step a
 * query. */
static void restock(Job *job, Stock *stock, const Area *fresh, double margin)
{
    Boxes lacking = {0};
    each_bit (bit, stock->yields)
        each_item (box, fresh[bit].boxes)
            if (!area_holds(&stock->area, *box))
                seq_push(lacking, stock->layer->by_row ? *box : EVERYWHERE);
    if (lacking.count == 0)
        return;
    Area more = area_of(lacking, margin);
    area_add(&stock->area, &more);
    Selection selection = {inputs_filter(job->inputs, stock->layer)};
    if (stock->layer->by_row) {
        Area area = area_of(more.boxes, job_drift(job));
        job->tally.surroundings = bounds_join(job->tally.surroundings, area_bounds(&area));
        selection = (Selection){inputs_area_filter(job->inputs, stock->layer, &area), is_new,
                                COPY(Reading, &(Reading){stock}, 1)};
    }
    inputs_read_context(job->inputs, stock->layer, selection, &stock->chunks, &stock->rows);
    while (stock->needed.count < stock->rows.count)
        seq_push(stock->needed, 0);
}

/* Marks the rows that may put a shape into the fresh areas. Returns those that search on their way to it. */
static Askers mark_rows(const Job *job, Stock *stock, const Area *fresh)
{
    Symbols asks[SYMBOL_BITS] = {0}, sought = 0;
    each_bit (bit, stock->yields)
        if (fresh[bit].boxes.count) {
            sought |= symbols_of(bit);
            asks[bit] = context_asked_towards(job->run->context, stock->layer, symbols_of(bit));
        }
    Askers askers = {0};
    for (int row = 0; row < stock->rows.count; row++) {
        CHECK_FOR_INTERRUPTS();
        Bounds range = bounds_grown(stock->rows.items[row].place, job_drift(job));
        Symbols unmarked = sought & ~stock->needed.items[row], asked = 0;
        each_bit (bit, unmarked)
            if (boxes_meet(&fresh[bit].tree, range))
                stock->needed.items[row] |= symbols_of(bit), asked |= asks[bit];
        if (asked)
            seq_push(askers, (Asker){&stock->rows.items[row], asked});
    }
    return askers;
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
                area_add(&vicinity->trusted[bit], &fresh[bit]);
        }
        Needs *next = NEW(Needs);
        for (Stock *stock = stocks; stock < end; stock++) {
            restock(job, stock, fresh, step < steps ? BUILDING : 0);
            Askers askers = mark_rows(job, stock, fresh);
            if (step < steps)
                expect_searches(next, &(Forecast){job, stock->layer, vicinity->trusted, slack}, askers);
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
