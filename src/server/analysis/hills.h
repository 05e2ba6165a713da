/* A ground table as obstacles: as it is nearby, and in ever coarser squares with distance. */
#pragma once

#include "server/analysis/city.h"
#include "server/analysis/obstacles.h"

enum { HILLS_METRES = 50000 };

typedef SEQ(Square) Squares;

/* The squares that cover `extent`, as seen from anywhere in `near`. */
Squares hills_around(Bounds near, Bounds extent);

typedef struct Hills {
    Surface *surface;
    Bounds extent; /* in plan; empty without ground */
    double cell;   /* a raster's, in metres; 0 for polygons */
} Hills;

Hills hills_of(const City *city);

/* Fills that square's shelf, once. The city's own obstacles there must have been filed. */
Shelf *hills_file(const Hills *hills, Obstacles *obstacles, Square square);
