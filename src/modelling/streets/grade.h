/*
 * The heights of a street network. A node's height depends only on the lines within a bounded reach of it,
 * and never on which line asks, so lines that are graded apart meet.
 */
#pragma once

#include "geometry/others.h"
#include "modelling/streets/rank.h"
#include "modelling/terrain/surface.h"

typedef struct Grading {
    Surface *ground;     /* NULL for level land at 0 */
    Others lines[RANKS]; /* a line's z is its level */
    double clearance;    /* from a way up to one that crosses it */
} Grading;

/*
 * Appends the line at its heights, tagged Graded, and Raised too if it leaves the ground. A tunnel also gets
 * a short line tagged Portal, inward from each end that comes to light.
 */
void grade(Mesh *out, const Face *line, const Grading *grading, const char *rule);
