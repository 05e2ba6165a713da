#include "geometry/planar/parts.h"

bool planar_is_multiple(const Planar *plan)
{
    return GEOSGeomTypeId_r(geos(), plan) >= GEOS_MULTIPOINT;
}

bool planar_is_mixed(const Planar *plan)
{
    return GEOSGeomTypeId_r(geos(), plan) == GEOS_GEOMETRYCOLLECTION;
}

int planar_part_count(const Planar *plan)
{
    return GEOSGetNumGeometries_r(geos(), plan);
}

const Planar *planar_part(const Planar *plan, int number)
{
    return GEOSGetGeometryN_r(geos(), plan, number);
}

int planar_point_count(const Planar *plan)
{
    return GEOSGetNumCoordinates_r(geos(), plan);
}

Vec2 planar_point_at(const Planar *plan, int number)
{
    Vec2 point = {0};
    GEOSCoordSeq_getXY_r(geos(), GEOSGeom_getCoordSeq_r(geos(), plan), number, &point.x, &point.y);
    return point;
}

Bounds planar_extent(const Planar *plan, Bounds box)
{
    GEOSGeom_getExtent_r(geos(), plan, &box.low.x, &box.low.y, &box.high.x, &box.high.y);
    return box;
}
