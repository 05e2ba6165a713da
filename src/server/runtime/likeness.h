/*
 * Like shapes in a row, such as the tiles of a facade, are derived once if their rule is portable. What the
 * first one becomes is noted, and the others get copies of it, moved to their places.
 */
#pragma once

#include "server/runtime/call.h"

typedef struct Kept {
    const Shape *shape;
    bool leaf;
} Kept;

typedef struct Applied {
    int rule, successors;
} Applied;

/* One shape's derivation. It lives in the walk's arena, which is not rolled back while it is being noted. */
typedef struct Precedent {
    const Shape *shape; /* NULL if there is none */
    const void *frame;  /* of the walk, which has the shape and its siblings */
    ArenaMark mark;     /* from before it was derived */
    bool noting;
    SEQ(Kept) kept; /* what the sink was given, each before its descendants */
    SEQ(Applied) applied;
    int faces;
} Precedent;

/* Whether two siblings differ only in where they stand. */
bool shapes_are_alike(const Shape *a, const Shape *b);

/* What `sibling` would keep, for each that the precedent did. */
Shape **precedent_follow(const Precedent *precedent, Shape *sibling);
