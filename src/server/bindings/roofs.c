#include "server/binding.h"

#include "kernel/taper.h"

BIND_POLYGON_OP(extrude_taper)
{
    if (!extrude_taper(out, face, a[0].number, a[1].number / 2, call->rule))
        call_problem(call, "approximated", "the outline has no straight skeleton, so it was extruded without taper");
}
