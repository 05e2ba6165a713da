#include "geometry/weld.h"

enum { FEW = 20 }; /* quicker to scan than to hash */

/* Points are hashed by cell. Cells are much wider than the tolerance, so a search seldom spans two. */
static int64_t cell(const Weld *weld, double coordinate)
{
    /* The odd offset keeps round coordinates off the borders, and the sum positive. */
    return (int64_t)((coordinate + 2 * MAX_COORDINATE) * weld->cells_per_metre + 0.4171);
}

static unsigned first_slot(int64_t x, int64_t y, int64_t z)
{
    uint64_t hash = x * 0x9e3779b97f4a7c15ULL + y * 0xc2b2ae3d27d4eb4fULL + z * 0x165667b19e3779f9ULL;
    return (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9ULL >> 32;
}

static void insert(Weld *weld, int number)
{
    Vec3 p = weld->points.items[number];
    unsigned slot = first_slot(cell(weld, p.x), cell(weld, p.y), cell(weld, p.z));
    while (weld->slots[slot & (weld->capacity - 1)])
        slot++;
    weld->slots[slot & (weld->capacity - 1)] = number + 1;
}

static void make_slots(Weld *weld)
{
    enum { SPARE = 4 }; /* so that it seldom grows, and most searches end at their first slot */
    weld->capacity = 64;
    while (weld->capacity / SPARE <= weld->points.count || weld->capacity < weld->points.capacity)
        weld->capacity *= 2;
    weld->slots = NEW_ZEROED(int, weld->capacity);
    for (int i = 0; i < weld->points.count; i++)
        insert(weld, i);
}

Weld weld_begin(int expected, double tolerance)
{
    Weld weld = {
        .points = {NEW_ARRAY(Vec3, expected), 0, expected}, .tolerance = tolerance, .cells_per_metre = 1024};
    while (weld.cells_per_metre * tolerance > 1.0 / 16)
        weld.cells_per_metre /= 2;
    if (expected > 2 * FEW)
        make_slots(&weld);
    return weld;
}

static bool is_at(const Weld *weld, int number, Vec3 p)
{
    const Vec3 *q = &weld->points.items[number];
    return (fabs(p.x - q->x) <= weld->tolerance) & (fabs(p.y - q->y) <= weld->tolerance) &
           (fabs(p.z - q->z) <= weld->tolerance);
}

/* The slot in a cell's run that holds such a point, or else the empty one that ends it. */
static int *probe(const Weld *weld, int64_t x, int64_t y, int64_t z, Vec3 p)
{
    for (unsigned slot = first_slot(x, y, z);; slot++) {
        int *held = &weld->slots[slot & (weld->capacity - 1)];
        if (!*held || is_at(weld, *held - 1, p))
            return held;
    }
}

/* The slot that holds the first such point, or else the one for it. */
static int *slot_of(const Weld *weld, Vec3 p)
{
    double t = weld->tolerance;
    int64_t low[] = {cell(weld, p.x - t), cell(weld, p.y - t), cell(weld, p.z - t)};
    if (t == 0)
        return probe(weld, low[0], low[1], low[2], p);
    int64_t high[] = {cell(weld, p.x + t), cell(weld, p.y + t), cell(weld, p.z + t)};
    if (((low[0] ^ high[0]) | (low[1] ^ high[1]) | (low[2] ^ high[2])) == 0)
        return probe(weld, low[0], low[1], low[2], p);
    int *first = probe(weld, cell(weld, p.x), cell(weld, p.y), cell(weld, p.z), p);
    for (int64_t x = low[0]; x <= high[0]; x++)
        for (int64_t y = low[1]; y <= high[1]; y++)
            for (int64_t z = low[2]; z <= high[2]; z++) {
                int *slot = probe(weld, x, y, z, p);
                first = *slot && (!*first || *slot < *first) ? slot : first;
            }
    return first;
}

int weld_add(Weld *weld, Vec3 point)
{
    if (!vec3_in_range(point))
        refuse(FAULT_VALUE, "a point lies more than %g m from the origin", MAX_COORDINATE);
    int *slot = weld->slots ? slot_of(weld, point) : NULL;
    if (slot && *slot)
        return *slot - 1;
    bool backward = weld->tolerance <= EPSILON; /* a recent point is likeliest, and no other is that near */
    for (int i = 0, count = slot ? 0 : weld->points.count; i < count; i++)
        if (is_at(weld, backward ? count - 1 - i : i, point))
            return backward ? count - 1 - i : i;

    int number = weld->points.count;
    seq_push(weld->points, point);
    if (number >= FEW && number >= weld->capacity / 2)
        make_slots(weld);
    else if (slot)
        *slot = number + 1;
    return number;
}
