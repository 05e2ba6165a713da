/* The heights of bridges. A map cuts a bridge into lines anywhere, so they are worked out over all that join.
 */
#pragma once

#include "geometry/mesh.h"

enum { MAX_SPAN_POINTS = 20000 };

typedef struct Spanning {
    Mesh (*lines_at)(const struct Spanning *spanning, Vec3 point); /* other bridges that may pass there */
    double (*ground_at)(const struct Spanning *spanning, Vec3 point);
    double clearance; /* over the ground, where ramps allow */
    double reach;     /* how far along the lines an end still counts */
    void *data;
} Spanning;

/* The line with a point every few metres, at the heights of a deck that rests on the ground at its free ends.
 */
Face span_line(const Face *line, const Spanning *spanning);
