#include "geometry/planar/boundary.h"

#include "geometry/planar/limits.h"

Planar *planar_boundary(const Planar *region)
{
    return planar_own(GEOSBoundary_r(geos(), region));
}

Planar *planar_enclosed(const Planar *lines)
{
    return planar_own(GEOSPolygonize_r(geos(), &lines, 1));
}

Planar *planar_grown(const Planar *plan, double by, int segments)
{
    return planar_own(GEOSBuffer_r(geos(), plan, by, segments));
}

Planar *planar_mitred(const Planar *region, double by)
{
    refuse_long_offset(GEOSGetNumCoordinates_r(geos(), region));
    return planar_own(GEOSBufferWithStyle_r(geos(), region, by, 1, GEOSBUF_CAP_FLAT, GEOSBUF_JOIN_MITRE, 10));
}

static Vec3 first_point(const Planar *plan, double z)
{
    Vec3 point = {.z = z};
    GEOSCoordSeq_getXY_r(geos(), GEOSGeom_getCoordSeq_r(geos(), plan), 0, &point.x, &point.y);
    return point;
}

Vec3 planar_inner_point(const Planar *region)
{
    return first_point(planar_own(GEOSPointOnSurface_r(geos(), region)), 0);
}

Vec3 planar_nearest_on_boundary(const Planar *region, const Planar *point, double z)
{
    GEOSCoordSequence *pair = GEOSNearestPoints_r(geos(), planar_boundary(region), point);
    return first_point(planar_own(pair ? GEOSGeom_createLineString_r(geos(), pair) : NULL), z);
}

bool planar_is_near(const Planar *a, const Planar *b, double distance)
{
    return planar_truth(GEOSDistanceWithin_r(geos(), a, b, distance));
}

bool planar_covers(const Planar *region, const Planar *other)
{
    return planar_truth(GEOSCovers_r(geos(), region, other));
}

bool planar_is_empty(const Planar *plan)
{
    return planar_truth(GEOSisEmpty_r(geos(), plan));
}
