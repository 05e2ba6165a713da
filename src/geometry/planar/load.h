/* Makes sound faces of source geometry, as docs/sources.md describes. */
#pragma once

#include "geometry/ewkb.h"

/* What had to be mended. */
enum { MENDED_POLYGON = 1, MENDED_Z = 2, MENDED_COLLAPSE = 4 };

/* Appends the faces of a sketch whose x and y are in metres. Its points are reused. Returns MENDED flags. */
int load_sketch(Mesh *out, const Sketch *sketch, double metres_per_z);

/* Appends a sketch's faces as they are: each faces the way that its shell is wound, and none is repaired. */
void load_as_wound(Mesh *out, const Sketch *sketch);

/* Readies an unpacked mesh, whose x and y are in metres by now, for rules. */
void load_stored(Mesh *mesh, double metres_per_z);

/* Whether it is one small ring that keeps clear of itself. One that is not may yet be valid. */
bool face_is_plainly_valid(const Face *face);
