/* Checks the structure of the images that textures are made of. Nothing is decoded. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MAX_IMAGE_BYTES = 64 << 20, MAX_IMAGE_SIDE = 16384 };

typedef struct ImageHeader {
    const char *mime;
    int width, height;
    bool for_print; /* a JPEG in CMYK */
} ImageHeader;

/* Refuses what is not a whole PNG or JPEG within the limits. */
ImageHeader image_check(const char *data, size_t size);

/* Likewise for an image that is about to be stored, which must also be one that viewers can show. */
void image_admit(const char *data, size_t size);
