/*
 * Plane geometry, done by GEOS. A Planar belongs to the current arena. Faces go in and come out through a
 * scope, whose x and y are the plane; NULL stands for the world's. A point's z rides along.
 */
#pragma once

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include "geometry/mesh.h"

typedef GEOSGeometry Planar;

/* The private context, for the files of this folder. */
GEOSContextHandle_t geos(void);

/* After a call that failed: refuses with GEOS's reason. */
_Noreturn void refuse_for_geos(void);

/* Gives what GEOS returned to the arena, or refuses with GEOS's reason if it is NULL. */
Planar *planar_own(GEOSGeometry *result);

/* What a GEOS predicate returned; refuses if it failed. */
bool planar_truth(char result);

/* A polygon, line or point; an instance is its least corner. */
Planar *planar_of_face(const Face *face, const Scope *scope);
Planar *planar_rectangle(Vec2 low, Vec2 high);

/* A collection of copies. */
Planar *planar_collect(const Planar *const *parts, int count);

/* Of valid regions. */
Planar *planar_union(const Planar *const *parts, int count);

/* What the mesh's polygons cover, seen along the scope's z: a valid polygon or multipolygon. */
Planar *planar_cover(const Mesh *mesh, const Scope *scope);

bool planar_is_valid(const Planar *region);

/* The region itself if it is valid, or else one that keeps all its area. */
const Planar *planar_valid(const Planar *region);

Planar *planar_intersection(const Planar *a, const Planar *b);
Planar *planar_difference(const Planar *a, const Planar *b);

/* The part within a box, in plan. Much faster than an intersection, but the result need not be valid. */
Planar *planar_clip(const Planar *plan, Bounds box);

double planar_area(const Planar *region);

/* Appends the region's polygons as pieces of `parent`, facing along the scope's z. Specks are left out. */
void planar_to_faces(Mesh *out, const Planar *region, const Scope *scope, const Face *parent);
