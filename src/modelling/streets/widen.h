/* Lines into strips. */
#pragma once

#include "geometry/mesh.h"

/*
 * A strip for each line, level across. Where it ends together with other lines, of `in` or of `others`, it
 * reaches round the corner to meet theirs. Where strips of `in` overlap, the first keeps the overlap.
 */
void widen(Mesh *out, const Mesh *in, double width, const Mesh *others);

/* How near two lines' ends are when they meet, and how near in height two strips are when they overlap. */
#define SAME_END 0.01
#define SAME_LEVEL 1.0
