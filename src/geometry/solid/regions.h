/* Finds the polygons that lines between numbered points enclose in a plane. */
#pragma once

#include "geometry/solid/topology.h"

/* A border has the region on its left, and two opposite ones cancel. A cut has it on both sides. */
typedef struct Stroke {
    int from, to;
    bool cut;
} Stroke;

typedef SEQ(Stroke) Strokes;

/* Appends a facet's edges, as borders. */
void strokes_add_facet(Strokes *strokes, const Facet *facet);

/*
 * Appends the regions as facets that take after `parent`, in whose plane they lie. Strokes must meet only at
 * their ends. Cuts that part nothing are left out.
 */
void regions_trace(Facets *out, const Solid *solid, const Facet *parent, Strokes strokes);

/* Appends a facet as it is or, if it passes a point twice, the regions that it encloses. */
void regions_of_facet(Facets *out, const Solid *solid, const Facet *facet);
