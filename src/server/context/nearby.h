/* How built-ins find other shapes: one by one, or gathered. */
#pragma once

#include "server/context/neighbours.h"

/*
 * Visits, in no promised order, the faces that meet `bounds` of shapes of that symbol made before this call,
 * until `visit` returns true. Returns whether it did. `visit` must not search.
 */
bool neighbours_search(Call *call, const char *symbol, Bounds bounds,
                       bool (*visit)(const Neighbour *, void *), void *data);

/* Whether any shape of that symbol was made before this call. */
bool neighbours_exist(Call *call, const char *symbol);

typedef SEQ(Neighbour) Nearby;

/* Whether it belongs to the shape that the rule is applied to, or to an ancestor of that. */
bool neighbour_is_own(const Call *call, const Neighbour *neighbour);

/* Copies of other shapes' faces that meet `bounds`, in an order that does not depend on how work was shared.
 */
Nearby nearby_faces(Call *call, const char *symbol, Bounds bounds);

/* Likewise, but only polygons that face within a few degrees of that way. */
Nearby nearby_facing(Call *call, const char *symbol, Bounds bounds, Vec3 normal);

typedef struct Wholes {
    Mesh *meshes;
    uint64 *paths;
    int count;
} Wholes;

/*
 * The other shapes that may meet `bounds` or hold it, in that order, each with all the faces that join those
 * above and below it. Of a surface with thousands of faces, none of which faces down, only a part comes.
 */
Wholes nearby_wholes(Call *call, const char *symbol, Bounds bounds);

/* The faces of the shape that `*next` is in. Moves `*next` past them. */
Mesh nearby_next_shape(const Nearby *nearby, int *next);

Mesh nearby_mesh(const Nearby *nearby);

/* The source row of a neighbour, for row_field(). NULL if it has none. */
const Row *neighbour_row(const Run *run, const Neighbour *neighbour);
