/* A typical year's sunshine. */
#pragma once

#include "analysis/sun/sun.h"

/* Watt hours a square metre, in one hour. NaN where it is not known. */
typedef struct Sunshine {
    float global;  /* on level ground */
    float direct;  /* square to the sun */
    float diffuse; /* on level ground */
} Sunshine;

typedef struct Weather {
    Site place;
    double zone;                /* hours that its clock is ahead of UTC */
    Sunshine hours[12][31][24]; /* by month, day and hour, each from 0 */
} Weather;
