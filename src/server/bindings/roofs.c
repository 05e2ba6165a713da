#include "server/bindings/binding.h"

#include "geometry/bearing.h"
#include "modelling/roofs/dormer.h"
#include "modelling/roofs/roof.h"
#include "modelling/faces/taper.h"

BIND_POLYGON_OP(extrude_taper)
{
    int first = out->count;
    if (!extrude_taper(out, face, a[0].number, a[1].number / 2, call->rule))
        call_problem(call, "approximated",
                     "the outline has no straight skeleton, so it was extruded without taper");
    name_walls(out, first, face);
}

static double given(const Val *argument)
{
    return argument->null ? NAN : argument->number;
}

/* A compass direction, in the grid. */
static double heading(const Call *call, const Val *argument)
{
    return argument->null ? NAN : argument->number + call_true_north(call);
}

/* Every roof's first arguments are its angle, overhang and height. */
static void build(Call *call, Mesh *out, const Face *face, const Val *a, Roof roof)
{
    roof.degrees = given(&a[0]), roof.overhang = a[1].number, roof.height = given(&a[2]);
    int first = out->count;
    if (!roof_build(out, face, &roof, call->rule))
        call_problem(call, "approximated",
                     "the outline has no sound straight skeleton, so its roof is simpler");
    name_walls(out, first, face);
}

BIND_POLYGON_OP(roof_hip)
{
    build(call, out, face, a, (Roof){.form = ROOF_HIP, .direction = heading(call, &a[3])});
}

BIND_POLYGON_OP(roof_gable)
{
    build(call, out, face, a, (Roof){.form = ROOF_GABLE, .direction = heading(call, &a[3])});
}

BIND_POLYGON_OP(roof_shed)
{
    build(call, out, face, a, (Roof){.form = ROOF_SHED, .direction = heading(call, &a[3])});
}

BIND_POLYGON_OP(roof_pyramid)
{
    build(call, out, face, a, (Roof){.form = ROOF_PYRAMID});
}

BIND_POLYGON_OP(roof_mansard)
{
    build(call, out, face, a,
          (Roof){.form = ROOF_MANSARD, .knee = given(&a[3]), .upper_degrees = a[4].number});
}

BIND_POLYGON_OP(roof_dome)
{
    build(call, out, face, a, (Roof){.form = ROOF_DOME});
}

BIND_POLYGON_OP(roof_vault)
{
    build(call, out, face, a, (Roof){.form = ROOF_VAULT, .direction = heading(call, &a[3])});
}

BIND_POLYGON_OP(roof_gambrel)
{
    build(call, out, face, a, (Roof){.form = ROOF_GAMBREL, .direction = heading(call, &a[3])});
}

BIND_POLYGON_OP(roof_half_hip)
{
    build(call, out, face, a, (Roof){.form = ROOF_HALF_HIP, .direction = heading(call, &a[3])});
}

BIND_POLYGON_OP(roof_onion)
{
    build(call, out, face, a, (Roof){.form = ROOF_ONION});
}

BIND_POLYGON_OP(dormer)
{
    add_dormer(out, face, a[0].number, call->rule);
}
