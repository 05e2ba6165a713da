/* PNG and JPEG textures. */
#include "harness/fuzz.h"

#include "formats/image/image.h"

void fuzz(const char *data, size_t size)
{
    ImageHeader header = image_check(data, size);
    REQUIRE(header.width >= 1 && header.width <= MAX_IMAGE_SIDE);
    REQUIRE(header.height >= 1 && header.height <= MAX_IMAGE_SIDE);
}
