/* The planes that a roof's samples lie in. */
#pragma once

#include "analysis/roofs/samples.h"

typedef SEQ(RoofPlane) RoofPlanes;

/* Gives each sample its plane, if it has one, and takes the weight from those that show a tree. */
RoofPlanes planes_find(Samples *samples);
