/* PostGIS's type raster. Its extension is optional, so functions take and return it as anyelement. */
#pragma once

#include "server/pg/module.h"

#include "geometry/raster.h"

/* An error if there is none. */
Oid raster_type(void);

/* Its first band. It has no cells if there is none. */
Raster raster_argument(FunctionCallInfo fcinfo, int number, const char *name);

/* Of rasters on one grid, a band each. */
Datum datum_of_rasters(const Raster *bands, int count);
