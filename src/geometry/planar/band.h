/* The ground that lies within some depth of an outline's edges, or of a line. All is in a scope's x and y. */
#pragma once

#include "geometry/planar/planar.h"

/* A mitre may lie this many depths from its corner, which keeps those of corners down to 39 degrees. */
#define MITRE_LIMIT 3.0

/* One side of a corner: an edge's unit direction, and how far its band reaches to its left. */
typedef struct Flank {
    Vec2 along;
    double depth;
} Flank;

static inline Vec2 vec2_left(Vec2 a)
{
    return (Vec2){-a.y, a.x};
}

/* From a corner to where its two bands' far sides meet. False if that is over `limit` depths. */
bool band_mitre(Flank in, Flank out, double limit, Vec2 *mitre);

/*
 * Writes how a band ends at `corner`, from the corner outward, and returns how many points that is: 1 or 2.
 * It is the band of `in` if `ending`, or else of `out`. The two bands leave no gap between them.
 */
int band_end(Vec3 *points, Vec3 corner, Flank in, Flank out, double limit, bool ending);

/* The union of polygons, each given as a ring. */
typedef SEQ(const Planar *) Patches;
void patches_add(Patches *patches, const Vec3 *points, int count);
const Planar *patches_join(const Patches *patches);

/* Each edge's flank, for the depth at the point where it starts. */
Flank *band_flanks(const Face *face, const Vec2 *flat, const double *depths);

/* The bands to the left of a polygon's edges, which is inside it. */
const Planar *band_of_edges(const Face *face, const Vec2 *flat, const Flank *flanks);
