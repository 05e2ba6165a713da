/* The ground as roads shape it: at their height under their beds, with a slope from there back to its own. */
#pragma once

#include "base/dictionary.h"
#include "geometry/others.h"
#include "modelling/terrain/surface.h"

#define SLOPE_WIDTH 4.0 /* metres: a deeper cutting is steeper, up to a retaining wall */

/* A quadrilateral for each edge of a line, level across, from its start on the right round anticlockwise. */
void add_beds(Mesh *out, const Face *line, double width);

/* Facets that are cut already, for any number of Earthworks on one ground. Its arena is emptied when full. */
typedef struct CutFacets {
    Arena *arena;
    Dictionary by_content;
} CutFacets;

typedef struct Earthworks {
    Surface surface;
    Surface *ground; /* NULL for level land at 0 */
    const Others *beds;
    CutFacets *known;
} Earthworks;

Earthworks earthworks_of(Surface *ground, const Others *beds, CutFacets *known);

/* Whether there is no ground, and every bed near the box lies at 0. */
bool earthworks_are_level(const Earthworks *works, Bounds box);

bool surface_is_earthworks(const Surface *surface);
