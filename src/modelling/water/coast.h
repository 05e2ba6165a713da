/* The sea, which a map gives only as the lines of its coast. */
#pragma once

#include "geometry/mesh.h"

/* Cuts a level polygon along lines and outlines, and keeps what lies to the right of the nearest. */
void keep_right_of(Mesh *out, const Face *face, const Mesh *lines);
