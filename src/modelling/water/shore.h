/* Where land meets water. A shore is a line at the water's level, with the water to its right. */
#pragma once

#include "geometry/others.h"
#include "modelling/terrain/surface.h"

/* The lowest ground along a polygon's outline, but for stray low points. NaN if no ground lies under it. */
double bank_level(Surface *ground, const Face *face);

/* A polygon's shores, in short lines. With a level of NaN, each lies at the lowest ground just off it. */
void add_shores(Mesh *out, const Face *face, Surface *ground, double level);

/*
 * The ground beside shores. A coarse raster, whose cells mix the quay with the town above, eases down to
 * them. Under the water and along its edge, the ground is no lower than the shore, so that nothing stands on
 * a sea bed.
 */
typedef struct Waterside {
    Surface surface;
    Surface *ground;
    const Others *shores;
    double cell; /* of a raster, or 0; NaN until it is needed */
} Waterside;

Waterside waterside_of(Surface *ground, const Others *shores);
