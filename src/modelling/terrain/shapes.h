/* Other shapes as the ground. */
#pragma once

#include "geometry/others.h"
#include "modelling/terrain/surface.h"

typedef struct ShapeSurface {
    Surface surface;
    Others shapes;
} ShapeSurface;

/* Of their polygons that face up. */
ShapeSurface shape_surface(Others shapes);

bool surface_is_of_shapes(const Surface *surface);
