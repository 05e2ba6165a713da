#pragma once

#include "geometry/mesh.h"

/*
 * Replaces a rectangle of a slope with a gabled dormer that has the same edges around its foot: a Front, two
 * Cheeks and two Caps, whose ridge ends at the rectangle's top. Two corners of the slope stay.
 */
void add_dormer(Mesh *out, const Face *face, double degrees, const char *rule);
