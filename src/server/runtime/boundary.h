/*
 * What a boundary takes. It is compared as it was given, however thin, and with a row in that row's own CRS,
 * so that the answer is ST_Intersects'.
 */
#pragma once

#include "server/runtime/run.h"

/* In that CRS. An error if the boundary has no place there, or is plainly in degrees without saying so. */
Bounds boundary_bounds(const Run *run, Region *boundary, int srid);

/* Of a source row's EWKB. */
bool boundary_takes(const Run *run, Region *boundary, Field geometry);

/* Whether any of a mesh, in the run's CRS, touches or enters it in plan. */
bool boundary_meets(const Run *run, Region *boundary, const Mesh *mesh);
