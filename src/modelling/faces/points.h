/* Points along lines and over polygons. A point's front is to the right of its x. */
#pragma once

#include "geometry/mesh.h"

typedef enum Facing { FACING_LINE, FACING_AWAY, FACING_FORWARD, FACING_BACK } Facing;

/* In the middles of equal stretches of a line, or of each of a polygon's rings, `offset` to the right. */
void points_along(Mesh *out, const Face *face, double spacing, double offset, Facing facing);

/* By chance, and turned by chance. A fraction of `count` is the odds of one more. Fewer if they do not fit
 * `apart`. */
void points_scattered(Mesh *out, const Face *face, double count, double apart, uint64_t chance);
