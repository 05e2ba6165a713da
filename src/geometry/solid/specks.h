/* Takes out of a surface the details that are too fine for the solid model. */
#pragma once

#include "geometry/mesh.h"

/* Changes the polygons only if welding would spoil them, and never moves their rim or an upright one. */
void collapse_specks(Mesh *mesh);
