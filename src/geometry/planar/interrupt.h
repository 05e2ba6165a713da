/* Stopping GEOS part of the way through its work. */
#pragma once

#include <stdbool.h>

/* GEOS will ask `wanted` now and then, and fail if it says so. Call this once. An earlier hook stays. */
void planar_interrupt_when(bool (*wanted)(void));
