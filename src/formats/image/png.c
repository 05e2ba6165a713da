#include "formats/image/png.h"

#include <png.h>

void picture_write_png(Bytes *out, const Color *pixels, int width, int height)
{
    size_t count = (size_t)width * height;
    bool opaque = true;
    for (size_t i = 0; i < count; i++)
        opaque &= pixels[i].a == UINT8_MAX;
    const void *rows = pixels;
    if (opaque) {
        uint8_t *rgb = NEW_ARRAY(uint8_t, count * 3);
        for (size_t i = 0; i < count; i++)
            memcpy(rgb + i * 3, &pixels[i], 3);
        rows = rgb;
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = height,
                       .format = opaque ? PNG_FORMAT_RGB : PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    bytes_reserve(out, size);
    if (!png_image_write_to_memory(&image, out->data + out->size, &size, false, rows, 0, NULL))
        refuse(FAULT_VALUE, "libpng failed: %s", image.message);
    out->size += size;
}
