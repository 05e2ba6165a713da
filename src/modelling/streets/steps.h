/* Flights of steps. */
#pragma once

#include "geometry/mesh.h"

/* A block for each `riser` that a line climbs or falls, whose tread covers the slope there. */
void steps(Mesh *out, const Face *line, double width, double riser, const char *rule);
