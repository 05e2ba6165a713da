/* An object's polygons as bodies, which are closed, and the rest. */
#pragma once

#include "geometry/solid/solid.h"

/* Closed only because its polygons lie back to back, as on a sign with two sides. It is a trimming. */
bool is_film(const Hull *shell);

/*
 * Whether it has a body, and anything else is a mere trimming, such as a cornice or a chimney: smaller than
 * the bodies, and not what the object stands on.
 */
bool is_embodied(const Solid *solid);

/* The solid model, with more effort spent on it if it is not embodied at first. */
Solid bodies_of(const Mesh *mesh);

/* What the bodies hold, or NAN unless the mesh is embodied. */
double bodies_volume(const Mesh *mesh);
