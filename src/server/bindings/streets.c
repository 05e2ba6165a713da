/* Bridges, and what stands beside streets. */
#include "server/bindings/binding.h"

#include "modelling/streets/arches.h"
#include "modelling/streets/kerb.h"
#include "modelling/streets/span.h"
#include "modelling/water/water.h"
#include "server/context/nearby.h"
#include "server/context/others.h"
#include "server/source/ground.h"

typedef struct Bridges {
    Call *call;
    const char *symbol;
    Surface *ground; /* NULL for none */
} Bridges;

static Mesh faces_around(Call *call, const char *symbol, Vec3 point, double reach)
{
    Nearby nearby = nearby_faces(call, symbol, bounds_column(bounds_grown((Bounds){point, point}, reach)));
    return nearby_mesh(&nearby);
}

static Mesh bridges_at(const Spanning *spanning, Vec3 point)
{
    const Bridges *bridges = spanning->data;
    return faces_around(bridges->call, bridges->symbol, point, 0.01);
}

static double ground_under(const Spanning *spanning, Vec3 point)
{
    const Bridges *bridges = spanning->data;
    return bridges->ground ? surface_height(bridges->ground, point) : 0;
}

BIND_POLYGON_OP(span)
{
    if (face->form != FORM_LINE)
        refuse(FAULT_VALUE, "it works on lines only");
    if (!(a[3].number > 0))
        refuse(FAULT_VALUE, "within must be positive");
    Bridges bridges = {call, a[1].text, *a[0].text ? ground_named(call->run, a[0].text, false) : NULL};
    if (bridges.ground && call->row)
        call->row->on_ground = true;
    Face deck = span_line(face, &(Spanning){bridges_at, ground_under, a[2].number, a[3].number, &bridges});
    mesh_add(out, &deck);
}

static double level_under(const Crossing *crossing, Vec3 point)
{
    return lowest_level_at(crossing->data, point);
}

BIND_POLYGON_OP(arches)
{
    if (!(a[1].number > 0))
        refuse(FAULT_VALUE, "the width must be above 0");
    Others water = others_of(call, a[0].text);
    arches(out, face, &(Crossing){level_under, a[1].number, &water});
}

BIND_POLYGON_OP(stand_beside)
{
    double gap = a[1].number;
    if (face->form != FORM_POINT)
        refuse(FAULT_VALUE, "it works on points only");
    if (gap < 0.01 || gap >= a[2].number)
        refuse(FAULT_VALUE, "gap must be at least 0.01, and less than within");
    Mesh streets = faces_around(call, a[0].text, *face->points, a[2].number);
    Face stood = stand_beside(face, &streets, gap, a[2].number);
    mesh_add(out, &stood);
}
