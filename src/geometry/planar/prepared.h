#pragma once

#include "geometry/planar/planar.h"

static inline void destroy_prepared(void *prepared)
{
    GEOSPreparedGeom_destroy_r(geos(), prepared);
}

/* A region made ready for many tests. It belongs to the current arena. */
static inline const GEOSPreparedGeometry *prepared_of(const Planar *region)
{
    const GEOSPreparedGeometry *prepared = GEOSPrepare_r(geos(), region);
    if (!prepared)
        refuse(FAULT_MEMORY, "GEOS could not prepare a geometry");
    return arena_own((void *)prepared, destroy_prepared);
}
