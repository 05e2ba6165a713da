#include "server/context/neighbours.h"

#include "geometry/box_tree.h"
#include "server/context/block.h"

enum { CACHE_BYTES = 96 << 20 };

typedef struct Loaded {
    const Neighbour *faces;
    BoxTree tree;
} Loaded;

typedef struct Shelf {
    SEQ(Listing) listings;
    BoxTree tree;
    const Loaded **loaded; /* for each indexed listing */
    Area trusted;
} Shelf;

struct Neighbours {
    Arena *arena, *cache;
    Spool *spool;
    Shelf *shelves; /* one for each symbol */
    int symbols;

    bool partial;
    Boxes doubts;
    SEQ(Symbols) doubted; /* for each of those */
    BoxTree doubt_tree;   /* of those from earlier passes */
    Watch *watch;
};

Neighbours *neighbours_create(int symbols)
{
    Neighbours *neighbours = NEW(Neighbours);
    *neighbours = (Neighbours){.arena = arena_child(current_arena),
                               .cache = arena_child(current_arena),
                               .spool = spool_create(),
                               .shelves = NEW_ZEROED(Shelf, symbols),
                               .symbols = symbols};
    neighbours_index(neighbours);
    return neighbours;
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
        for (int i = 0; i < shelf->listings.count; i++)
            boxes[i] = shelf->listings.items[i].bounds;
        shelf->tree = box_tree_build(boxes, shelf->listings.count, false);
        shelf->loaded = NEW_ZEROED(const Loaded *, shelf->listings.count);
    }
    neighbours->doubt_tree = box_tree_build(neighbours->doubts.items, neighbours->doubts.count, false);
    arena_switch(outer);
}

void neighbours_trust(Neighbours *neighbours, const Area areas[SYMBOL_BITS])
{
    neighbours->partial = true;
    for (int i = 0; i < neighbours->symbols; i++)
        neighbours->shelves[i].trusted = areas[i % SYMBOL_BITS];
}

void neighbours_doubt(Neighbours *neighbours, Symbols symbols, Bounds bounds)
{
    Arena *outer = arena_switch(neighbours->arena);
    seq_push(neighbours->doubts, bounds_in_plan(bounds));
    seq_push(neighbours->doubted, symbols);
    arena_switch(outer);
}

void neighbours_watch(Neighbours *neighbours, Watch *watch)
{
    neighbours->watch = watch;
}

void neighbours_save(Neighbours *neighbours, Bytes *out)
{
    const char *path = spool_share(neighbours->spool);
    bytes_put(out, path, strlen(path) + 1);
    for (const Shelf *shelf = neighbours->shelves; shelf < neighbours->shelves + neighbours->symbols;
         shelf++) {
        bytes_varint(out, shelf->tree.counts[0]);
        bytes_put(out, shelf->listings.items, shelf->tree.counts[0] * sizeof(Listing));
        bytes_varint(out, shelf->trusted.boxes.count);
        bytes_put(out, shelf->trusted.boxes.items, shelf->trusted.boxes.count * sizeof(Bounds));
    }
    bytes_u8(out, neighbours->partial);
    bytes_varint(out, neighbours->doubt_tree.counts[0]);
    for (int i = 0; i < neighbours->doubt_tree.counts[0]; i++) {
        bytes_put(out, &neighbours->doubts.items[i], sizeof(Bounds));
        bytes_varint(out, neighbours->doubted.items[i]);
    }
}

void neighbours_restore(Neighbours *neighbours, Reader *in)
{
    neighbours->spool = spool_attach(reader_text(in));
    for (int i = 0; i < neighbours->symbols; i++) {
        for (uint64 count = reader_varint(in); count > 0; count--) {
            Listing listing;
            reader_copy(in, &listing, sizeof listing);
            add_listing(neighbours, listing);
        }
        int boxes = (int)reader_varint(in);
        Bounds *trusted = COPY(Bounds, reader_take(in, boxes * sizeof(Bounds)), boxes);
        neighbours->shelves[i].trusted = (Area){{trusted, boxes, 0}, box_tree_build(trusted, boxes, true)};
    }
    neighbours->partial = reader_u8(in);
    for (uint64 count = reader_varint(in); count > 0; count--) {
        Bounds doubt;
        reader_copy(in, &doubt, sizeof doubt);
        neighbours_doubt(neighbours, reader_varint(in), doubt);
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
    RuleTime before;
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

typedef struct Inquiry {
    const Symbols *doubted;
    Symbols symbol;
} Inquiry;

static bool is_doubted(int doubt, void *data)
{
    const Inquiry *inquiry = data;
    return inquiry->doubted[doubt] & inquiry->symbol;
}

static bool is_known(const Neighbours *neighbours, int symbol, Bounds bounds)
{
    return area_holds(&neighbours->shelves[symbol].trusted, bounds) &&
           !box_tree_search(&neighbours->doubt_tree, bounds_in_plan(bounds), is_doubted,
                            &(Inquiry){neighbours->doubted.items, symbols_of(symbol)});
}

/* Notes where the unit looked, and whether all that may lie there is known. */
static void watch_search(const Neighbours *neighbours, const Call *call, int symbol, Bounds bounds)
{
    Watch *watch = neighbours->watch;
    Bounds *searched = &watch->searched[symbol % SYMBOL_BITS];
    *searched = watch->asked & symbols_of(symbol) ? bounds_join(*searched, bounds) : bounds;
    watch->asked |= symbols_of(symbol);
    if (!neighbours->partial || !bounds_empty(watch->missed) || is_known(neighbours, symbol, bounds))
        return;
    watch->missed = bounds, watch->missed_symbol = symbol;
    watch->outbox->spoilt = true;
    for (int i = 0; i < call->run->unit->count; i++)
        call->run->unit->rows[i].outside = true; /* which ends its derivation, and silences its problems */
}

bool neighbours_visit(Neighbours *neighbours, const Call *call, int symbol, Bounds bounds,
                      bool (*visit)(const Neighbour *, void *), void *data)
{
    if (neighbours->watch)
        watch_search(neighbours, call, symbol, bounds);
    if (neighbours->cache->held > CACHE_BYTES)
        empty_cache(neighbours);
    Shelf *shelf = &neighbours->shelves[symbol];
    return box_tree_search(&shelf->tree, bounds, visit_block,
                           &(Search){neighbours, shelf, NULL, bounds, call->time, visit, data});
}
