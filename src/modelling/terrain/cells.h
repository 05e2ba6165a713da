/* A surface as the cells that were measured, without what fills its holes. */
#pragma once

#include "geometry/raster.h"
#include "modelling/terrain/surface.h"

/* Past these, only every so many cells are taken. */
#define FINEST_CELL 0.2
enum { MOST_CELLS_TAKEN = 250000 };

/* Its cells within a box and two cells around it. A surface of facets is sampled every half metre. */
Raster surface_cells(Surface *surface, Bounds box);

/* Of the cells under the mesh's polygons or, where there are none, of the heights at its points. */
double surface_percentile(Surface *surface, const Mesh *mesh, double percent);
