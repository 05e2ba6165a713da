#include "server/context/others.h"

#include "server/context/nearby.h"

typedef struct Relay {
    const Call *call;
    OtherVisit visit;
    void *data;
} Relay;

static bool pass_on(const Neighbour *neighbour, void *data)
{
    const Relay *relay = data;
    Other other = {&neighbour->face, neighbour->shape, neighbour_is_own(relay->call, neighbour), neighbour};
    return relay->visit(&other, relay->data);
}

static bool search(const Others *others, Bounds bounds, OtherVisit visit, void *data)
{
    return neighbours_search(others->finder, others->symbol, bounds, pass_on,
                             &(Relay){others->finder, visit, data});
}

static Mesh gather(const Others *others, Bounds bounds)
{
    Nearby nearby = nearby_faces(others->finder, others->symbol, bounds);
    return nearby_mesh(&nearby);
}

static bool is_kin(const Face *face, const Other *other)
{
    const Neighbour *neighbour = other->handle;
    const Row *row = row_of(face);
    return row && row->packed.size == neighbour->row.size &&
           memcmp(row->packed.data, neighbour->row.data, row->packed.size) == 0;
}

Others others_of(Call *call, const char *symbol)
{
    return (Others){search, gather, is_kin, symbol, call};
}
