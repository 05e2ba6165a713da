/*
 * From a city's CRS to the Earth. Exact transformations are slow, so they are made on a fixed lattice and
 * interpolated, which strays by less than a millimetre and leaves no cracks between tiles.
 */
#pragma once

#include "geometry/mesh.h"

#define LEAST_RADIUS 6.33e6 /* of the Earth's curvature */

typedef struct Globe Globe;

/* A point of the CRS as longitude, latitude (degrees) and height above the WGS 84 ellipsoid. */
typedef Vec3 (*Geodetic)(void *data, Vec3 point);

/* In the current arena. Its local frame has east, north and up at `origin` as x, y and z. */
Globe *globe_create(Geodetic geodetic, void *data, Vec3 origin);

/* The local frame, in Earth-centred coordinates. */
Scope globe_frame(const Globe *globe);

/* A point in the local frame. */
Vec3 globe_point(Globe *globe, Vec3 point);

/* What becomes of a short `vector` at `point`. */
Vec3 globe_vector(Globe *globe, Vec3 point, Vec3 vector);

/* A box in the local frame that holds all that `bounds` does. */
Bounds globe_bounds(Globe *globe, Bounds bounds);
