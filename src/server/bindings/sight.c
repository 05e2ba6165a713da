/* What lies in front of, above or below a shape. */
#include "server/bindings/binding.h"

#include "analysis/sight/looking.h"
#include "server/bindings/reach.h"
#include "server/context/others.h"

BIND_FUNCTION(has_in_front)
{
    Mesh mesh = val_mesh(a);
    Others others = others_of(call, a[1].text);
    return val_boolean(sees_in_front(&mesh, &others, reach_of(&a[2])));
}

BIND_FUNCTION(shape_has_in_front)
{
    return bind_has_in_front(call, a);
}

static Val look_vertically(Call *call, const Val *a, double sign)
{
    Mesh mesh = val_mesh(a);
    Others others = others_of(call, a[1].text);
    return val_boolean(sees_vertically(&mesh, &others, sign, reach_of(&a[2])));
}

BIND_FUNCTION(has_above)
{
    return look_vertically(call, a, 1);
}

BIND_FUNCTION(shape_has_above)
{
    return look_vertically(call, a, 1);
}

BIND_FUNCTION(has_below)
{
    return look_vertically(call, a, -1);
}

BIND_FUNCTION(shape_has_below)
{
    return look_vertically(call, a, -1);
}

static double look_ahead(Call *call, const Val *a)
{
    Others others = others_of(call, a[1].text);
    return distance_ahead(a[0].face, &others, reach_of(&a[2]));
}

BIND_FUNCTION(faces)
{
    return val_boolean(isfinite(look_ahead(call, a)));
}

BIND_FUNCTION(distance_ahead)
{
    return val_distance(look_ahead(call, a), a[2].number);
}

BIND_POLYGON_OP(cut_hidden)
{
    Others others = others_of(call, a[0].text);
    cut_facing(out, face, &others, reach_of(&a[1]), call->rule);
}
