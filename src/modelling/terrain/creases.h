/* Cutting a facet along lines, so that the ground can fold there. */
#pragma once

#include "modelling/terrain/surface.h"

typedef struct Crease {
    Vec3 from, to;
} Crease;

typedef SEQ(Crease) Creases;

/*
 * Appends triangles that cover the facet, at the heights that `height` gives for points of it. New points on
 * its sides lie only where creases cross them, so its neighbours get the same.
 */
void facet_crease(GroundFacets *out, const GroundFacet *facet, const Creases *creases,
                  double (*height)(Vec3, const void *), const void *data);
