/* Raster WKB. */
#include "harness/fuzz.h"

#include "formats/raster/wkb.h"

void fuzz(const char *data, size_t size)
{
    Raster raster = raster_read(data, size);
    size_t cells = raster_cells(&raster);
    for (size_t i = 0; i < cells; i++)
        REQUIRE(!(fabsf(raster.values[i]) > MAX_COORDINATE));

    Bytes written = {0};
    raster_write(&written, &raster, 1);
    Raster again = raster_read(written.data, written.size);
    REQUIRE(again.width == raster.width && again.height == raster.height && again.srid == raster.srid);
    REQUIRE(cells == 0 || memcmp(again.values, raster.values, cells * sizeof(float)) == 0);
}
