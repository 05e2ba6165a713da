/* Other shapes, gathered for a built-in that needs them all at once. */
#pragma once

#include "server/context/neighbours.h"

typedef SEQ(Neighbour) Nearby;

/* Whether it belongs to the shape that the rule is applied to, or to an ancestor of that. */
bool neighbour_is_own(const Call *call, const Neighbour *neighbour);

/* Copies of other shapes' faces that meet `bounds`, in an order that does not depend on how work was shared.
 */
Nearby nearby_faces(Call *call, const char *symbol, Bounds bounds);

/* The faces of the shape that `*next` is in. Moves `*next` past them. */
Mesh nearby_next_shape(const Nearby *nearby, int *next);

Mesh nearby_mesh(const Nearby *nearby);
