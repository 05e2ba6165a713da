/* Making outlines to build on, of map data as it comes. */
#pragma once

#include "geometry/mesh.h"

/* A closed line becomes a polygon, and a polygon stays. Anything else is dropped. */
void fill_ring(Mesh *out, const Face *face);

/* Lays a face flat, facing up. An upright polygon is dropped. */
void level_at(Mesh *out, const Face *face, double z);

/* Removes whatever part of a polygon is narrower than `width`. */
void remove_slivers(Mesh *out, const Face *face, double width);

/* The level, north-up rectangle around a mesh, at its lowest point. */
void add_extent(Mesh *out, const Mesh *in, double margin);
