/* Lakes and rivers, with their banks. */
#pragma once

#include "geometry/others.h"
#include "modelling/terrain/surface.h"

typedef struct Filling {
    Surface *ground;     /* NULL for none */
    const Others *water; /* its own kind, which it may adjoin */
    const Others *land;  /* NULL if land is everywhere */
    double level;        /* NaN to fall with the valley */
    double depth;        /* below that */
    Surface *banks;      /* the ground as it is shaped, or NULL if it is not */
} Filling;

/* Lays a level polygon as water tagged Surface, with a Bank up to the ground wherever land lies beyond it. */
void fill_water(Mesh *out, const Face *face, const Filling *filling, const char *rule);

/* The lowest point of the other shapes' polygons there; NaN if there are none. */
double lowest_level_at(const Others *others, Vec3 point);
