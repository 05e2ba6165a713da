/* What carries a bridge from above. */
#pragma once

#include "geometry/mesh.h"

typedef enum Rigging { RIGGING_TRUSS, RIGGING_BOW, RIGGING_STAYS, RIGGING_SUSPENSION, RIGGINGS } Rigging;

/* Bars on both sides of a deck's line, `width` apart. Towers reach down to `foot`. */
void add_rigging(Mesh *out, const Face *line, Rigging rigging, double width, double foot);
