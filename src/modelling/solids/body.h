/* Booleans on shapes as rules make them: any mix of solids, open surfaces, lines and models. */
#pragma once

#include "geometry/solid/boolean.h"

typedef struct Body {
    Solid solid;  /* what is closed, or would be with flat lids: a roof, or a house without a floor */
    Solid sheets; /* the other polygons */
    Mesh rest;    /* what is no polygon */
} Body;

/* Its lids are left out again by body_mesh(), unless `keep_lids`. Its solids may still overlap. */
Body body_of(const Mesh *mesh, bool keep_lids);

/* A difference or an intersection with a solid. Of the sheets, the pieces with those lyings stay. */
Body body_cut(const Body *body, const Solid *solid, BooleanKind kind, int lyings);

void body_mesh(Mesh *out, const Body *body);

/* Combines a shape's operands: for a difference, takes all others from the first. */
void combine_operands(Mesh *out, const Mesh *shape, BooleanKind kind);

/* A difference or an intersection with all the others together. New faces take after the shape's first. */
void combine_with_others(Mesh *out, const Mesh *shape, const Mesh *others, int count, BooleanKind kind);

/* What the shape adds to the surface of its union with others. `yields` says to which flush faces go. */
void share_of_union(Mesh *out, const Mesh *shape, const Mesh *others, const bool *yields, int count);

/* A face that knows only its row, its object and its look from `face`, for a surface that a cut lays bare. */
Face bare_face(const Face *face);
