/*
 * A patch is grown from each small flat window that no earlier patch explains. Patches may overlap, so none
 * can rob a better one of its samples. Then those are chosen that add most to the cover.
 */
#include "analysis/roofs/planes.h"

#include <stdlib.h>

#define LEAST_AREA 2.0 /* square metres */
#define SURE_AREA 12.0 /* so much in one plane is no tree, */
#define SURE_CELLS 7   /* if it has so many cells */
#define STEEPEST 2.75  /* the tangent of 70 degrees */
#define HARMLESS 0.015 /* metres that straightening may add to a plane's error */
#define STEEPEST_THIN 1.5
enum { MOST_PLANES = 400, MOST_THIN = 30 };

typedef struct Patch {
    RoofPlane plane;
    const int *samples;
    int count, gain;
} Patch;
typedef SEQ(Patch) Patches;

typedef struct Seed {
    double error;
    int corner;
    RoofPlane plane;
} Seed;

typedef struct Search {
    Samples *samples;
    int side, least; /* of a window; samples in a patch */
    int *queue, *visits, visit;
    Patches patches;
    int *patch_of; /* the largest that holds each sample, from 1 */
} Search;

/* A cell holds the highest return anywhere in it, so on a slope it strays more. */
static double tolerance(const Samples *samples, const RoofPlane *plane)
{
    return 0.13 + 0.2 * lesser(samples->spacing, 1) * vec2_length(plane->slope);
}

static double distance_to(const RoofPlane *plane, const Sample *sample)
{
    return fabs(sample->z - plane_height(plane, sample->at));
}

static int in_window(const Search *search, int corner, int number)
{
    return corner + number / search->side * search->samples->width + number % search->side;
}

static int by_error(const void *left, const void *right)
{
    const Seed *a = left, *b = right;
    return a->error != b->error ? (a->error > b->error) - (a->error < b->error) : a->corner - b->corner;
}

/* Returns how many samples it put in the queue. */
static int grow(Search *search, int corner, RoofPlane *plane)
{
    const Sample *all = search->samples->items;
    Moments sums = {0};
    int end = 0, refit = 2 * search->side * search->side;
    search->visit++;
    for (; end < search->side * search->side; end++)
        search->visits[search->queue[end] = in_window(search, corner, end)] = search->visit;
    double most = tolerance(search->samples, plane);
    for (int next = 0; next < end; next++) {
        moments_add(&sums, all[search->queue[next]].at, all[search->queue[next]].z);
        if (next == refit)
            *plane = moments_plane(&sums), refit += refit / 2;
        each_side (other, search->samples, search->queue[next])
            if (search->visits[other] != search->visit && all[other].weight &&
                distance_to(plane, &all[other]) < most)
                search->visits[search->queue[end++] = other] = search->visit;
    }
    *plane = moments_plane(&sums);
    return end;
}

static bool is_explained(const Search *search, int corner)
{
    int cells = search->side * search->side, patch = search->patch_of[in_window(search, corner, cells / 2)],
        held = 0;
    const RoofPlane *plane = patch ? &search->patches.items[patch - 1].plane : NULL;
    for (int i = 0; plane && i < cells; i++)
        held += distance_to(plane, &search->samples->items[in_window(search, corner, i)]) <
                tolerance(search->samples, plane);
    return held * 4 > cells * 3;
}

static void grow_patches(Search *search)
{
    const Samples *samples = search->samples;
    SEQ(Seed) seeds = {0};
    int cells = search->side * search->side;
    for (int corner = 0; corner < samples->count; corner++) {
        Moments sums = {0};
        for (int i = 0; i < cells && samples->items[in_window(search, corner, i)].weight; i++)
            moments_add(&sums, samples->items[in_window(search, corner, i)].at,
                        samples->items[in_window(search, corner, i)].z);
        if (sums.count < cells)
            continue;
        RoofPlane plane = moments_plane(&sums);
        double error = moments_error(&sums, &plane);
        if (error < tolerance(samples, &plane) / 2 && vec2_length(plane.slope) < STEEPEST)
            seq_push(seeds, (Seed){error, corner, plane});
    }
    if (seeds.count)
        qsort(seeds.items, seeds.count, sizeof(Seed), by_error);
    each_item (seed, seeds) {
        if (is_explained(search, seed->corner))
            continue;
        poll_host();
        int count = grow(search, seed->corner, &seed->plane);
        if (count < search->least || vec2_length(seed->plane.slope) > STEEPEST)
            continue;
        seq_push(search->patches, (Patch){seed->plane, COPY(int, search->queue, count), count, count});
        for (int i = 0; i < count; i++) {
            int *largest = &search->patch_of[search->queue[i]];
            if (!*largest || search->patches.items[*largest - 1].count <= count)
                *largest = search->patches.count;
        }
    }
}

/* As grow(), but also corner to corner, and with the plane as it is. */
static int gather(Search *search, int first, const RoofPlane *plane)
{
    const Samples *samples = search->samples;
    int end = 1;
    search->visits[search->queue[0] = first] = ++search->visit;
    for (int next = 0; next < end && end < MOST_THIN; next++)
        for (int i = 0; i < 9; i++) {
            int other = search->queue[next] + (i / 3 - 1) * samples->width + i % 3 - 1;
            if (search->visits[other] != search->visit && samples->items[other].weight &&
                distance_to(plane, &samples->items[other]) < tolerance(samples, plane))
                search->visits[search->queue[end++] = other] = search->visit;
        }
    return end;
}

/* A house's slope may be too narrow for a window of cells. It then falls along one of the outline's
 * directions, so two cells fix it. */
static void add_thin_patches(Search *search)
{
    const Samples *samples = search->samples;
    /* Any two cells lie in some plane. If they are all there is, they must agree. */
    double steepest = samples->raised > 2 ? STEEPEST_THIN : 0.15;
    for (int i = 0; i < samples->count; i++) {
        const Sample *a = &samples->items[i];
        for (int k = 0; k < 9 && a->weight && !search->patch_of[i]; k++) {
            const Sample *b = a + (k / 3 - 1) * samples->width + k % 3 - 1;
            each_item (way, samples->ways) {
                double run = vec2_dot(*way, vec2_sub(b->at, a->at));
                if (!b->weight || fabs(run) < 0.6 * samples->spacing || fabs((b->z - a->z) / run) > steepest)
                    continue;
                RoofPlane plane = {vec2_scale(*way, (b->z - a->z) / run), a->z};
                plane.z -= vec2_dot(plane.slope, a->at);
                int count = gather(search, i, &plane);
                if (count >= search->least)
                    seq_push(search->patches, (Patch){plane, COPY(int, search->queue, count), count, count});
            }
        }
    }
}

/* A patch's gain only falls, so it is counted again only when it seems the best. */
static Patches choose_patches(const Search *search)
{
    Patches chosen = {0};
    Sample *all = search->samples->items;
    while (chosen.count < MOST_PLANES) {
        Patch *best = NULL;
        each_item (patch, search->patches)
            if (patch->gain >= search->least && (!best || patch->gain > best->gain))
                best = patch;
        if (!best)
            break;
        int gain = 0;
        for (int i = 0; i < best->count; i++)
            gain += all[best->samples[i]].plane == NO_PLANE;
        if (gain < best->gain) {
            best->gain = gain * 3 > best->count ? gain : 0;
            continue;
        }
        for (int i = 0; i < best->count; i++) {
            Sample *sample = &all[best->samples[i]];
            if (sample->plane == NO_PLANE ||
                distance_to(&best->plane, sample) < distance_to(&chosen.items[sample->plane].plane, sample))
                sample->plane = chosen.count;
        }
        seq_push(chosen, *best);
        best->gain = 0;
    }
    return chosen;
}

/* What reaches in from outside, above the nearest large plane, is a tree or a higher neighbour. */
static void drop_overhanging(const Search *search, const Patches *chosen)
{
    Samples *samples = search->samples;
    Sample *all = samples->items;
    double sure = lesser(greater(SURE_AREA / (samples->spacing * samples->spacing), SURE_CELLS),
                         samples->inside * 0.15);
    bool *roof = NEW_ARRAY(bool, samples->count);
    for (int i = 0; i < samples->count; i++)
        roof[i] = all[i].plane != NO_PLANE && chosen->items[all[i].plane].gain >= sure;
    const int *nearest = samples_nearest(samples, roof);
    int end = 0;
    for (int i = 0; nearest && i < samples->count; i++)
        if (all[i].weight && !roof[i] && all[i].z > all[nearest[i]].z + 1)
            each_side (other, samples, i)
                if (!all[other].inside && all[other].z > all[i].z - 1 && all[i].weight)
                    all[search->queue[end++] = i].weight = 0;
    for (int next = 0; next < end; next++) {
        all[search->queue[next]].plane = NO_PLANE;
        each_side (other, samples, search->queue[next])
            if (all[other].weight && !roof[other] && all[other].z > all[nearest[other]].z + 1)
                all[search->queue[end++] = other].weight = 0;
    }
}

/* Level, or sloping along one of the outline's directions, if that fits about as well. */
static RoofPlane straightened(const Samples *samples, const Moments *sums)
{
    RoofPlane best = moments_plane(sums), level = moments_plane_along(sums, (Vec2){0});
    double most = moments_error(sums, &best) + HARMLESS + samples->spacing / 4 / sums->count;
    if (moments_error(sums, &level) < most)
        return level;
    each_item (way, samples->ways) {
        RoofPlane plane = moments_plane_along(sums, *way);
        if (moments_error(sums, &plane) < most)
            best = plane, most = moments_error(sums, &plane);
    }
    return best;
}

static Moments joined(Moments a, const Moments *b)
{
    return (Moments){a.count + b->count, a.x + b->x,   a.y + b->y,   a.z + b->z,   a.xx + b->xx,
                     a.xy + b->xy,       a.yy + b->yy, a.xz + b->xz, a.yz + b->yz, a.zz + b->zz};
}

static double squares_left(const Moments *sums)
{
    RoofPlane plane = moments_plane(sums);
    return pow(moments_error(sums, &plane), 2) * sums->count;
}

/* A tree or a dormer may part one slope into several patches. */
static bool are_one_plane(const Moments *a, const Moments *b)
{
    Moments both = joined(*a, b);
    return squares_left(&both) - squares_left(a) - squares_left(b) < 0.08 * 0.08 * lesser(a->count, b->count);
}

RoofPlanes planes_find(Samples *samples)
{
    Search search = {samples, samples->spacing < 0.4 ? 3 : 2, .queue = NEW_ARRAY(int, samples->count),
                     .visits = NEW_ZEROED(int, samples->count), .patch_of = NEW_ZEROED(int, samples->count)};
    int fewest = samples->spacing < 0.9 ? 6 : samples->spacing < 1.5 ? 4 : 2;
    search.least = (int)greater(LEAST_AREA / (samples->spacing * samples->spacing), fewest);
    grow_patches(&search);
    if (search.least <= MOST_THIN)
        add_thin_patches(&search);
    Patches chosen = choose_patches(&search);
    drop_overhanging(&search, &chosen);

    Moments *sums = NEW_ZEROED(Moments, chosen.count);
    each_item (sample, *samples)
        if (sample->plane != NO_PLANE)
            moments_add(&sums[sample->plane], sample->at, sample->z);
    int *numbers = NEW_ARRAY(int, chosen.count), count = 0;
    for (int i = 0; i < chosen.count; i++) {
        numbers[i] = NO_PLANE;
        if (sums[i].count < greater(search.least * 0.75, 2))
            continue;
        for (numbers[i] = 0; numbers[i] < count && !are_one_plane(&sums[numbers[i]], &sums[i]);)
            numbers[i]++;
        sums[numbers[i]] = numbers[i] < count ? joined(sums[numbers[i]], &sums[i]) : sums[i];
        count += numbers[i] == count;
    }
    each_item (sample, *samples)
        sample->plane = sample->plane == NO_PLANE ? NO_PLANE : numbers[sample->plane];
    RoofPlanes planes = {0};
    for (int i = 0; i < count; i++)
        seq_push(planes, straightened(samples, &sums[i]));
    return planes;
}
