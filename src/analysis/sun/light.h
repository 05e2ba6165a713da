/*
 * The light on a surface: what it would get in the open, which is summed from every beam, times the share of
 * its probes' rays that reach the sky. So a surface that nothing shades has no sampling error.
 */
#pragma once

#include "analysis/rays/blocks.h"
#include "analysis/sun/sky.h"

/* A point that looks along one round of beams. */
typedef struct Probe {
    Vec3 origin;
    uint64_t open[MAX_BEAMS / 64]; /* a bit for each beam that nothing has stopped */
    int round;
} Probe;

/* A surface's sums. */
typedef struct Exposure {
    Vec3 normal;
    uint64_t facing[ROUNDS][MAX_BEAMS / 64];
    double offered[ROUNDS][SHARES];
    double cast[SHARES], arrived[SHARES];
} Exposure;

typedef struct Light {
    double sun_hours, sky_view;
    double kwh_m2; /* NaN without weather */
} Light;

void exposure_begin(Exposure *exposure, const Sky *sky, Vec3 normal);

/* The surface's probe of that number. */
Probe exposure_probe(const Exposure *exposure, Vec3 origin, int64_t number);

/* Stops the probes' beams that meet something. Returns how many rays were given to a tracer. */
int64_t probes_trace(Probe *probes, int count, const Sky *sky, const Blocks *blocks);

void exposure_add(Exposure *exposure, const Sky *sky, const Probe *traced);

/* `albedo` is the share of light that the ground reflects. */
Light exposure_light(const Exposure *exposure, const Sky *sky, double albedo);
