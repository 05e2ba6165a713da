/*
 * A building measured from a surface raster. The steps, a file each: the cells within the outline are
 * gathered (samples), planes are grown in them (planes), the lines where planes meet or step are found
 * (borders), those lines cut the outline into regions (partition), each region takes the plane that fits it
 * best with the shortest borders (labels), and the result is closed with walls and a base (closing).
 */
#pragma once

#include "geometry/mesh.h"
#include "geometry/raster.h"

/* How far around the outline the surface should reach, in metres: trees are known by what lies there. */
#define ROOF_MARGIN 1.5

typedef enum FitResult {
    FIT_MEASURED,
    FIT_NO_DATA,   /* the surface has too few cells there */
    FIT_NOT_THERE, /* it shows the ground */
    FIT_NO_PLANES  /* it shows nothing flat, or nothing of which a valid solid can be made */
} FitResult;

typedef struct RoofFit {
    FitResult result;
    double error; /* the root mean square of how far the building's cells lie from its roof; NaN if unknown */
    double slope; /* in degrees: the mean over the plan */
    double height; /* of the highest point, over the base */
    double area;   /* of the plan */
} RoofFit;

/* Of two parts of a building. One that is zeroed stands for none. */
RoofFit roof_fits_joined(RoofFit a, RoofFit b);

typedef struct RoofSurvey {
    const Raster *surface; /* in the outline's CRS */
    const double *ground;  /* the height at each of the outline's points; NULL for the outline's own */
    double usual_height;   /* of the block that stands in where the surface shows no building */
} RoofSurvey;

/* Appends a closed solid on a level outline that faces up, tagged Top, Side, Step and Bottom. */
RoofFit roof_fit(Mesh *out, const Face *outline, const RoofSurvey *survey, const char *rule);
