#pragma once

#include "geometry/mesh.h"

/*
 * What faces cover in plan, as level polygons that form a valid multipolygon. Walls, lines and points count
 * only if there is nothing else, as strips 10 cm wide. It does not refuse what GEOS cannot join.
 */
Mesh footprint_of(const Mesh *faces);
