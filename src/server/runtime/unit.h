/* What is derived at a time: one source row, or all the rows of a layer that keeps them in one shape. */
#pragma once

#include "server/runtime/run.h"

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
    struct Links *links; /* while it is stored, if the rules use context */
} Unit;

/* Adds a problem; with `once`, unless the row has that one already. */
void unit_note(Unit *unit, Problem problem, bool once);
