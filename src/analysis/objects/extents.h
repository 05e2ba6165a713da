/* Where objects stand. */
#pragma once

#include "analysis/objects/objects.h"

typedef struct Extent {
    Bounds bounds;
    Mesh footprint;
} Extent;

/* One for each of the objects. One that has no faces has the extent of those within it. */
Extent *objects_extents(const Objects *objects);
