#include "server/generate/inputs.h"

#include "server/context/context.h"
#include "server/source/load.h"

enum { CHUNK_ROWS = 256, CHUNK_BYTES = 1 << 20 };

Inputs *inputs_create(Run *run, Progress *progress)
{
    Inputs *inputs = NEW(Inputs);
    *inputs = (Inputs){.run = run,
                       .progress = progress,
                       .spool = spool_create(),
                       .scratch = arena_child(current_arena),
                       .layers = NEW_ZEROED(Input, run->layers.count),
                       .partial = run->boundary != NULL};
    each_item (layer, run->layers)
        input_of(inputs, layer)->is_context = run->context && context_needs_layer(run->context, layer);
    return inputs;
}

Srids inputs_srids(Inputs *inputs, const Layer *layer)
{
    Input *input = input_of(inputs, layer);
    if (input->srids.count == 0)
        input->srids = source_srids(layer->source);
    return input->srids;
}

static const char *within(Inputs *inputs, const Layer *layer, Region *boundary)
{
    return boundary
               ? source_filter_boundary(inputs->run, layer->source, inputs_srids(inputs, layer), boundary)
               : "true";
}

const char *inputs_area_filter(Inputs *inputs, const Layer *layer, const Area *area)
{
    return text_printf(
        "%s AND %s", source_filter_area(layer->source, inputs_srids(inputs, layer), area, inputs->run->srid),
        within(inputs, layer, layer->source->boundary));
}

/* A layer that is one shape must be the same shape under any boundary, so all its rows are read. */
const char *inputs_filter(Inputs *inputs, const Layer *layer)
{
    Input *input = input_of(inputs, layer);
    if (!input->filter)
        input->filter = text_printf("%s AND %s", within(inputs, layer, layer->source->boundary),
                                    within(inputs, layer, layer->by_row ? inputs->run->boundary : NULL));
    return input->filter;
}

static Bounds locate(const Inputs *inputs, const Layer *layer, const Bytes *row, bool *outside,
                     const char **key)
{
    Arena *outer = arena_switch(inputs->scratch);
    Unit unit = unit_load(inputs->run, layer, &(Reader){row->data, row->data + row->size, "row"}, 1, 0);
    Bounds place = bounds_in_plan(mesh_bounds(&unit.rows->mesh));
    *outside = unit.rows->outside;
    arena_switch(outer);
    if (key)
        *key = text_printf("%s", unit.rows->origin.key);
    arena_reset(inputs->scratch);
    return place;
}

Bounds inputs_locate(const Inputs *inputs, const Layer *layer, const Bytes *row, bool *outside)
{
    return locate(inputs, layer, row, outside, NULL);
}

typedef struct Spooler {
    Inputs *inputs;
    const Layer *layer;
    Selection selection;
    Chunks *chunks;
    PlacedRows *placed; /* or NULL */
    bool as_context;    /* or else only rows within the boundaries are placed */
    Chunk chunk;
    Bytes rows;
    int64 count;
} Spooler;

static void write_rows(Spooler *spooler)
{
    Extent written = spool_write(spooler->inputs->spool, spooler->rows.data, spooler->rows.size);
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
    seq_push(*spooler->chunks, *chunk);
    *chunk = (Chunk){.layer = chunk->layer, .first = chunk->first + chunk->count};
}

static void place_row(Spooler *spooler, const Bytes *row)
{
    bool outside = false;
    PlacedRow placed = {{spooler->inputs->spool->size + (int64)spooler->rows.size, (int64)row->size}};
    placed.place = locate(spooler->inputs, spooler->layer, row, &outside, &placed.key);
    if (spooler->as_context || (!outside && !bounds_empty(placed.place)))
        seq_push(*spooler->placed, placed);
}

/* Chunks start small, so that a few heavy rows are shared out too. */
static void spool_row(const Bytes *row, void *data)
{
    Spooler *spooler = data;
    if (spooler->selection.accept && !spooler->selection.accept(row, spooler->selection.data))
        return;
    if (spooler->placed)
        place_row(spooler, row);
    bytes_put(&spooler->rows, row->data, row->size);
    spooler->chunk.count++;
    spooler->count++;
    if (spooler->layer->by_row &&
        (spooler->chunk.count >= Min(CHUNK_ROWS, spooler->count / 32) || spooler->rows.size > CHUNK_BYTES))
        end_chunk(spooler);
    else if (spooler->rows.size > CHUNK_BYTES)
        write_rows(spooler);
    if (spooler->count % CHUNK_ROWS == 0)
        progress_show(spooler->inputs->progress, "reading", spooler->count, 0);
}

static int64 spool_rows(Spooler spooler, int64 first)
{
    spooler.chunk =
        (Chunk){.layer = (int)(spooler.layer - spooler.inputs->run->layers.items), .first = first};
    progress_show(spooler.inputs->progress, "reading", 0, 0);
    source_read(spooler.layer->source, spooler.selection.filter, spool_row, &spooler);
    end_chunk(&spooler);
    return spooler.count;
}

int64 inputs_want(Inputs *inputs, const Layer *layer, Selection selection, int64 first)
{
    Input *input = input_of(inputs, layer);
    selection.filter =
        text_printf("%s AND %s", inputs_filter(inputs, layer), selection.filter ? selection.filter : "true");
    /* A whole layer may span the city and ask nothing, so it gets no context until it misses some. */
    PlacedRows *places = inputs->partial && inputs->run->context && layer->by_row ? &input->places : NULL;
    input->first = first;
    input->count = spool_rows((Spooler){inputs, layer, selection, &inputs->wanted, places}, first);
    return input->count;
}

void inputs_read_context(Inputs *inputs, const Layer *layer, Selection selection, Chunks *chunks,
                         PlacedRows *rows)
{
    spool_rows((Spooler){inputs, layer, selection, chunks, layer->by_row ? rows : NULL, true}, rows->count);
}
