/* GEOS looks for a cancel only between its phases, so work on which one phase takes seconds is refused. */
#pragma once

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

enum { MAX_CROSSINGS = 10000, MAX_OFFSET_POINTS = 20000 };

/* Before a repair: refuses a polygon whose edges cross too often. */
void refuse_tangle(GEOSContextHandle_t geos, const GEOSGeometry *region);

/* Before an overlay, which takes a kilobyte for each crossing. With few `points` it need not count them. */
void refuse_large_overlay(GEOSContextHandle_t geos, const GEOSGeometry *const *parts, int count, int points);

/* Before an outline of so many points is moved in or out. */
void refuse_long_offset(int points);
