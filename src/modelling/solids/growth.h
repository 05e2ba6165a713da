#pragma once

#include "geometry/mesh.h"

/*
 * `after` is `before` with some polygons extruded. If that was a solid, so is the result: the new Bottoms go,
 * and so does what lies back to back, such as the sides between two neighbours that were raised together.
 */
Mesh grown_from(Mesh after, const Mesh *before);
