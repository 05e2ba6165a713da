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
    weld->capacity = 64;
    while (weld->capacity / 2 <= weld->points.count || weld->capacity < weld->points.capacity)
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

static int find(const Weld *weld, Vec3 p)
{
    if (!weld->slots) {
        int number = weld->points.count - 1;
        while (number >= 0 && !is_at(weld, number, p))
            number--;
        return number;
    }
    double t = weld->tolerance;
    for (int64_t x = cell(weld, p.x - t), last_x = cell(weld, p.x + t); x <= last_x; x++)
        for (int64_t y = cell(weld, p.y - t), last_y = cell(weld, p.y + t); y <= last_y; y++)
            for (int64_t z = cell(weld, p.z - t), last_z = cell(weld, p.z + t); z <= last_z; z++)
                for (unsigned slot = first_slot(x, y, z), held;
                     (held = weld->slots[slot & (weld->capacity - 1)]); slot++)
                    if (is_at(weld, (int)held - 1, p))
                        return (int)held - 1;
    return -1;
}

int weld_add(Weld *weld, Vec3 point)
{
    enum { POLL_EVERY = 4096 };
    if (!vec3_in_range(point))
        refuse(FAULT_VALUE, "a point lies more than %g m from the origin", MAX_COORDINATE);
    int number = find(weld, point);
    if (number >= 0)
        return number;

    number = weld->points.count;
    seq_push(weld->points, point);
    if (number >= FEW && number >= weld->capacity / 2)
        make_slots(weld);
    else if (weld->slots)
        insert(weld, number);
    return number;
}
