/* The cells of a raster that lie under a polygon. */
#pragma once

#include "geometry/mesh.h"
#include "geometry/raster.h"

/* For each cell, whether the polygon covers its centre, seen from above. */
bool *raster_cover(const Raster *raster, const Face *face);

/* The value that so many percent of them lie below, between the two nearest. It sorts them. NaN if there are
 * none. */
double percentile_of(float *values, int count, double percent);
