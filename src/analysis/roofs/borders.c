#include "analysis/roofs/borders.h"

#include <stdlib.h>

#define OVERRUN 1.0 /* metres by which a border goes on past what was seen of it */

/* Halfway between two neighbouring samples of different planes. */
typedef struct Meeting {
    int planes[2];
    Vec2 at;
    Vec2 step; /* from one sample to the other */
    double key;
} Meeting;

typedef struct Meetings {
    Meeting *items;
    int count;
} Meetings;

static int by_key(const void *left, const void *right)
{
    const Meeting *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static int by_length(const void *left, const void *right)
{
    const Border *a = left, *b = right;
    return (a->to - a->from < b->to - b->from) - (a->to - a->from > b->to - b->from);
}

/* Moves the meetings that lie near the border out of `left`, and gives it their extent. Returns how many. */
static int claim(Border *border, Meetings *left, double near)
{
    int count = left->count;
    border->from = INFINITY, border->to = -INFINITY;
    for (int i = left->count - 1; i >= 0; i--)
        if (fabs(border_aside(border, left->items[i].at)) <= near) {
            border->from = lesser(border->from, border_along(border, left->items[i].at) - OVERRUN - near);
            border->to = greater(border->to, border_along(border, left->items[i].at) + OVERRUN + near);
            Meeting claimed = left->items[i];
            left->items[i] = left->items[--left->count];
            left->items[left->count] = claimed;
        }
    return count - left->count;
}

/* The line of that direction that parts most samples. Returns how many, by how squarely it parts them. */
static double best_step(Border *border, Meetings left, double spacing)
{
    each_item (meeting, left)
        meeting->key = vec2_dot(border->across, meeting->at);
    qsort(left.items, left.count, sizeof(Meeting), by_key);
    double most = 0, score = 0, sum = 0;
    for (int first = 0, last = 0; last < left.count; last++) {
        double weight = fabs(vec2_dot(border->across, left.items[last].step)) / spacing;
        score += weight, sum += weight * left.items[last].key;
        for (; left.items[last].key - left.items[first].key > 1.1 * spacing; first++) {
            weight = fabs(vec2_dot(border->across, left.items[first].step)) / spacing;
            score -= weight, sum -= weight * left.items[first].key;
        }
        if (score > most + EPSILON)
            most = score, border->offset = sum / score;
    }
    return most;
}

/* At right angles to the way that the meetings spread. */
static Vec2 across_spread(Meetings left)
{
    Moments m = {0};
    each_item (meeting, left)
        moments_add(&m, meeting->at, 0);
    double angle =
        atan2(2 * (m.xy - m.x * m.y / m.count), m.xx - m.x * m.x / m.count - m.yy + m.y * m.y / m.count) / 2;
    return (Vec2){-sin(angle), cos(angle)};
}

/* A step that nearly continues another, or nearly meets a corner of the outline, does so exactly. */
static void add_step(Borders *borders, Border step, const Face *outline, double spacing)
{
    each_item (known, *borders)
        if (known->across.x == step.across.x && known->across.y == step.across.y &&
            fabs(known->offset - step.offset) < spacing / 2 && known->from < step.to &&
            step.from < known->to) {
            known->from = lesser(known->from, step.from), known->to = greater(known->to, step.to);
            return;
        }
    double shift = INFINITY;
    for (int i = 0; i < outline->count; i++) {
        Vec2 corner = {outline->points[i].x, outline->points[i].y};
        double along = border_along(&step, corner), aside = border_aside(&step, corner);
        if (along > step.from && along < step.to && fabs(aside) < lesser(fabs(shift), 0.6 * spacing))
            shift = aside;
    }
    step.offset += isfinite(shift) ? shift : 0;
    seq_push(*borders, step);
}

static void add_between(Borders *borders, Meetings left, const Samples *samples, const RoofPlanes *planes,
                        const Face *outline)
{
    const RoofPlane *a = &planes->items[left.items->planes[0]], *b = &planes->items[left.items->planes[1]];
    Vec2 fold = vec2_sub(a->slope, b->slope);
    double sharpness = vec2_length(fold), spacing = samples->spacing;
    if (sharpness > 0.05) {
        Border ridge = {vec2_scale(fold, 1 / sharpness), (b->z - a->z) / sharpness, 0, 0};
        if (claim(&ridge, &left, 0.75 * spacing + lesser(0.3 / sharpness, 1)))
            seq_push(*borders, ridge);
    }
    while (left.count) {
        poll_host();
        Border best = {across_spread(left), 0, 0, 0};
        double most = 0.6 * best_step(&best, left, spacing); /* the outline's own directions are likelier */
        each_item (way, samples->ways) {
            Border step = {*way, 0, 0, 0};
            double score = best_step(&step, left, spacing);
            if (score > most)
                most = score, best = step;
        }
        if (most * spacing < 0.9 || !claim(&best, &left, 0.8 * spacing))
            return;
        add_step(borders, best, outline, spacing);
    }
}

Borders borders_find(const Samples *samples, const int *nearest, const RoofPlanes *planes,
                     const Face *outline)
{
    SEQ(Meeting) all = {0};
    for (int i = 0; i < samples->count; i++)
        for (int k = 0; k < 2 && samples->items[i].inside; k++) {
            int other = i + (k ? samples->width : 1), a = samples->items[nearest[i]].plane,
                b = samples->items[nearest[other]].plane;
            Vec2 step = vec2_sub(samples->items[other].at, samples->items[i].at);
            if (a != b && samples->items[other].inside)
                seq_push(all, (Meeting){{a, b},
                                        vec2_add(samples->items[i].at, vec2_scale(step, 0.5)),
                                        step,
                                        lesser(a, b) * planes->count + greater(a, b)});
        }
    Borders borders = {0};
    if (all.count)
        qsort(all.items, all.count, sizeof(Meeting), by_key);
    for (int first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].key == all.items[first].key)
            end++;
        add_between(&borders, (Meetings){all.items + first, end - first}, samples, planes, outline);
    }
    if (borders.count)
        qsort(borders.items, borders.count, sizeof(Border), by_length);
    return borders;
}
