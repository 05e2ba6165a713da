#include "modelling/terrain/terrain.h"

#include <strings.h>

#include "modelling/textures/noise.h"

enum { MAX_LEVELS = 30 };

/* A block of an endless lattice. Rows run southward, as a raster's do. */
typedef struct Window {
    int64_t column, row;
    int width, height;
} Window;

ReliefMethod relief_method(const char *name)
{
    static const char *const names[] = {"simplex", "perlin", "diamond-square"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return i;
    refuse(FAULT_VALUE, "method must be 'simplex', 'perlin' or 'diamond-square', not '%s'", name);
}

static void check(const Relief *relief)
{
    if (!(relief->cell >= 0.001 && relief->cell <= MAX_COORDINATE))
        refuse(FAULT_VALUE, "the cell size must be at least a millimetre, not %g", relief->cell);
    if (!(relief->size > 0 && relief->size <= MAX_COORDINATE))
        refuse(FAULT_VALUE, "size must be positive, not %g", relief->size);
    if (!(relief->roughness >= 0 && relief->roughness <= 1))
        refuse(FAULT_VALUE, "roughness must be between 0 and 1, not %g", relief->roughness);
    if (!(relief->relief >= 0 && fabs(relief->base) + relief->relief <= MAX_COORDINATE))
        refuse(FAULT_VALUE, "relief must not be negative, nor heights beyond %g", MAX_COORDINATE);
    if (relief->control_count > MAX_CONTROL_POINTS)
        refuse(FAULT_LIMIT, "%d control points pass the limit of %d", relief->control_count,
               MAX_CONTROL_POINTS);
}

/* How often the widest hills are halved to reach a cell. */
static int halvings(const Relief *relief)
{
    int count = 0;
    while (count < MAX_LEVELS && ldexp(relief->cell * M_SQRT2, count) < relief->size)
        count++;
    return count;
}

static inline float displacement(uint64_t seed, int64_t column, int64_t row)
{
    return (float)(int32_t)lattice_hash(seed, column, row) * 0x1p-31F;
}

/*
 * Diamond-square (Fournier, Fussell and Carpenter, 1982) without borders: each level is made from a slightly
 * wider window of the one above, and displacements are hashed from their places.
 */
static float *diamond_square(const Relief *relief, Window fine, int level, float strength)
{
    uint64_t seed = mix(relief->seed, level);
    float *values = NEW_ARRAY(float, (size_t)fine.width *fine.height), *next = values;
    if (level == 0) {
        for (int y = 0; y < fine.height; y++)
            for (int x = 0; x < fine.width; x++)
                *next++ = strength * displacement(seed, fine.column + x, fine.row + y);
        return values;
    }
    float own = strength;
    for (int i = 0; i < level; i++)
        own *= (float)relief->roughness;
    ArenaMark mark = arena_mark(current_arena);
    Window coarse = {(fine.column >> 1) - 1, (fine.row >> 1) - 1, fine.width / 2 + 4, fine.height / 2 + 4};
    const float *corners = diamond_square(relief, coarse, level - 1, strength);
    ptrdiff_t down = coarse.width;
    float *centres = NEW_ARRAY(float, down *coarse.height);
    for (int y = 0; y < coarse.height - 1; y++)
        for (int x = 0; x < coarse.width - 1; x++) {
            const float *at = corners + y * down + x;
            centres[y * down + x] =
                (at[0] + at[1] + at[down] + at[down + 1]) / 4 +
                own * displacement(seed, (coarse.column + x) * 2 + 1, (coarse.row + y) * 2 + 1);
        }
    for (int64_t row = fine.row; row < fine.row + fine.height; row++) {
        poll_host();
        for (int64_t column = fine.column; column < fine.column + fine.width; column++) {
            ptrdiff_t i = ((row >> 1) - coarse.row) * down + (column >> 1) - coarse.column;
            ptrdiff_t along = row & 1 ? down : 1, beside = row & 1 ? 1 : down;
            if ((row ^ column) & 1)
                *next++ = (corners[i] + corners[i + along] + centres[i] + centres[i - beside]) / 4 +
                          own * displacement(seed, column, row);
            else
                *next++ = row & 1 ? centres[i] : corners[i];
        }
    }
    arena_release(current_arena, mark);
    return values;
}

/* Values between -1 and 1, but for a rare peak of diamond-square. */
static float *bare_values(const Relief *relief, Window window)
{
    int levels = halvings(relief);
    if (relief->method == RELIEF_DIAMOND_SQUARE) {
        double total = 1, strength = 1;
        for (int i = 0; i < levels; i++)
            total += strength *= relief->roughness;
        return diamond_square(relief, window, levels, (float)(1 / total));
    }
    Fractal fractal = {relief->seed, levels ? levels : 1, relief->roughness};
    NoiseKind kind = relief->method == RELIEF_PERLIN ? NOISE_PERLIN : NOISE_SIMPLEX;
    double step = relief->cell / greater(relief->size, relief->cell);
    float *values = NEW_ARRAY(float, (size_t)window.width *window.height), *next = values;
    Vec2 *centres = NEW_ARRAY(Vec2, window.width);
    double *line = NEW_ARRAY(double, window.width);
    for (int64_t row = window.row; row < window.row + window.height; row++) {
        poll_host();
        for (int x = 0; x < window.width; x++)
            centres[x] = (Vec2){((double)(window.column + x) + 0.5) * step, -((double)row + 0.5) * step};
        noise_along(&fractal, kind, centres, window.width, line);
        for (int x = 0; x < window.width; x++)
            *next++ = (float)line[x];
    }
    return values;
}

static float *heights(const Relief *relief, Window window)
{
    float *values = bare_values(relief, window);
    float half = (float)(relief->relief / 2), middle = (float)relief->base + half;
    for (size_t i = 0; i < (size_t)window.width * window.height; i++)
        values[i] = middle + half * (float)clamped(values[i], -1, 1);
    return values;
}

/* Spreads what each control point's cell lacks over the hills around it (Shepard, 1968). */
static void meet_controls(const Relief *relief, Window window, float *values)
{
    double reach = greater(relief->size / relief->cell, 2);
    Vec3 *lacks = NEW_ARRAY(Vec3, relief->control_count);
    for (int i = 0; i < relief->control_count; i++) {
        Vec3 point = relief->controls[i];
        if (!vec3_in_range(point))
            refuse(FAULT_VALUE, "a control point is out of range");
        double column = floor(point.x / relief->cell), row = floor(-point.y / relief->cell);
        lacks[i] = (Vec3){column - (double)window.column, row - (double)window.row,
                          point.z - *heights(relief, (Window){(int64_t)column, (int64_t)row, 1, 1})};
    }
    Vec2 *sums = NEW_ARRAY(Vec2, window.width); /* weighted lacks, and weights */
    for (int y = 0; y < window.height; y++, values += window.width) {
        poll_host();
        memset(sums, 0, window.width * sizeof *sums);
        for (const Vec3 *lack = lacks; lack < lacks + relief->control_count; lack++) {
            if (fabs(y - lack->y) >= reach)
                continue;
            int end = (int)clamped(lack->x + reach + 1, 0, window.width);
            for (int x = (int)clamped(lack->x - reach, 0, window.width); x < end; x++) {
                double distance = vec2_length((Vec2){x - lack->x, y - lack->y});
                double nearness = distance > 0 ? greater(reach - distance, 0) / distance : reach * 1e6;
                sums[x] = vec2_add(sums[x], vec2_scale((Vec2){lack->z, 1}, nearness * nearness));
            }
        }
        for (int x = 0; x < window.width; x++)
            values[x] += (float)(sums[x].x / (sums[x].y + 4));
    }
}

Raster relief_raster(const Relief *relief, Bounds extent)
{
    check(relief);
    if (!vec3_in_range(extent.low) || !vec3_in_range(extent.high))
        refuse(FAULT_VALUE, "the extent is empty or out of range");
    double cell = relief->cell, slack = 1e-6; /* 0.3 / 0.1 must not cost a cell */
    double left = floor(extent.low.x / cell + slack), top = floor(-extent.high.y / cell + slack);
    double width = greater(ceil(extent.high.x / cell - slack) - left, 1);
    double height = greater(ceil(-extent.low.y / cell - slack) - top, 1);
    raster_check_size(width, height);
    Window window = {(int64_t)left, (int64_t)top, (int)width, (int)height};
    float *values = heights(relief, window);
    if (relief->control_count)
        meet_controls(relief, window, values);
    return (Raster){.width = window.width,
                    .height = window.height,
                    .origin = {left * cell, 0 - top * cell},
                    .across = {cell, 0},
                    .down = {0, -cell},
                    .values = values};
}

void relief_add(Raster *sketch, Relief relief)
{
    relief.cell = lesser(vec2_length(sketch->across), vec2_length(sketch->down));
    relief.base = -relief.relief / 2;
    Bounds extent = NO_BOUNDS;
    for (int i = 0; i < 4; i++) {
        Vec2 corner = raster_to_world(sketch, (Vec2){i & 1 ? sketch->width : 0, i & 2 ? sketch->height : 0});
        extent = bounds_with(extent, (Vec3){corner.x, corner.y, 0});
    }
    Raster hills = relief_raster(&relief, extent);
    float *next = sketch->values;
    for (int y = 0; y < sketch->height; y++) {
        poll_host();
        for (int x = 0; x < sketch->width; x++) {
            /* Centres that fall on the lattice's lines must all go the same way. */
            Vec2 at = raster_to_cell(&hills, raster_to_world(sketch, (Vec2){x + 0.501, y + 0.501}));
            size_t row = (size_t)clamped(at.y, 0, hills.height - 1);
            *next++ += hills.values[row * hills.width + (size_t)clamped(at.x, 0, hills.width - 1)];
        }
    }
}
