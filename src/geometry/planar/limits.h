/* GEOS looks for a cancel only between its phases, so work on which one phase takes seconds is refused. */
#pragma once

#include "geometry/planar/planar.h"

enum { MAX_CROSSINGS = 10000, MAX_OFFSET_POINTS = 20000 };

/* Before a repair: refuses a polygon whose edges cross too often. Anything else passes. */
void refuse_tangle(const Planar *region);

/* Before an outline of so many points is moved in or out. */
void refuse_long_offset(int points);
