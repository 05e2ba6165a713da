#pragma once

#include "geometry/mesh.h"

/*
 * Extrudes a polygon by `height` while its edges move in by `inset`: Top, Side and Bottom, as extrude()
 * gives. If it has no sound straight skeleton, extrudes it straight and returns false.
 */
bool extrude_taper(Mesh *out, const Face *face, double height, double inset, const char *rule);
