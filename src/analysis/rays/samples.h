/* Points spread evenly over triangles. The same triangles always give the same points. */
#pragma once

#include "modelling/terrain/surface.h"

typedef struct Sampler {
    const GroundFacet *facet, *last;
    double step;    /* the area that a point stands for */
    double reached; /* where the next lies in the area of `facet` */
    double turn;
} Sampler;

/* Of any slope, anticlockwise from the front. */
Vec3 facet_area_vector(const GroundFacet *facet);

/* For `points` points on at least one facet, whose areas add up to `area`. */
Sampler sampler_begin(const GroundFacet *facets, int count, double area, int64_t points);

/* The next point, `lift` in front of its facet. */
Vec3 sampler_next(Sampler *sampler, double lift);
