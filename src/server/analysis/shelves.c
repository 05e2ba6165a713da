#include "server/analysis/shelves.h"

enum { SQUARE_METRES = 256, PENDING_BYTES = 32 << 20 };

Square square_at(int level, Vec3 point)
{
    double size = ldexp(SQUARE_METRES, level);
    return (Square){level, (int64)floor(point.x / size), (int64)floor(point.y / size)};
}

Bounds square_bounds(Square square)
{
    double size = ldexp(SQUARE_METRES, (int)square.level);
    Vec3 low = {(double)square.column * size, (double)square.row * size, 0};
    return (Bounds){low, {low.x + size, low.y + size, 0}};
}

Shelves *shelves_create(Spool *spool)
{
    Shelves *shelves = NEW(Shelves);
    *shelves = (Shelves){current_arena, arena_child(current_arena), spool};
    return shelves;
}

typedef struct Label {
    char text[80];
} Label;

static Label label_of(ShelfKind kind, Square square)
{
    Label label;
    snprintf(label.text, sizeof label.text, "%d %d %lld %lld", kind, (int)square.level,
             (long long)square.column, (long long)square.row);
    return label;
}

Shelf *shelves_find(Shelves *shelves, ShelfKind kind, Square square, bool make)
{
    Shelf *shelf = shelves->last;
    if (shelf && shelf->kind == kind && memcmp(&shelf->square, &square, sizeof square) == 0)
        return shelf;
    Label label = label_of(kind, square);
    shelf = dictionary_get(&shelves->by_square, label.text);
    if (!shelf && make) {
        Arena *outer = arena_switch(shelves->home);
        shelf = NEW(Shelf);
        *shelf = (Shelf){kind, square, NO_BOUNDS};
        arena_own(&shelf->tracer, tracer_clear);
        seq_push(shelves->all, shelf);
        dictionary_set(&shelves->by_square, text_printf("%s", label.text), shelf);
        arena_switch(outer);
    }
    return shelves->last = shelf;
}

void shelves_seal(Shelves *shelves, ShelfKind kind)
{
    Arena *outer = arena_switch(shelves->home);
    for (; shelves->sealed < shelves->all.count; shelves->sealed++)
        if (shelves->all.items[shelves->sealed]->kind == kind)
            dictionary_set(&shelves->by_square,
                           label_of(kind, shelves->all.items[shelves->sealed]->square).text, NULL);
    shelves->last = NULL;
    arena_switch(outer);
}

void shelves_flush(Shelves *shelves)
{
    Arena *outer = arena_switch(shelves->home);
    each_item (each, shelves->all) {
        Shelf *shelf = *each;
        if (shelf->pending.size)
            seq_push(shelf->spooled, spool_write(shelves->spool, shelf->pending.data, shelf->pending.size));
        shelf->pending = (Bytes){0};
    }
    arena_reset(shelves->pending);
    arena_switch(outer);
}

void *shelves_put(Shelves *shelves, Shelf *shelf, size_t size, Bounds box)
{
    if (shelves->spool && shelves->pending->held > PENDING_BYTES)
        shelves_flush(shelves);
    shelf->box = bounds_join(shelf->box, box);
    Arena *outer = arena_switch(shelves->pending);
    void *room = bytes_extend(&shelf->pending, size);
    arena_switch(outer);
    return room;
}

Bytes shelves_read(const Shelves *shelves, const Shelf *shelf)
{
    if (shelf->spooled.count == 0)
        return shelf->pending;
    Bytes all = {0};
    each_item (extent, shelf->spooled)
        bytes_put(&all, spool_read(shelves->spool, *extent), extent->size);
    bytes_put(&all, shelf->pending.data, shelf->pending.size);
    return all;
}

void shelves_save(Shelves *shelves, Bytes *out)
{
    shelves_flush(shelves);
    const char *path = spool_share(shelves->spool);
    bytes_put(out, path, strlen(path) + 1);
    bytes_varint(out, shelves->all.count);
    each_item (shelf, shelves->all) {
        bytes_put(out, *shelf, sizeof(Shelf));
        bytes_put(out, (*shelf)->spooled.items, (*shelf)->spooled.count * sizeof(Extent));
    }
}

Shelves *shelves_restore(Reader *in)
{
    Shelves *shelves = shelves_create(spool_attach(reader_text(in)));
    for (uint64 left = reader_varint(in); left > 0; left--) {
        Shelf saved;
        reader_copy(in, &saved, sizeof saved);
        Shelf *shelf = shelves_find(shelves, saved.kind, saved.square, true);
        shelf->box = saved.box;
        shelf->spooled.count = saved.spooled.count;
        shelf->spooled.items =
            COPY(Extent, reader_take(in, saved.spooled.count * sizeof(Extent)), saved.spooled.count);
    }
    return shelves;
}
