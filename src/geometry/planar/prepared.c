#include "geometry/planar/prepared.h"

static void destroy(void *prepared)
{
    GEOSPreparedGeom_destroy_r(geos(), prepared);
}

const Prepared *planar_prepare(const Planar *region)
{
    const Prepared *prepared = GEOSPrepare_r(geos(), region);
    if (!prepared)
        refuse(FAULT_MEMORY, "GEOS could not prepare a geometry");
    return arena_own((void *)prepared, destroy);
}

bool planar_prepared_covers(const Prepared *prepared, const Planar *other)
{
    return planar_truth(GEOSPreparedCovers_r(geos(), prepared, other));
}

bool planar_prepared_intersects(const Prepared *prepared, const Planar *other)
{
    return planar_truth(GEOSPreparedIntersects_r(geos(), prepared, other));
}

double planar_prepared_distance(const Prepared *prepared, const Planar *other)
{
    /* GEOS 3.11 measures from a prepared line to the outline of a polygon, even if it lies inside. */
    double distance = 0;
    if (!planar_prepared_intersects(prepared, other) &&
        !GEOSPreparedDistance_r(geos(), prepared, other, &distance))
        refuse_for_geos();
    return distance;
}
