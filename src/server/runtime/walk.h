/* What the walk over a unit (derive.c) shares with those within INLINE (inline.c). */
#pragma once

#include "server/runtime/likeness.h"
#include "server/runtime/unit.h"

typedef struct Frame {
    struct Frame *outer;
    Shape *next, *end;
    ArenaMark mark; /* from before these successors were made */
} Frame;

typedef struct Walk {
    Run *run;
    Unit *unit;
    struct Sink *sink;      /* NULL in a dry run */
    struct Sink *publisher; /* the sink, dry run or not, if it publishes */
    int64 shapes, points;
    int64 most_shapes, most_points;
    size_t most_bytes;
    bool too_large_to_hold;
    const Definition *culprit; /* the rule at which it ran away */
    const char *reason;
    struct Inlining *inlining; /* the innermost */
    int64 nanoseconds;         /* that rules have cost so far */
    Precedent precedent;
} Walk;

/* The shapes within INLINE are part of one application: none is stored, traced or published. */
typedef struct Inlining {
    Call *call;
    int depth;
    Frame top;
    int operand; /* being derived */
    Mesh leaves;
    MemoryContext memory; /* reset after each rule */
} Inlining;

/* NULL for a leaf. */
const Definition *walk_rule_for(const Walk *walk, const Shape *shape);

/* Returns the successors of a rule, or of a layer on the shape that it loaded. */
Shapes walk_apply(Walk *walk, Shape *shape, const Definition *rule);

/* Gives a shape to the sink, or to the innermost INLINE. */
void walk_keep(Walk *walk, Shape *shape, bool leaf);

/* Each may set `reason`, which ends the walk. */
void walk_check_limits(Walk *walk, const Definition *rule, int iteration);
void walk_run_away(Walk *walk, const Definition *rule, const char *reason);

/* Adds a leaf's polygons to what INLINE gives back. */
void inline_take(Inlining *inlining, const Shape *leaf);
