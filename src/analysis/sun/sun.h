/* Where the sun is. Moments are seconds since 1970, in UTC. */
#pragma once

#include "geometry/vec.h"

enum { HOUR = 3600, DAY = 24 * HOUR };

/* A place on the earth, in degrees. */
typedef struct Site {
    double longitude, latitude;
    double north; /* from a grid's y axis clockwise to true north */
} Site;

typedef struct Sun {
    Vec3 direction;                 /* to its centre as it appears, in the place's grid */
    double declination, hour_angle; /* radians */
    double distance;                /* in astronomical units */
} Sun;

Sun sun_at(Site place, double moment);
