/* Instances as the sun sees them. */
#pragma once

#include "modelling/terrain/surface.h"

/* A scope whose z points to the sun, and whose x is level. */
Scope sun_view(Vec3 origin, Vec3 sun);

/* Appends polygons that block the sun as the instance does. `model` is triangles in the unit cube. */
void silhouette_add(Mesh *out, const Face *instance, GroundFacets model, Vec3 sun);
