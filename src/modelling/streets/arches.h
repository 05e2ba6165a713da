/* What carries a bridge over water. */
#pragma once

#include "modelling/faces/sweep.h"

/* The place that is so far along a line. */
Station station_at(const Stations *stations, double gone);

typedef struct Crossing {
    double (*level_at)(const struct Crossing *crossing, Vec3 point); /* of the water; NaN on land */
    double width;
    void *data;
} Crossing;

/* Under each stretch of the line that is over water: masonry if it is low, and ribs with columns if high. */
void arches(Mesh *out, const Face *line, const Crossing *crossing);
