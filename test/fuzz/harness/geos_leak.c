/* GEOS 3.11 leaks when its repair gives up a first attempt. The linker sends our calls here, past the leak
 * check. */
#include <sanitizer/lsan_interface.h>

#include "geometry/planar/planar.h"

typedef GEOSGeometry *Repair(GEOSContextHandle_t context, const GEOSGeometry *region,
                             const GEOSMakeValidParams *options);
Repair real_repair __asm__("__real_GEOSMakeValidWithParams_r");
Repair unwatched_repair __asm__("__wrap_GEOSMakeValidWithParams_r");

GEOSGeometry *unwatched_repair(GEOSContextHandle_t context, const GEOSGeometry *region,
                               const GEOSMakeValidParams *options)
{
    __lsan_disable();
    GEOSGeometry *repaired = real_repair(context, region, options);
    __lsan_enable();
    return repaired;
}
