#include "server/neighbours.h"

#include "kernel/box_tree.h"
#include "server/context.h"
#include "server/spool.h"

enum { BLOCK_FACES = 2048, CACHE_BYTES = 96 << 20 };

/* Begins a block's record, and lists the block. */
typedef struct Listing {
    int symbol, faces;
    Stamp earliest;
    Bounds bounds;
    Extent extent;
} Listing;

/* A face in a block. Its points follow, then its ring ends and, unless it is the face before's, its row. */
typedef struct Stored {
    uint64 shape;
    Stamp made;
    Vec3 normal, x;
    int count, rings, form, layer;
    int64 row_size; /* -1: as before */
} Stored;

typedef struct Loaded {
    const Neighbour *faces;
    BoxTree tree;
} Loaded;

typedef struct Shelf {
    SEQ(Listing) listings;
    BoxTree tree;
    const Loaded **loaded; /* for each indexed listing */
    Stamp earliest;
} Shelf;

struct Neighbours {
    Arena *arena, *cache;
    Spool *spool;
    Shelf *shelves; /* one for each symbol */
    int symbols;
};

Neighbours *neighbours_create(int symbols)
{
    Neighbours made = {arena_child(current_arena), arena_child(current_arena), spool_create(),
                       NEW_ZEROED(Shelf, symbols), symbols};
    Neighbours *neighbours = COPY(Neighbours, &made, 1);
    neighbours_index(neighbours);
    return neighbours;
}

/* Publishing. */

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

static void publish(Sink *sink, Shape *shape, bool leaf)
{
    Publisher *publisher = (Publisher *)sink;
    const Run *run = publisher->run;
    int symbol = shape->fresh ? context_symbol(run->context, shape->symbol) : -1;
    if (symbol < 0)
        return;
    Mesh surfaces = mesh_surfaces(&shape->mesh);
    Arena *outer = arena_switch(publisher->arena);
    each_face (face, &shape->mesh)
        if (face->form == FORM_LINE || face->form == FORM_POINT)
            mesh_add(&surfaces, face);
    each_face (face, &surfaces) {
        Neighbour neighbour = {*face, shape->path, shape->made, (int)(run->unit->layer - run->layers.items),
                               row_of(face) ? row_of(face)->packed : (Field){0}};
        neighbour.face.points = COPY(Vec3, face->points, face->count);
        neighbour.face.ends = face->ends ? COPY(int, face->ends, face->rings) : NULL;
        seq_push(publisher->faces, (Pending){symbol, neighbour});
    }
    arena_switch(outer);
}

static void restart_publishing(Sink *sink)
{
    ((Publisher *)sink)->faces.count = ((Publisher *)sink)->before_unit;
}

Sink *publisher_begin(Run *run)
{
    Publisher *publisher = NEW(Publisher);
    *publisher =
        (Publisher){.sink = {publish, restart_publishing}, .run = run, .arena = arena_child(current_arena)};
    return &publisher->sink;
}

void publisher_end_unit(Sink *sink)
{
    ((Publisher *)sink)->before_unit = ((Publisher *)sink)->faces.count;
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

static void send_block(Draft *draft, Parcel *parcel)
{
    if (draft->listing.faces == 0)
        return;
    char *record = parcel_add(parcel, RECORD_NEIGHBOURS, sizeof(Listing) + draft->bytes.size);
    memcpy(record, &draft->listing, sizeof(Listing));
    memcpy(record + sizeof(Listing), draft->bytes.data, draft->bytes.size);
    draft->listing.faces = 0;
    draft->bytes.size = 0;
    parcel_flush(parcel, false);
}

void publisher_end(Sink *sink, Parcel *parcel)
{
    const Publisher *publisher = (Publisher *)sink;
    int symbols = context_neighbours(publisher->run->context)->symbols;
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
            send_block(draft, parcel);
    }
    for (int i = 0; i < symbols; i++)
        send_block(&drafts[i], parcel);
}

/* The directory. */

static void add_listing(Neighbours *neighbours, Listing listing)
{
    Arena *outer = arena_switch(neighbours->arena);
    seq_push(neighbours->shelves[listing.symbol].listings, listing);
    arena_switch(outer);
}

void neighbours_receive(Neighbours *neighbours, const char *record, size_t size)
{
    Listing listing = *(const Listing *)record;
    listing.extent = spool_write(neighbours->spool, record + sizeof listing, size - sizeof listing);
    add_listing(neighbours, listing);
}

static void empty_cache(Neighbours *neighbours)
{
    arena_reset(neighbours->cache);
    for (Shelf *shelf = neighbours->shelves; shelf < neighbours->shelves + neighbours->symbols; shelf++)
        memset(shelf->loaded, 0, shelf->tree.counts[0] * sizeof(Loaded *));
}

void neighbours_index(Neighbours *neighbours)
{
    Arena *outer = arena_switch(neighbours->arena);
    for (Shelf *shelf = neighbours->shelves; shelf < neighbours->shelves + neighbours->symbols; shelf++) {
        if (shelf->loaded && shelf->tree.counts[0] == shelf->listings.count)
            continue;
        Bounds *boxes = NEW_ARRAY(Bounds, shelf->listings.count);
        shelf->earliest = PG_INT64_MAX;
        for (int i = 0; i < shelf->listings.count; i++) {
            boxes[i] = shelf->listings.items[i].bounds;
            shelf->earliest = Min(shelf->earliest, shelf->listings.items[i].earliest);
        }
        shelf->tree = box_tree_build(boxes, shelf->listings.count, false);
        shelf->loaded = NEW_ZEROED(const Loaded *, shelf->listings.count);
    }
    arena_switch(outer);
}

void neighbours_save(Neighbours *neighbours, Bytes *out)
{
    const char *path = spool_share(neighbours->spool);
    bytes_put(out, path, strlen(path) + 1);
    for (const Shelf *shelf = neighbours->shelves; shelf < neighbours->shelves + neighbours->symbols;
         shelf++) {
        bytes_varint(out, shelf->tree.counts[0]);
        bytes_put(out, shelf->listings.items, shelf->tree.counts[0] * sizeof(Listing));
    }
}

void neighbours_restore(Neighbours *neighbours, Reader *in)
{
    neighbours->spool = spool_attach(reader_text(in));
    for (int i = 0; i < neighbours->symbols; i++)
        for (uint64 count = reader_varint(in); count > 0; count--) {
            Listing listing;
            reader_copy(in, &listing, sizeof listing);
            add_listing(neighbours, listing);
        }
    neighbours_index(neighbours);
}

/* Searching. */

static const Loaded *load_block(const Neighbours *neighbours, const Listing *listing)
{
    Arena *outer = arena_switch(neighbours->cache);
    const char *at = spool_read(neighbours->spool, listing->extent);
    Neighbour *faces = NEW_ARRAY(Neighbour, listing->faces);
    Bounds *boxes = NEW_ARRAY(Bounds, listing->faces);
    Field row = {0};
    for (int i = 0; i < listing->faces; i++) {
        const Stored *stored = (const Stored *)at;
        Face face = {.points = (const Vec3 *)(stored + 1),
                     .count = stored->count,
                     .rings = stored->rings,
                     .normal = stored->normal,
                     .x = stored->x,
                     .look = &plain_look,
                     .form = stored->form};
        at = (const char *)(face.points + face.count);
        if (face.rings > 1) {
            face.ends = (const int *)at;
            at += MAXALIGN(face.rings * sizeof(int));
        }
        if (stored->row_size >= 0) {
            row = (Field){at, stored->row_size};
            at += MAXALIGN(row.size);
        }
        faces[i] = (Neighbour){face, stored->shape, stored->made, stored->layer, row};
        boxes[i] = face_bounds(&face);
    }
    Loaded *loaded = NEW(Loaded);
    *loaded = (Loaded){faces, box_tree_build(boxes, listing->faces, true)};
    arena_switch(outer);
    return loaded;
}

typedef struct Search {
    Neighbours *neighbours;
    Shelf *shelf;
    const Loaded *block;
    Bounds bounds;
    Stamp before;
    bool (*visit)(const Neighbour *, void *);
    void *data;
} Search;

static bool visit_face(int face, void *data)
{
    const Search *search = data;
    const Neighbour *neighbour = &search->block->faces[face];
    return neighbour->made < search->before && search->visit(neighbour, search->data);
}

static bool visit_block(int block, void *data)
{
    Search *search = data;
    Shelf *shelf = search->shelf;
    if (shelf->listings.items[block].earliest >= search->before)
        return false;
    if (!shelf->loaded[block])
        shelf->loaded[block] = load_block(search->neighbours, &shelf->listings.items[block]);
    search->block = shelf->loaded[block];
    return box_tree_search(&search->block->tree, search->bounds, visit_face, search);
}

/* Notes where the shape's rows looked, for refresh. NULL if nothing of that symbol can be seen. */
static Shelf *begin_search(Call *call, const char *symbol, Bounds bounds)
{
    const Context *context = call->run->context;
    Row *row = call->shape->row ? call->shape->row : call->run->unit ? call->run->unit->rows : NULL;
    if (row)
        row->searched = bounds_join(row->searched, bounds);
    int number = context ? context_symbol(context, symbol) : -1;
    return number < 0 ? NULL : &context_neighbours(context)->shelves[number];
}

bool neighbours_search(Call *call, const char *symbol, Bounds bounds,
                       bool (*visit)(const Neighbour *, void *), void *data)
{
    Shelf *shelf = begin_search(call, symbol, bounds);
    if (!shelf)
        return false;
    Neighbours *neighbours = context_neighbours(call->run->context);
    if (neighbours->cache->held > CACHE_BYTES)
        empty_cache(neighbours);
    return box_tree_search(&shelf->tree, bounds, visit_block,
                           &(Search){neighbours, shelf, NULL, bounds, call->stamp, visit, data});
}

bool neighbours_exist(Call *call, const char *symbol)
{
    const Shelf *shelf = begin_search(call, symbol, bounds_grown((Bounds){0}, MAX_COORDINATE));
    return shelf && shelf->earliest < call->stamp;
}

const Row *neighbour_row(const Run *run, const Neighbour *neighbour)
{
    if (neighbour->row.size == 0)
        return NULL;
    Reader in = {neighbour->row.data, neighbour->row.data + neighbour->row.size, "row"};
    Row row = row_unpack(&in, run->layers.items[neighbour->layer].source, false);
    return COPY(Row, &row, 1);
}
