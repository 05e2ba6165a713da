#pragma once

#include "geometry/mesh.h"

typedef enum PolygonFault {
    POLYGON_SOUND,
    POLYGON_RING_CROSSES_ITSELF,
    POLYGON_RINGS_CROSS,
    POLYGON_FALLS_APART,
    POLYGON_HOLE_OUTSIDE,
    POLYGON_HOLES_NESTED
} PolygonFault;

/* By OGC's simple features, as seen along the scope's z. */
PolygonFault polygon_fault(const Face *face, const Scope *scope);
