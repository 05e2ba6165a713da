#include "server/source/one_geometry.h"

#include "server/pg/crs.h"
#include "server/runtime/settings.h"

int crs_choose_for(Bytes ewkb)
{
    int srid = ewkb_srid(ewkb.data, ewkb.size);
    Sketch sketch = ewkb_read(ewkb.data, ewkb.size, INFINITY);
    Bounds extent = mesh_bounds(&sketch.mesh);
    bool degrees = crs_of(srid)->geographic;
    extent.low.z = extent.high.z = 0;
    if (srid && extent.high.x - extent.low.x > crs_turn(srid) / 2) /* across the antimeridian */
        extent.low.x = extent.high.x;
    if (!vec3_in_range(extent.low) || !vec3_in_range(extent.high) || (degrees && fabs(extent.low.y) > 90))
        extent = NO_BOUNDS;
    return crs_choose(srid, extent, SRID_UNCHOSEN);
}
