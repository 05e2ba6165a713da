/* Puts gables back on their walls, under a roof that overhangs them. */
#pragma once

#include "geometry/mesh.h"

typedef struct Overhang {
    const Face *plan;
    const Mesh *eaves;  /* the plan, grown */
    const Mesh *bands;  /* what lies between the two; each one's index is its edge of the plan */
    const Mesh *slopes; /* over the eaves */
    double thickness;   /* how high the slopes are where they pass over a wall without a gable */
    const Tag *gable, *soffit, *verge;
} Overhang;

/*
 * Appends the slopes and all that closes them below: gables on the plan's edges, soffits that are level or
 * else `thickness` below the slopes, and the upright verges between those and the slopes. False, with nothing
 * appended, if they leave a gap.
 */
bool add_overhanging(Mesh *out, const Overhang *overhang);
