#include "server/context/links.h"

#include "base/hash.h"
#include "server/context/publisher.h"

enum { CELL = 128 };

typedef struct Slot {
    uint64 key; /* 0 if it is free */
    int link;
} Slot;

struct Links {
    const Unit *unit;
    Bounds place;
    LinkList all;
    Slot *slots;
    int room;
};

Links *links_create(const Unit *unit)
{
    Arena *outer = arena_switch(unit->arena);
    Links *links = NEW(Links);
    *links = (Links){unit, NO_BOUNDS, .slots = NEW_ZEROED(Slot, 32), .room = 32};
    for (int i = 0; i < unit->count; i++)
        links->place = bounds_join(links->place, mesh_bounds(&unit->rows[i].mesh));
    arena_switch(outer);
    return links;
}

static Slot *slot_for(const Links *links, uint64 key)
{
    int at = (int)(key >> 1 & (links->room - 1));
    while (links->slots[at].key && links->slots[at].key != key)
        at = (at + 1) & (links->room - 1);
    return &links->slots[at];
}

static void make_room(Links *links)
{
    const Slot *old = links->slots;
    links->slots = NEW_ZEROED(Slot, links->room *= 2);
    for (int i = 0; i < links->room / 2; i++)
        if (old[i].key)
            *slot_for(links, old[i].key) = old[i];
}

/* Boxes are joined if their centres share a cell, and cells are larger for larger boxes. */
static void add_link(Links *links, Link link)
{
    link.box = bounds_in_plan(link.box);
    if (bounds_empty(link.box))
        return;
    Vec3 size = vec3_sub(link.box.high, link.box.low);
    Vec3 centre = vec3_sub(vec3_lerp(link.box.low, link.box.high, 0.5), links->place.low);
    double cell = CELL;
    while (2 * cell < greater(size.x, size.y))
        cell *= 4;
    uint64 key = mix(mix((uint64)cell << 24 ^ (uint64)(link.symbol + 2) << 1 ^ link.published,
                         (int64)floor(centre.x / cell + 0.25)),
                     (int64)floor(centre.y / cell + 0.25)) |
                 1;
    Slot *slot = slot_for(links, key);
    if (slot->key) {
        Link *known = &links->all.items[slot->link];
        known->box = bounds_join(known->box, link.box);
        known->hash += link.hash;
        return;
    }
    *slot = (Slot){key, links->all.count};
    Arena *outer = arena_switch(links->unit->arena);
    seq_push(links->all, link);
    if (2 * links->all.count > links->room)
        make_room(links);
    arena_switch(outer);
}

void links_search(Links *links, int symbol, Bounds bounds)
{
    add_link(links, (Link){symbol, false, bounds});
}

void links_publish(Links *links, const Context *context, const Shape *shape)
{
    int symbol = context_symbol(context, shape->symbol);
    if (symbol < 0)
        return;
    ArenaMark mark = arena_mark(current_arena);
    Mesh faces = published_faces(shape);
    uint64 identity = mix(mix(symbol, shape->path), shape->made);
    each_face (face, &faces)
        add_link(links, (Link){symbol, true, face_bounds(face), published_hash(identity, face)});
    arena_release(current_arena, mark);
}

void links_forget_published(Links *links)
{
    each_item (link, links->all)
        if (link->published)
            link->box = NO_BOUNDS, link->hash = 0;
}

Bounds links_bounds(const Links *links, bool published)
{
    Bounds bounds = !published && links->unit->ran_away ? EVERYWHERE : NO_BOUNDS;
    each_item (link, links->all)
        if (link->published == published)
            bounds = bounds_join(bounds, link->box);
    return bounds;
}

/* In whole metres, rounded outward. */
static void pack_link(Bytes *out, Link link)
{
    if (bounds_empty(link.box))
        return;
    Vec3 low = {floor(link.box.low.x), floor(link.box.low.y), 0};
    bytes_varint(out, (uint64)(link.symbol - ANY_SYMBOL) << 1 | link.published);
    bytes_varint(out, (uint64)(low.x + MAX_COORDINATE));
    bytes_varint(out, (uint64)(low.y + MAX_COORDINATE));
    bytes_varint(out, (uint64)(ceil(link.box.high.x) - low.x));
    bytes_varint(out, (uint64)(ceil(link.box.high.y) - low.y));
    if (link.published)
        bytes_put(out, &link.hash, sizeof link.hash);
}

/* A unit that ran away was stopped short of what the publishing passes may have derived of it. */
void links_pack(Links *links, Bytes *out)
{
    const Unit *unit = links->unit;
    if (unit->ran_away) {
        pack_link(out, (Link){ANY_SYMBOL, false, EVERYWHERE});
        pack_link(out, (Link){ANY_SYMBOL, true, bounds_in_plan(links->place)});
        return;
    }
    Link fields = {ROW_FIELDS, true, links_bounds(links, true)};
    for (int i = 0; i < unit->count; i++)
        fields.hash += mix_bytes(unit->rows[i].seed, unit->rows[i].packed.data, unit->rows[i].packed.size);
    pack_link(out, fields);
    each_item (link, links->all)
        pack_link(out, *link);
}

LinkList links_unpack(const char *data, size_t size)
{
    LinkList links = {0};
    for (Reader in = {data, data + size, "a feature's links"}; in.at < in.end;) {
        uint64 kind = reader_varint(&in);
        Link link = {(int)(kind >> 1 & 0xfffffff) + ANY_SYMBOL, kind & 1};
        link.box.low.x = (double)reader_varint(&in) - MAX_COORDINATE;
        link.box.low.y = (double)reader_varint(&in) - MAX_COORDINATE;
        link.box.high.x = link.box.low.x + (double)reader_varint(&in);
        link.box.high.y = link.box.low.y + (double)reader_varint(&in);
        if (link.published)
            reader_copy(&in, &link.hash, sizeof link.hash);
        seq_push(links, link);
    }
    return links;
}
