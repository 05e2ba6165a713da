/* Placing things beside streets. */
#pragma once

#include "geometry/mesh.h"

/* The point, turned to face the nearest street within `reach`, and moved out to `gap` from them all if it is
 * nearer. */
Face stand_beside(const Face *point, const Mesh *streets, double gap, double reach);
