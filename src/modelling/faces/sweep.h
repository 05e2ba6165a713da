/* Solids along a line in space: decks, kerbs, cornices and frames. */
#pragma once

#include "geometry/mesh.h"

/*
 * Carries a profile along a line, mitred at its bends and all round if the line is closed. The profile's x is
 * to the line's right and its y along the line's normal. It keeps that way on a ramp, and turns with a line
 * that climbs steeply. Polygons face to the profile's left, and have its edge's number as their index. They
 * are tagged Side; a closed profile on an open line also gets two tagged End.
 */
void sweep(Mesh *out, const Face *line, const Vec2 *profile, int count, const char *rule);

/* A place on a line, with the steps that a metre of a profile's x and y make there. */
typedef struct Station {
    Vec3 at, right, up;
    double gone;
} Station;

typedef SEQ(Station) Stations;

/* For a profile that stays upright, however the line climbs. `gone` is measured in plan. */
Stations stations_upright(const Face *line);

Vec3 *station_ring(const Station *station, const Vec2 *profile, int count);
