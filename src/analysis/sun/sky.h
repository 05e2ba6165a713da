/*
 * The light of a span of time, gathered into beams. They come in rounds, each a fair sample of the whole sky,
 * so that the probes on one surface can share them out.
 */
#pragma once

#include "analysis/sun/weather.h"

enum { ROUNDS = 8, MAX_BEAMS = 128, MAX_SPAN_YEARS = 30 };

/* What a beam carries. All but the first are for a surface that is square to it. */
typedef enum Share {
    SHARE_HOURS,
    SHARE_DIRECT,  /* kWh a square metre, from the sun and the bright sky around it */
    SHARE_DOME,    /* of the sky's solid angle */
    SHARE_HORIZON, /* likewise, of its lowest band */
    SHARES
} Share;

typedef struct Beam {
    Vec3 direction; /* towards the sky */
    double slope;   /* rise over run */
    double shares[SHARES];
} Beam;

typedef struct Sky {
    Beam beams[ROUNDS][MAX_BEAMS]; /* in each round, the lowest first */
    int counts[ROUNDS];
    bool has_energy;
    double dome, horizon,
        global; /* kWh a square metre: on level ground, on a wall, and all on level ground */
} Sky;

/* Refuses one that is empty or too long. */
void sky_check_span(double since, double until);

/* `weather` may be NULL. It refuses a span for which that has no records. */
void sky_gather(Sky *sky, Site place, double since, double until, const Weather *weather);
