/* Solids along a line in space: decks, kerbs, walls, and the arches under a bridge. */
#pragma once

#include "geometry/mesh.h"

/*
 * Carries a profile along a line, upright and mitred at its bends. The profile's x is to the line's right and
 * its y is up. Polygons face to the profile's left, and have its edge's number as their index. They are
 * tagged Side; a closed profile also gets two tagged End.
 */
void sweep(Mesh *out, const Face *line, const Vec2 *profile, int count, const char *rule);

typedef struct Crossing {
    double (*level_at)(const struct Crossing *crossing, Vec3 point); /* of the water; NaN on land */
    double width;
    void *data;
} Crossing;

/* Under each stretch of the line that is over water: masonry if it is low, and ribs with columns if high. */
void arches(Mesh *out, const Face *line, const Crossing *crossing);
