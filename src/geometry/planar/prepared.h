/* Plane geometry that is indexed for many tests against it. */
#pragma once

#include "geometry/planar/planar.h"

typedef GEOSPreparedGeometry Prepared;

/* It belongs to the current arena, and `region` must last as long. */
const Prepared *planar_prepare(const Planar *region);

bool planar_prepared_covers(const Prepared *prepared, const Planar *other);
bool planar_prepared_intersects(const Prepared *prepared, const Planar *other);
double planar_prepared_distance(const Prepared *prepared, const Planar *other);
