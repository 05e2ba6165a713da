/* Checks the structure of the images that textures are made of. Nothing is decoded. */
#pragma once

#include <stddef.h>

enum { MAX_IMAGE_BYTES = 64 << 20, MAX_IMAGE_SIDE = 16384 };

typedef struct ImageHeader {
    const char *mime;
    int width, height;
} ImageHeader;

/* Refuses what is not a whole PNG or JPEG within the limits. */
ImageHeader image_check(const char *data, size_t size);
