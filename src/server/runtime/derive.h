/*
 * Derivation, depth first, a unit at a time. A unit is one source row, or all the rows of a layer that keeps
 * them in one shape.
 */
#pragma once

#include "server/runtime/call.h"

/* For each source row; docs/limits.md gives the reasons. */
enum { MAX_SHAPES = 1000000, MAX_DEPTH = 250000, MAX_POINTS = 9999999, MAX_MEGABYTES = 512 };

typedef struct Problem {
    const Row *row; /* NULL for a shape that spans rows */
    const char *kind, *rule;
    int line;
    const char *message;
} Problem;

typedef struct Unit {
    const Layer *layer;
    Row *rows;
    int count;
    Arena *arena; /* the rows', which also takes their reports and problems */
    SEQ(Problem) problems;
    Dictionary noted;
    int iterations;
    int polygons, vertices; /* stored, in tables or behind views */
    bool ran_away;
} Unit;

/* Where a unit's shapes go. What its functions allocate in the current arena is soon gone. */
typedef struct Sink {
    /* Each leaf; under `trace` each other shape too, before its successors. */
    void (*shape)(struct Sink *sink, Shape *shape, bool leaf);
    /* Forgets the unit's shapes so far. Never called once `settled`. */
    void (*restart)(struct Sink *sink);
    bool keeps_shapes; /* they must stay in memory until the unit ends */
    bool settled;      /* the unit is known to be within the limits */
} Sink;

/* Unpacks and loads `count` rows, numbered from `first`, in the current arena. */
Unit unit_load(Run *run, const Layer *layer, Reader *rows, int count, int64 first);

/* Adds a problem; with `once`, unless the row has that one already. */
void unit_note(Unit *unit, Problem problem, bool once);

/* Applies the rules. Afterwards, roll back `run->scratch`. */
void derive_unit(Run *run, Unit *unit, Sink *sink);
