/* PostGIS's well-known binary for rasters: what ST_AsBinary gives and ST_RastFromWKB takes. */
#pragma once

#include "base/bytes.h"
#include "geometry/raster.h"

/* Band 1, which must be in the database: pass ST_AsBinary(rast, true). A raster with no band has no data. */
Raster raster_read(const char *wkb, size_t size);

/* Appends a raster with a 32BF band for each of `count` rasters on one grid. */
void raster_write(Bytes *out, const Raster *raster, int count);
