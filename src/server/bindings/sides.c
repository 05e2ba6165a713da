#include "server/bindings/binding.h"

#include "geometry/bearing.h"

static Val side_name(Aspect side)
{
    static const char *const names[] = {"front", "right", "back", "left", "top", "bottom"};
    return val_text(names[side]);
}

BIND_FUNCTION(is_front)
{
    return val_boolean(face_side(a[0].face) == SIDE_FRONT);
}

BIND_FUNCTION(is_back)
{
    return val_boolean(face_side(a[0].face) == SIDE_BACK);
}

BIND_FUNCTION(is_left)
{
    return val_boolean(face_side(a[0].face) == SIDE_LEFT);
}

BIND_FUNCTION(is_right)
{
    return val_boolean(face_side(a[0].face) == SIDE_RIGHT);
}

BIND_FUNCTION(side_of_building)
{
    return side_name(face_side(a[0].face));
}

BIND_FUNCTION(side_of_scope)
{
    return side_name(side_of_direction(a[1].scope, a[0].face->normal));
}

BIND_FUNCTION(wall_index)
{
    const Bearing *bearing = a[0].face->bearing;
    return val_integer(bearing ? bearing->wall : -1);
}
