/* The pixels of a texture. */
#pragma once

#include "geometry/mesh.h"

typedef struct Picture {
    Color *pixels; /* row by row from the top */
    int width, height;
} Picture;

/* Decodes an image that image_check() has passed, in the current arena. */
Picture picture_read(const char *data, size_t size);
