/* What a town is asked to be, and the patterns that its streets follow. */
#pragma once

#include "modelling/terrain/surface.h"

enum { MAX_TOWN_BLOCKS = 100000 };

typedef enum StreetPattern { PATTERN_GRID, PATTERN_ORGANIC, PATTERN_RADIAL } StreetPattern;

/* Where two lie on each other, the earlier counts. */
typedef enum StreetClass { STREET_GIVEN, STREET_PRIMARY, STREET_SECONDARY, STREET_RESIDENTIAL } StreetClass;

typedef struct Street {
    Ring line;
    StreetClass rank;
} Street;
typedef SEQ(Street) Streets;

typedef struct Town {
    StreetPattern pattern;
    uint64_t seed;
    double spacing; /* of streets, on the whole */
    double bearing; /* of the pattern, in degrees clockwise from the y axis */
    Mesh area, water, roads;
    Surface *ground;  /* or NULL */
    double max_slope; /* in degrees */
} Town;

/* Lines of the town's pattern that cover a circle. */
Streets pattern_streets(const Town *town, Vec3 centre, double radius);
