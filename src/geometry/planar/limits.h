/* GEOS looks for a cancel only between its phases, so work on which one phase takes seconds is refused. */
#pragma once

#include "geometry/vec.h"

enum { MAX_CROSSINGS = 10000, MAX_OFFSET_POINTS = 20000 };

typedef struct PlanEdge {
    Vec2 from, to;
} PlanEdge;

/* Before a repair: refuses a polygon whose edges cross too often. */
void refuse_tangle(const PlanEdge *edges, int count);

/* Before an outline of so many points is moved in or out. */
void refuse_long_offset(int points);
