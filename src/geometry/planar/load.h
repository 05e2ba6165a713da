/* Makes sound faces of source geometry, as docs/sources.md describes. */
#pragma once

#include "geometry/ewkb.h"

/* What had to be mended. */
enum { MENDED_POLYGON = 1, MENDED_Z = 2, MENDED_COLLAPSE = 4 };

/* Appends the faces of a sketch whose x and y are in metres. Its points are reused. Returns MENDED flags. */
int load_sketch(Mesh *out, const Sketch *sketch, double metres_per_z);

/* Appends a sketch's faces as they are: each faces the way that its shell is wound, and none is repaired. */
void load_as_wound(Mesh *out, const Sketch *sketch);
