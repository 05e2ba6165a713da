#include "server/bindings/binding.h"

#include "modelling/faces/edges.h"
#include "modelling/faces/points.h"
#include "modelling/plans/subtract.h"
#include "modelling/streets/widen.h"
#include "server/context/nearby.h"
#include "modelling/faces/sweep.h"

static Bounds at_same_level(Bounds bounds)
{
    Vec3 reach = {SAME_END, SAME_END, SAME_LEVEL};
    return (Bounds){vec3_sub(bounds.low, reach), vec3_add(bounds.high, reach)};
}

BIND_SHAPE_OP(widen)
{
    widen(out, in, a[0].number, &(Mesh){0});
}

BIND_SHAPE_OP(widen_among)
{
    Nearby nearby = nearby_faces(call, a[1].text, at_same_level(mesh_bounds(in)));
    Mesh others = nearby_mesh(&nearby);
    widen(out, in, a[0].number, &others);
}

/* The older shape keeps an overlap. Among equals the path decides, since it is the same wherever a row is
 * derived. */
BIND_POLYGON_OP(share)
{
    const Shape *own = call->shape;
    while (own && strcmp(own->symbol, a[0].text) != 0)
        own = own->parent;
    if (!own)
        refuse(FAULT_VALUE, "the shape is no %s and was not made from one; use subtract", a[0].text);
    Nearby nearby = {0};
    Mesh earlier = {0};
    if (face->form == FORM_POLYGON && face->normal.z > 0.01)
        nearby = nearby_faces(call, a[0].text, at_same_level(face_bounds(face)));
    each_item (neighbour, nearby)
        if (neighbour->made == own->made ? neighbour->shape < own->path : neighbour->made < own->made)
            mesh_add(&earlier, &neighbour->face);
    subtract_and_tidy(out, face, &earlier);
}

BIND_POLYGON_OP(along)
{
    static const char *const names[] = {
        [FACING_LINE] = "line", [FACING_AWAY] = "away", [FACING_FORWARD] = "forward", [FACING_BACK] = "back"};
    for (int facing = 0; facing < COUNT_OF(names); facing++)
        if (pg_strcasecmp(a[2].text, names[facing]) == 0) {
            points_along(out, face, a[0].number, a[1].number, facing);
            return;
        }
    refuse(FAULT_VALUE, "points can face 'line', 'away', 'forward' or 'back', not '%s'", a[2].text);
}

BIND_POLYGON_OP(corners)
{
    points_at_corners(out, face);
}

BIND_POLYGON_OP(edges)
{
    add_edges(out, face, call->rule);
}

BIND_POLYGON_OP(outline)
{
    add_outlines(out, face, call->rule);
}

BIND_SHAPE_OP(merge)
{
    merge(out, in);
}

BIND_POLYGON_OP(scatter)
{
    points_scattered(out, face, a[0].number, a[1].number, call_chance(call));
}

BIND_POLYGON_OP(sweep)
{
    if (a[0].count != a[1].count || a[0].count < 2)
        refuse(FAULT_VALUE, "a profile needs two or more points, each with an offset and a height");
    Vec2 *profile = NEW_ARRAY(Vec2, a[0].count);
    for (int i = 0; i < a[0].count; i++)
        profile[i] = (Vec2){a[0].items[i].number, a[1].items[i].number};
    sweep(out, face, profile, a[0].count, call->rule);
}
