/* The faces of a measured building. */
#pragma once

#include "analysis/roofs/labels.h"

typedef struct RoofTags {
    const Tag *top, *side, *step, *bottom;
} RoofTags;

/* `outline` is in the world; the rest is from its first point. Each of its edges gets one wall. */
void roof_solid(Mesh *out, const Face *outline, const Partition *partition, const RoofPlanes *planes,
                const int *labels, RoofTags tags);
