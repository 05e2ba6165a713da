/*
 * Streets for a town that does not exist yet. A pattern is laid over the whole site and crossed with the
 * site's edge and the roads that are there. Then streets are taken out: the steep, those that crowd a fixed
 * one, and dead ends.
 */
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

/* They meet only at their ends. The given roads are among them, cut where the others join. */
Streets town_streets(const Town *town);
