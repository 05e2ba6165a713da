#include "kernel/weld.h"

/* Points are hashed by cell. Cells are much wider than the tolerance, so a search seldom spans two. */
#define CELLS_PER_METRE 1024.0

static int64_t cell(double coordinate)
{
    /* The odd offset keeps round coordinates off the borders, and the sum positive. */
    return (int64_t)((coordinate + 2 * MAX_COORDINATE) * CELLS_PER_METRE + 0.4171);
}

static unsigned first_slot(int64_t x, int64_t y, int64_t z)
{
    uint64_t hash = x * 0x9e3779b97f4a7c15ULL + y * 0xc2b2ae3d27d4eb4fULL + z * 0x165667b19e3779f9ULL;
    return (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9ULL >> 32;
}

static void insert(Weld *weld, int number)
{
    Vec3 p = weld->points.items[number];
    unsigned slot = first_slot(cell(p.x), cell(p.y), cell(p.z));
    while (weld->slots[slot & (weld->capacity - 1)])
        slot++;
    weld->slots[slot & (weld->capacity - 1)] = number + 1;
}

Weld weld_begin(int expected, double tolerance)
{
    Weld weld = {.points = {NEW_ARRAY(Vec3, expected), 0, expected}, .capacity = 16, .tolerance = tolerance};
    while (weld.capacity / 2 <= expected)
        weld.capacity *= 2;
    weld.slots = NEW_ZEROED(int, weld.capacity);
    return weld;
}

static int find(const Weld *weld, unsigned slot, Vec3 p)
{
    for (int number; (number = weld->slots[slot & (weld->capacity - 1)]); slot++) {
        Vec3 q = weld->points.items[number - 1];
        if (fabs(p.x - q.x) <= weld->tolerance && fabs(p.y - q.y) <= weld->tolerance &&
            fabs(p.z - q.z) <= weld->tolerance)
            return number - 1;
    }
    return -1;
}

int weld_add(Weld *weld, Vec3 point)
{
    if (!vec3_in_range(point))
        refuse(FAULT_VALUE, "a point lies more than %g m from the origin", MAX_COORDINATE);
    double t = weld->tolerance;
    for (int64_t x = cell(point.x - t), last_x = cell(point.x + t); x <= last_x; x++)
        for (int64_t y = cell(point.y - t), last_y = cell(point.y + t); y <= last_y; y++)
            for (int64_t z = cell(point.z - t), last_z = cell(point.z + t); z <= last_z; z++) {
                int number = find(weld, first_slot(x, y, z), point);
                if (number >= 0)
                    return number;
            }

    if (weld->points.count >= weld->capacity / 2) {
        weld->slots = NEW_ZEROED(int, (size_t)weld->capacity * 2);
        weld->capacity *= 2;
        for (int i = 0; i < weld->points.count; i++)
            insert(weld, i);
    }
    seq_push(weld->points, point);
    insert(weld, weld->points.count - 1);
    return weld->points.count - 1;
}
