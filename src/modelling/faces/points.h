/* Points along lines and over polygons. A point's front is to the right of its x. */
#pragma once

#include "geometry/mesh.h"

typedef enum Facing { FACING_LINE, FACING_AWAY, FACING_FORWARD, FACING_BACK } Facing;

/*
 * In the middles of equal stretches of a line, or of each of a polygon's rings, `offset` to the right. Inside
 * a polygon they follow the outline that is so much smaller, and there are none where it has vanished.
 */
void points_along(Mesh *out, const Face *face, double spacing, double offset, Facing facing);

/* At each point of a line or polygon, with its x along the edge that starts there. */
void points_at_corners(Mesh *out, const Face *face);

/* By chance, and turned by chance. A fraction of `count` is the odds of one more. Fewer if they do not fit
 * `apart`. */
void points_scattered(Mesh *out, const Face *face, double count, double apart, uint64_t chance);
