/* The height of a river, which falls with its valley. */
#pragma once

#include "base/dictionary.h"
#include "geometry/others.h"
#include "modelling/terrain/surface.h"

/* A surface on a lattice. Each node has the lowest ground under the water of the four cells around it. */
typedef struct Valley {
    Surface surface;
    const Others *water;
    Surface *ground;
    Dictionary cells;
} Valley;

Valley valley_of(const Others *water, Surface *ground);
