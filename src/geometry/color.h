#pragma once

#include "geometry/mesh.h"

/* Reads `#rgb`, `#rrggbb`, `#rrggbbaa` or a CSS name, which map data also writes as `Light_Grey`. */
bool color_parse(const char *text, Color *color);

/* `#rrggbb`, or `#rrggbbaa` unless it is opaque. */
const char *color_text(Color color);

/* Each part is rounded, and held between 0 and 255. */
Color color_of_numbers(double red, double green, double blue, double alpha);

/* That share of the way from `a` to `b`. */
Color color_mix(Color a, Color b, double share);
