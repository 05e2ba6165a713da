#include "server/context/publisher.h"

#include "base/hash.h"
#include "server/context/block.h"

enum { BLOCK_FACES = 2048 };

typedef struct Pending {
    int symbol;
    Neighbour neighbour;
} Pending;

typedef struct Publisher {
    Sink sink;
    Run *run;
    Arena *arena;
    SEQ(Pending) faces;
    int before_unit;
} Publisher;

Mesh published_faces(const Shape *shape)
{
    Mesh faces = mesh_surfaces(&shape->mesh);
    each_face (face, &shape->mesh)
        if (face->form == FORM_LINE || face->form == FORM_POINT)
            mesh_add(&faces, face);
    return faces;
}

uint64 published_hash(uint64 identity, const Face *face)
{
    uint64 hash = mix_bytes(mix(identity, face->form), (Vec3[]){face->normal, face->x}, 2 * sizeof(Vec3));
    hash = mix_bytes(hash, face->points, face->count * sizeof(Vec3));
    hash = face->ends ? mix_bytes(hash, face->ends, face->rings * sizeof(int)) : hash;
    return row_of(face) ? mix(hash, row_of(face)->seed) : hash;
}

static void publish(Sink *sink, Shape *shape, bool leaf)
{
    Publisher *publisher = (Publisher *)sink;
    const Run *run = publisher->run;
    int symbol = shape->fresh || context_is_first_pass(run->context)
                     ? context_symbol(run->context, shape->symbol)
                     : -1;
    if (symbol < 0 || !context_needs_symbol(run->context, symbol))
        return;
    Mesh surfaces = published_faces(shape);
    Arena *outer = arena_switch(publisher->arena);
    each_face (face, &surfaces) {
        Neighbour neighbour = {*face, shape->path, shape->made, (int)(run->unit->layer - run->layers.items),
                               row_of(face) ? row_of(face)->packed : (Field){0}};
        neighbour.face.points = COPY(Vec3, face->points, face->count);
        neighbour.face.ends = face->ends ? COPY(int, face->ends, face->rings) : NULL;
        seq_push(publisher->faces, (Pending){symbol, neighbour});
    }
    arena_switch(outer);
}

static bool admits(Sink *sink, Shape *shape, const Definition *rule)
{
    return context_admits(((Publisher *)sink)->run->context, shape, rule);
}

static void restart_publishing(Sink *sink)
{
    ((Publisher *)sink)->faces.count = ((Publisher *)sink)->before_unit;
}

Sink *publisher_begin(Run *run)
{
    Publisher *publisher = NEW(Publisher);
    *publisher = (Publisher){.sink = {publish, restart_publishing, .admits = admits},
                             .run = run,
                             .arena = arena_child(current_arena)};
    return &publisher->sink;
}

Bounds publisher_end_unit(Sink *sink)
{
    Publisher *publisher = (Publisher *)sink;
    Bounds bounds = NO_BOUNDS;
    while (publisher->before_unit < publisher->faces.count)
        bounds = bounds_join(bounds,
                             face_bounds(&publisher->faces.items[publisher->before_unit++].neighbour.face));
    return bounds;
}

static void put_aligned(Bytes *out, const void *data, size_t size)
{
    char *place = bytes_extend(out, MAXALIGN(size));
    if (size)
        memcpy(place, data, size);
}

typedef struct Draft {
    Listing listing;
    Bytes bytes;
    const char *last_row;
} Draft;

static void send_block(Draft *draft, Outbox *outbox)
{
    if (draft->listing.faces == 0)
        return;
    char *record = outbox_add(outbox, RECORD_NEIGHBOURS, sizeof(Listing) + draft->bytes.size);
    memcpy(record, &draft->listing, sizeof(Listing));
    memcpy(record + sizeof(Listing), draft->bytes.data, draft->bytes.size);
    draft->listing.faces = 0;
    draft->bytes.size = 0;
    outbox_flush(outbox, false);
}

void publisher_end(Sink *sink, Outbox *outbox)
{
    const Publisher *publisher = (Publisher *)sink;
    int symbols = context_symbol_count(publisher->run->context);
    Draft *drafts = NEW_ZEROED(Draft, symbols);
    each_item (pending, publisher->faces) {
        const Neighbour *neighbour = &pending->neighbour;
        const Face *face = &neighbour->face;
        Draft *draft = &drafts[pending->symbol];
        bool same_row = draft->listing.faces > 0 && draft->last_row == neighbour->row.data;
        if (draft->listing.faces == 0)
            draft->listing = (Listing){pending->symbol, 0, neighbour->made, NO_BOUNDS, {0}};
        Stored stored = {neighbour->shape, neighbour->made,  face->normal,
                         face->x,          face->count,      face->rings,
                         face->form,       neighbour->layer, same_row ? -1 : (int64)neighbour->row.size};
        put_aligned(&draft->bytes, &stored, sizeof stored);
        put_aligned(&draft->bytes, face->points, face->count * sizeof(Vec3));
        put_aligned(&draft->bytes, face->ends, face->ends ? face->rings * sizeof(int) : 0);
        put_aligned(&draft->bytes, neighbour->row.data, Max(stored.row_size, 0));
        draft->last_row = neighbour->row.data;
        draft->listing.earliest = Min(draft->listing.earliest, neighbour->made);
        draft->listing.bounds = bounds_join(draft->listing.bounds, face_bounds(face));
        if (++draft->listing.faces == BLOCK_FACES)
            send_block(draft, outbox);
    }
    for (int i = 0; i < symbols; i++)
        send_block(&drafts[i], outbox);
}
