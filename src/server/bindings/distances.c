/* Whether there are other shapes, and how far off. */
#include "server/bindings/binding.h"

#include "analysis/distance/distance.h"
#include "server/bindings/reach.h"
#include "server/context/nearby.h"
#include "server/context/others.h"

BIND_FUNCTION(exists_any)
{
    return val_boolean(neighbours_exist(call, a[0].text));
}

BIND_FUNCTION(has_near)
{
    Mesh mesh = val_mesh(a);
    Others others = others_of(call, a[1].text);
    return val_boolean(any_within(&mesh, &others, reach_of(&a[2])));
}

BIND_FUNCTION(polygon_has_near)
{
    return bind_has_near(call, a);
}

BIND_FUNCTION(count_near)
{
    Mesh mesh = val_mesh(a);
    Others others = others_of(call, a[1].text);
    return val_integer(count_within(&mesh, &others, reach_of(&a[2])));
}

BIND_FUNCTION(polygon_count_near)
{
    return bind_count_near(call, a);
}

static Val nearest(Call *call, const Val *a, bool in_plan)
{
    Mesh mesh = val_mesh(a);
    Others others = others_of(call, a[1].text);
    double reach = reach_of(&a[2]);
    return val_distance(distance_to_nearest(&mesh, &others, reach, in_plan), reach);
}

BIND_FUNCTION(distance_to)
{
    return nearest(call, a, false);
}

BIND_FUNCTION(polygon_distance_to)
{
    return nearest(call, a, false);
}

BIND_FUNCTION(plan_distance_to)
{
    return nearest(call, a, true);
}

BIND_FUNCTION(polygon_plan_distance_to)
{
    return nearest(call, a, true);
}

BIND_FUNCTION(is_surrounded)
{
    Others others = others_of(call, a[1].text);
    return val_boolean(is_surrounded(a[0].face, &others, a[2].number));
}

BIND_SHAPE_OP(require_within)
{
    const Unit *unit = call->run->unit;
    const Row *row = unit && unit->layer->by_row ? unit->rows : call->shape->row;
    double drift = row ? bounds_overhang(mesh_bounds(in), mesh_bounds(&row->mesh)) : 0;
    if (drift > a[0].number + EPSILON)
        refuse(FAULT_VALUE, "the shape reaches %g m beyond its row", drift);
    mesh_append(out, in);
}

BIND_SHAPE_OP(unseen)
{
    call->unseen = true;
    mesh_append(out, in);
}
