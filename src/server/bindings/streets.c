/* Streets in three dimensions, their bridges, and what stands beside them. */
#include "server/bindings/binding.h"

#include "modelling/streets/arches.h"
#include "modelling/streets/grade.h"
#include "modelling/streets/kerb.h"
#include "modelling/streets/rigging.h"
#include "modelling/streets/span.h"
#include "modelling/streets/steps.h"
#include "modelling/water/water.h"
#include "server/bindings/shaped.h"
#include "server/context/nearby.h"
#include "server/context/others.h"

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

static void require_line(const Face *face)
{
    if (face->form != FORM_LINE)
        refuse(FAULT_VALUE, "it works on lines only");
}

static double size_of(const Val *size, const char *name)
{
    if (!(size->number >= 0.01 && size->number <= 1000))
        refuse(FAULT_VALUE, "the %s must be from 0.01 to 1000 m", name);
    return size->number;
}

BIND_POLYGON_OP(grade)
{
    require_line(face);
    Grading grading = {.ground = shaped_ground(call, a[0].text, "", a[4].text)->works.ground,
                       .clearance = size_of(&a[5], "clearance")};
    for (Rank rank = 0; rank < RANKS; rank++)
        grading.lines[rank] = others_of(call, a[1 + rank].text);
    grade(out, face, &grading, call->rule);
}

BIND_POLYGON_OP(roadbed)
{
    require_line(face);
    add_beds(out, face, size_of(&a[0], "width"));
}

BIND_POLYGON_OP(flight)
{
    require_line(face);
    steps(out, face, size_of(&a[0], "width"), size_of(&a[1], "riser"), call->rule);
}

BIND_POLYGON_OP(rigging)
{
    static const char *const names[RIGGINGS] = {"truss", "bow", "cable-stayed", "suspension"};
    require_line(face);
    for (Rigging rigging = 0; rigging < RIGGINGS; rigging++)
        if (pg_strcasecmp(a[0].text, names[rigging]) == 0) {
            add_rigging(out, face, rigging, size_of(&a[1], "width"), a[2].number);
            return;
        }
    refuse(FAULT_VALUE, "a rigging is 'truss', 'bow', 'cable-stayed' or 'suspension', not '%s'", a[0].text);
}

BIND_POLYGON_OP(span)
{
    require_line(face);
    if (!(a[3].number > 0))
        refuse(FAULT_VALUE, "within must be positive");
    Bridges bridges = {call, a[1].text, ground_used(call, a[0].text)};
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
