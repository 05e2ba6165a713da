#include "geometry/raster.h"

#include "base/host.h"

void raster_check_size(double width, double height)
{
    if (width > MAX_RASTER_SIDE || height > MAX_RASTER_SIDE || width * height > MAX_RASTER_CELLS)
        refuse(FAULT_LIMIT, "a raster of %.0f x %.0f cells passes the limit of %d cells, or %d a side", width,
               height, MAX_RASTER_CELLS, MAX_RASTER_SIDE);
}
