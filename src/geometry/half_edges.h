/*
 * A triangulation that can be changed in place. Half-edges 2k and 2k + 1 are the two ways along an edge, and
 * each has its triangle on its left. Vertices are numbers, whose places only the caller knows.
 */
#pragma once

#include "base/arena.h"

typedef struct Half {
    int from, next;
    int mark; /* for the caller; 0 at first */
} Half;

typedef SEQ(Half) Halves;

static inline int half_next(const Halves *halves, int half)
{
    return halves->items[half].next;
}

static inline int half_from(const Halves *halves, int half)
{
    return halves->items[half].from;
}

/* The corner of its triangle that it does not touch. */
static inline int half_apex(const Halves *halves, int half)
{
    return half_from(halves, half_next(halves, half_next(halves, half)));
}

/* Returns the way from a to b. */
static inline int halves_add_edge(Halves *halves, int a, int b)
{
    seq_push(*halves, (Half){.from = a});
    seq_push(*halves, (Half){.from = b});
    return halves->count - 2;
}

static inline void halves_close_triangle(Halves *halves, int a, int b, int c)
{
    halves->items[a].next = b, halves->items[b].next = c, halves->items[c].next = a;
}

/* Makes a triangle of each half-edge of `rim` and the spokes to its ends, of which there are `count` + 1. */
static inline void halves_close_fan(Halves *halves, const int *spokes, const int *rim, int count)
{
    for (int i = 0; i < count; i++)
        halves_close_triangle(halves, spokes[i], rim[i], spokes[i + 1] ^ 1);
}

/* Turns an edge into the other diagonal of its two triangles. */
static inline void halves_flip(Halves *halves, int half)
{
    int twin = half ^ 1, after = half_next(halves, half), after_twin = half_next(halves, twin);
    int before = half_next(halves, after), before_twin = half_next(halves, after_twin);
    halves->items[half].from = half_from(halves, before_twin);
    halves->items[twin].from = half_from(halves, before);
    halves_close_triangle(halves, half, before, after_twin);
    halves_close_triangle(halves, twin, before_twin, after);
}
