/* Coordinate systems, through a private PROJ context. SRID 0 is "none": metres, in place. */
#pragma once

#include "server/pg/module.h"

#include <proj.h>

#include "geometry/planar/load.h"

enum { WGS84 = 4326 };

#define CURVE_TOLERANCE 0.01 /* metres */

typedef struct Crs {
    int srid;
    PJ *horizontal;
    bool geographic;
    double metres_per_unit; /* at the equator, for an angle */
    double metres_per_z;
    PJ *vertical; /* NULL unless it is compound */
} Crs;

PJ_CONTEXT *proj_context(void);

/* These are cached for the life of the process. They refuse an SRID that is unknown or unusable. */
const Crs *crs_of(int srid);

/* Once round the equator, in the CRS's units. */
double crs_turn(int srid);

/* Easting or longitude first on both sides. NULL if there is nothing to do. */
PJ *crs_transformation(int from, int to);

/* Changes x and y. Refuses a point that has no place in the other CRS. */
void crs_transform(Vec3 *points, int count, int from, int to);

/* A box that holds all of `bounds`, or is unbounded where that cannot be said. */
Bounds crs_transform_bounds(Bounds bounds, int from, int to);

/* Appends EWKB's faces, in metres in `srid`. A `metres_per_z` of 0 leaves it to the CRS. Returns MENDED
 * flags. */
int crs_load(Mesh *out, const char *ewkb, size_t size, int srid, double metres_per_z);

/* Its longitude and latitude, as x and y. */
Vec3 crs_on_the_globe(int srid, Vec3 point);

/* Degrees from the grid's north clockwise to true north. */
double crs_true_north(int srid, Vec3 point);

/*
 * crs_choice.c: the CRS in true metres for data within `extent`, whose east may pass 180 degrees. An earlier
 * choice, `preferred`, stands if it is still true.
 */
int crs_choose(int srid, Bounds extent, int preferred);

/* An error unless a city can be built in it. */
void crs_require_metres(int srid);

/* Refuses a place where lengths in that CRS are far from true. */
void crs_require_true(int srid, Vec3 point);
