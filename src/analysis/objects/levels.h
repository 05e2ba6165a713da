/* Choosing among an object's levels of detail. */
#pragma once

#include "geometry/mesh.h"

/* Negative if `a` is the coarser. NULL is the coarsest. */
int lod_compare(const char *a, const char *b);

/* The highest level within `wanted` suits best, or else the lowest. '2' admits '2.2', and NULL admits all. */
bool lod_suits_better(const char *lod, const char *best, const char *wanted);

/* Whether an object's level is an outline, which one of its parts replaces. */
bool lod_gives_way(const char *lod, const char *inner_lod, const char *inner_type);

/* Appends each object's faces of the level that suits best, and those that have no level. */
void keep_lod(Mesh *out, const Mesh *mesh, const char *wanted);
