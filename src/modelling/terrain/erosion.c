#include "modelling/terrain/terrain.h"

#include "base/hash.h"

/* Heights as doubles, so that many small moves lose nothing, inside a rim of cells without data. */
typedef struct Field {
    double *heights;
    int stride, cells;
} Field;

static int field_cell(const Field *field, int x, int y)
{
    return (y + 1) * field->stride + x + 1;
}

static Field field_of(const Raster *terrain)
{
    Field field = {.stride = terrain->width + 2, .cells = (terrain->width + 2) * (terrain->height + 2)};
    field.heights = NEW_ARRAY(double, field.cells);
    for (int i = 0; i < field.cells; i++)
        field.heights[i] = NAN;
    for (int y = 0, i = 0; y < terrain->height; y++)
        for (int x = 0; x < terrain->width; x++)
            field.heights[field_cell(&field, x, y)] = terrain->values[i++];
    return field;
}

static void field_store(const Field *field, Raster *terrain)
{
    for (int y = 0, i = 0; y < terrain->height; y++)
        for (int x = 0; x < terrain->width; x++)
            terrain->values[i++] = (float)field->heights[field_cell(field, x, y)];
}

/* How many neighbours a peak has; 0 for any other cell. */
static int peak_neighbours(const Field *field, int cell)
{
    const double *at = field->heights + cell;
    if (isnan(*at))
        return 0;
    double around[] = {at[-1], at[1], at[-field->stride], at[field->stride]};
    int count = 0;
    for (int i = 0; i < 4; i++) {
        if (around[i] >= *at)
            return 0;
        count += !isnan(around[i]);
    }
    return count;
}

typedef struct Peak {
    int cell, neighbours;
} Peak;

void terrain_erode_peaks(Raster *terrain, int iterations, double rate)
{
    if (iterations < 0 || iterations > MAX_TERRAIN_PASSES)
        refuse(FAULT_LIMIT, "iterations must be from 0 to %d, not %d", MAX_TERRAIN_PASSES, iterations);
    if (!(rate >= 0 && rate <= 0.5))
        refuse(FAULT_VALUE, "rate must be between 0 and 0.5, not %g", rate);
    Field field = field_of(terrain);
    const int steps[] = {-1, 1, -field.stride, field.stride};
    double lowest = INFINITY;
    SEQ(Peak) peaks = {0};
    SEQ(int) suspects = {0}; /* only a cell that changed can become a peak */
    for (int i = 0; i < field.cells; i++)
        if (!isnan(field.heights[i])) {
            lowest = lesser(lowest, field.heights[i]);
            if (peak_neighbours(&field, i))
                seq_push(suspects, i);
        }
    int *seen = NEW_ZEROED(int, field.cells);
    for (int pass = 1; pass <= iterations; pass++) {
        poll_host();
        peaks.count = 0;
        each_item (cell, suspects) {
            int neighbours = seen[*cell] == pass ? 0 : peak_neighbours(&field, *cell);
            seen[*cell] = pass;
            if (neighbours)
                seq_push(peaks, (Peak){*cell, neighbours});
        }
        suspects.count = 0;
        each_item (peak, peaks) { /* no two are neighbours, so none alters another */
            double shed = (field.heights[peak->cell] - lowest) * rate;
            field.heights[peak->cell] -= shed;
            seq_push(suspects, peak->cell);
            for (int i = 0; i < 4; i++) {
                field.heights[peak->cell + steps[i]] += shed / peak->neighbours;
                seq_push(suspects, peak->cell + steps[i]);
            }
        }
    }
    field_store(&field, terrain);
}

/* Water can carry this much ground for each metre that it falls in a step. */
#define CAPACITY 1.5
#define CUTTING 0.05 /* the share of its spare capacity that it takes up in a step */
#define SETTLING 0.2 /* the share of its excess that it drops */
#define INERTIA 0.3
#define CREEP 0.1 /* the share of a bump that slumps in each shower */
enum { DROP_STEPS = 96, SHOWERS_PER_RAIN = 8, DROPS_AT_ONCE = 8 };

/* The four cells around a place, with each one's share of it. */
typedef struct Spot {
    double *cells[4];
    double shares[4], height;
    Vec2 slope;
} Spot;

/* False where there is no data. The first cell's centre is (0, 0). */
static inline bool spot_at(const Field *field, Vec2 at, Spot *spot)
{
    int column = (int)(at.x + 1), row = (int)(at.y + 1);
    double x = at.x + 1 - column, y = at.y + 1 - row;
    double *a = field->heights + (ptrdiff_t)row * field->stride + column, *c = a + field->stride;
    *spot = (Spot){
        .cells = {a, a + 1, c, c + 1},
        .shares = {(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y},
        .slope = {(a[1] - a[0]) * (1 - y) + (c[1] - c[0]) * y, (c[0] - a[0]) * (1 - x) + (c[1] - a[1]) * x}};
    for (int i = 0; i < 4; i++)
        spot->height += *spot->cells[i] * spot->shares[i];
    return !isnan(spot->height);
}

static inline void deposit(const Spot *spot, double amount)
{
    for (int i = 0; i < 4; i++)
        *spot->cells[i] += amount * spot->shares[i];
}

/* A drop, after Beyer (2015). It dries up on its way, so it ends with nothing left to carry. */
typedef struct Drop {
    Vec2 at, heading, ahead;
    double load;
} Drop;

static inline void aim(const Field *field, Drop *drop)
{
    Spot here;
    spot_at(field, drop->at, &here);
    /* The heading is scaled by the steepness, which saves a division. */
    double steepness = vec2_length(here.slope);
    Vec2 way = steepness > 0 ? vec2_sub(vec2_scale(drop->heading, INERTIA * steepness),
                                        vec2_scale(here.slope, 1 - INERTIA))
                             : drop->heading;
    double pace = vec2_length(way);
    drop->heading = pace > 0 ? vec2_scale(way, 1 / pace) : (Vec2){0, 0};
    drop->ahead = vec2_add(drop->at, vec2_scale(drop->heading, 0.99));
}

/* False once it has dried up or run out of ground. */
static inline bool flow(const Field *field, Drop *drop, int step)
{
    Spot here, next;
    spot_at(field, drop->at, &here);
    if (step > DROP_STEPS || !spot_at(field, drop->ahead, &next)) {
        deposit(&here, drop->load);
        return false;
    }
    double fall = here.height - next.height;
    double spare = fall * CAPACITY * lesser(2 - 2.0 / DROP_STEPS * step, 1) - drop->load;
    double dropped = fall < 0 ? lesser(drop->load, -fall) : -spare * (spare < 0 ? SETTLING : CUTTING);
    deposit(&here, dropped);
    drop->load -= dropped;
    drop->at = drop->ahead;
    return true;
}

/* Each step waits on the last one's roots and division, so several drops run side by side. */
static void run_drops(const Field *field, Drop *drops, int count)
{
    for (int step = 1; count > 0; step++) {
        for (int i = 0; i < count; i++)
            aim(field, &drops[i]);
        for (int i = count - 1; i >= 0; i--)
            if (!flow(field, &drops[i], step))
                drops[i] = drops[--count];
    }
}

/* Evens out what single drops leave behind, by exchanges between neighbours. */
static void creep(const Field *field)
{
    for (int i = 0; i < field->cells - field->stride; i++)
        for (int side = 0; side < 2; side++) {
            double *here = field->heights + i, *other = here + (side ? field->stride : 1);
            double moved = (*here - *other) * CREEP / 4;
            if (!isnan(moved))
                *here -= moved, *other += moved;
        }
}

void terrain_erode(Raster *terrain, double rain, uint64_t seed)
{
    if (!(rain >= 0 && rain <= MAX_RAIN))
        refuse(FAULT_LIMIT, "rain must be from 0 to %d, not %g", MAX_RAIN, rain);
    Field field = field_of(terrain);
    int showers = (int)ceil(rain * SHOWERS_PER_RAIN);
    uint64_t chance = mix(seed, 0);
    for (int shower = 0; shower < showers; shower++) {
        for (int left = (int)((double)raster_cells(terrain) * rain / showers); left > 0;) {
            poll_host();
            Drop drops[DROPS_AT_ONCE];
            int count = 0;
            for (Spot spot; left > 0 && count < DROPS_AT_ONCE; left--) {
                double x = next_chance(&chance) * (terrain->width - 1);
                drops[count] = (Drop){.at = {x, next_chance(&chance) * (terrain->height - 1)}};
                count += spot_at(&field, drops[count].at, &spot);
            }
            run_drops(&field, drops, count);
        }
        creep(&field);
    }
    field_store(&field, terrain);
}
