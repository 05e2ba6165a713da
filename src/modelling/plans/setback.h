/* Parting a polygon into what lies near its edges and what does not. */
#pragma once

#include "geometry/mesh.h"

/* The tags of the two parts. */
typedef struct Parting {
    const Tag *inside, *border;
} Parting;

Parting parting_for(const Face *face, const char *rule, const char *inside, const char *border);

/* For each edge, the depth of its side. */
double *depths_by_side(const Face *face, const double depths[4]);

/* Moves each edge in by the depth at the point where it starts. Either part may be empty, or in pieces. */
void setback(Mesh *out, const Face *face, const double *depths, Parting parting);

/* Moves all edges in by as much as leaves that area inside. */
void setback_to_area(Mesh *out, const Face *face, double area, Parting parting);

/* Inward if `distance` is negative. Outward, the polygon itself is the inside. */
void offset(Mesh *out, const Face *face, double distance, Parting parting);

/* The piece of a polygon that has those points in its scope. */
Face piece_of_figure(const Face *face, const Scope *scope, const Vec2 *figure, int count);

/* Parts a polygon by an anticlockwise figure in its scope. */
void part_by_figure(Mesh *out, const Face *face, const Scope *scope, const Vec2 *figure, int count,
                    Parting parting);

/* By a regular figure with a level foot, stretched to that size about the polygon's centre. */
void cut_out(Mesh *out, const Face *face, int64_t sides, Vec2 size, Parting parting);

/* By a large rectangle within it, along its scope's axes: the largest, if its edges run along those too. */
void inner_rectangle(Mesh *out, const Face *face, Parting parting);
