#include "geometry/planar/validity.h"

#include "geometry/planar/planar.h"

PolygonFault polygon_fault(const Face *face, const Scope *scope)
{
    const Planar *polygon = planar_of_face(face, scope);
    if (planar_is_valid(polygon))
        return POLYGON_SOUND;
    for (int ring = 0; ring < face->rings; ring++) {
        int start = ring_start(face, ring);
        Face alone = {.points = face->points + start, .count = ring_end(face, ring) - start, .rings = 1};
        if (!planar_is_valid(planar_of_face(&alone, scope)))
            return POLYGON_RING_CROSSES_ITSELF;
    }
    char *reason = GEOSisValidReason_r(geos(), polygon);
    if (!reason)
        refuse_for_geos();
    PolygonFault fault = strstr(reason, "disconnected") ? POLYGON_FALLS_APART
                         : strstr(reason, "outside")    ? POLYGON_HOLE_OUTSIDE
                         : strstr(reason, "nested")     ? POLYGON_HOLES_NESTED
                                                        : POLYGON_RINGS_CROSS;
    GEOSFree_r(geos(), reason);
    return fault;
}
