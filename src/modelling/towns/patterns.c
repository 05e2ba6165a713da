/* Patterns are drawn in units of the spacing, about (0, 0). Lines that join share a point exactly. */
#include "modelling/towns/patterns.h"

#include "modelling/textures/noise.h"

enum { STEPS = 3 }; /* points on a bending street, for each unit */

typedef struct Drawing {
    const Town *town;
    Vec3 centre;
    Streets streets;
} Drawing;

static void add_street(Drawing *drawing, Vec3 *points, int count, StreetClass rank)
{
    for (int i = 0; i < count; i++)
        points[i] =
            vec3_step(drawing->centre, vec3_rotate(points[i], UP, -to_radians(drawing->town->bearing)),
                      drawing->town->spacing);
    seq_push(drawing->streets, (Street){{points, count}, rank});
}

static double chance_at(const Drawing *drawing, int a, int b)
{
    return unit_chance(lattice_hash(drawing->town->seed, a, b));
}

static StreetClass rank_of(int number, int every)
{
    return number == 0 ? STREET_PRIMARY : number % every == 0 ? STREET_SECONDARY : STREET_RESIDENTIAL;
}

static void draw_grid(Drawing *drawing, double radius)
{
    for (int axis = 0; axis < 2; axis++) {
        double step = axis ? 0.8 : 1.2;
        for (int last = (int)(radius / step) + 1, i = -last; i <= last; i++) {
            double at = (i + (i ? 0.2 * chance_at(drawing, axis, i) - 0.1 : 0)) * step;
            Vec3 *ends = NEW_ARRAY(Vec3, 2);
            for (int end = 0; end < 2; end++)
                ends[end] =
                    axis ? (Vec3){end ? radius : -radius, at, 0} : (Vec3){at, end ? radius : -radius, 0};
            add_street(drawing, ends, 2, rank_of(i, axis ? 4 : 3));
        }
    }
}

static Vec3 polar(double radius, double turns)
{
    return (Vec3){radius * sin(2 * M_PI * turns), radius * cos(2 * M_PI * turns), 0};
}

/* Spokes double wherever they have spread too far apart. Each ring has a point at every spoke. */
static void draw_radial(Drawing *drawing, double radius)
{
    int first = 5 + (int)(4 * chance_at(drawing, 0, 0)), spokes = first;
    double inner = 0.5;
    for (int ring = 0; inner < radius + 1; ring++) {
        double outer = inner + 0.75 + 0.2 * chance_at(drawing, 1, ring);
        spokes *= 2 * M_PI * inner / spokes > 1.4 ? 2 : 1;
        int count = spokes * 4;
        Vec3 *circle = NEW_ARRAY(Vec3, count + 1);
        for (int i = 0; i <= count; i++)
            circle[i] = polar(inner, (double)(i % count) / count);
        add_street(drawing, circle, count + 1, rank_of(ring, 3));
        for (int i = 0; i < spokes; i++) {
            Vec3 ends[] = {polar(inner, (double)i / spokes), polar(outer, (double)i / spokes)};
            add_street(drawing, COPY(Vec3, ends, 2), 2, rank_of(i % (spokes / first), 4));
        }
        inner = outer;
    }
}

/* The bends are gentle enough that the plane never folds over. */
static Vec3 warped(const Drawing *drawing, const int at[2])
{
    Vec2 plain = {(double)at[0] / STEPS, (double)at[1] / STEPS};
    Fractal east = {drawing->town->seed, 3, 0.3}, north = {~drawing->town->seed, 3, 0.3};
    Vec2 place = vec2_scale(plain, 1 / 7.3);
    return (Vec3){plain.x + 1.5 * noise_fractal(&east, NOISE_PERLIN, place),
                  plain.y + 1.5 * noise_fractal(&north, NOISE_PERLIN, place), 0};
}

/* Halves a box of lattice points again and again, so that lanes end on older streets. */
static void draw_organic(Drawing *drawing, const int low[2], const int high[2], uint64_t chance)
{
    int sizes[] = {high[0] - low[0], high[1] - low[1]},
        axis = sizes[1] + next_chance(&chance) - 0.5 > sizes[0];
    if (sizes[axis] < 4 || sizes[0] * sizes[1] <= 9 + 6 * next_chance(&chance))
        return;
    int cut =
        low[axis] + (int)clamped(rint(sizes[axis] * (0.35 + 0.3 * next_chance(&chance))), 2, sizes[axis] - 2);
    int count = sizes[!axis] + 1, at[2];
    Vec3 *points = NEW_ARRAY(Vec3, count);
    for (int i = 0; i < count; i++) {
        at[axis] = cut, at[!axis] = low[!axis] + i;
        points[i] = warped(drawing, at);
    }
    add_street(drawing, points, count,
               count > 13 * STEPS  ? STREET_PRIMARY
               : count > 6 * STEPS ? STREET_SECONDARY
                                   : STREET_RESIDENTIAL);
    draw_organic(drawing, low, (int[]){axis ? high[0] : cut, axis ? cut : high[1]}, mix(chance, 0));
    draw_organic(drawing, (int[]){axis ? low[0] : cut, axis ? cut : low[1]}, high, mix(chance, 1));
}

Streets pattern_streets(const Town *town, Vec3 centre, double radius)
{
    Drawing drawing = {town, centre, {0}};
    radius /= town->spacing;
    if (4 * radius * radius > MAX_TOWN_BLOCKS)
        refuse(FAULT_LIMIT, "the square around the area would pass the limit of %d blocks; raise the spacing",
               MAX_TOWN_BLOCKS);
    int side = (int)((radius + 2) * STEPS);
    switch (town->pattern) {
    case PATTERN_GRID: draw_grid(&drawing, radius); break;
    case PATTERN_RADIAL: draw_radial(&drawing, radius); break;
    case PATTERN_ORGANIC:
        draw_organic(&drawing, (int[]){-side, -side}, (int[]){side, side}, mix(town->seed, 0));
    }
    return drawing.streets;
}
