/* Walls that two shapes have in common. */
#pragma once

#include "geometry/mesh.h"

#define FLUSH 0.03 /* metres: walls that are nearer are in one plane */

/* Tags a wall Hidden where one of `others`, which face alike, lies flush with it, and elsewhere Exposed. */
void cut_flush(Mesh *out, const Face *face, const Mesh *others, const char *rule);

/* The compass direction of the side along which an outline most adjoins others. NaN if none does for a metre.
 */
double shared_wall_direction(const Mesh *mesh, const Mesh *others, double gap);
