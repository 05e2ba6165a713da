/* Derivation, depth first, a unit at a time. */
#pragma once

#include "server/runtime/call.h"
#include "server/runtime/unit.h"

/* For each source row; docs/limits.md gives the reasons. */
enum { MAX_SHAPES = 1000000, MAX_DEPTH = 250000, MAX_POINTS = 9999999, MAX_MEGABYTES = 512 };

/* Where a unit's shapes go. What its functions allocate in the current arena is soon gone. */
typedef struct Sink {
    /* Each leaf; under `trace` each other shape too, before its successors. */
    void (*shape)(struct Sink *sink, Shape *shape, bool leaf);
    /* Forgets the unit's shapes so far. Never called once `settled`. */
    void (*restart)(struct Sink *sink);
    bool keeps_shapes; /* they must stay in memory until the unit ends */
    bool settled;      /* the unit is known to be within the limits */
    /* Only for a sink that publishes, which sees every shape and stores none: whether to apply the rule. */
    bool (*admits)(struct Sink *sink, Shape *shape, const Definition *rule);
    /* If it is set: each shape as it is made, leaf or not. */
    void (*made)(struct Sink *sink, const Shape *shape);
} Sink;

/* Applies the rules. Afterwards, roll back `run->scratch`. */
void derive_unit(Run *run, Unit *unit, Sink *sink);

/* Within an application, derives shapes down to their leaves. Those of shapes[i] are operand i + 1. */
Mesh derive_inline(Call *call, Shape *shapes, int count);
