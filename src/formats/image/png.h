/* Generated images. */
#pragma once

#include "geometry/mesh.h"

/* Appends a PNG of `pixels`, which run row by row from the top. It has alpha only if some pixel needs it. */
void picture_write_png(Bytes *out, const Color *pixels, int width, int height);
