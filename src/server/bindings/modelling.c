#include "server/bindings/binding.h"

#include "modelling/faces/extrude.h"

BIND_POLYGON_OP(extrude)
{
    extrude(out, face, vec3_scale(face->normal, a[0].number), call->rule);
}

BIND_POLYGON_OP(extrude_along)
{
    extrude(out, face, a[0].vector, call->rule);
}

static void slice_along(const Call *call, Mesh *out, const Face *face, Axis axis, const Val *a)
{
    if (a[0].count != a[1].count)
        refuse(FAULT_VALUE, "there are %d sizes and %d tags", a[0].count, a[1].count);
    Piece *pieces = NEW_ARRAY(Piece, a[0].count);
    for (int i = 0; i < a[0].count; i++)
        pieces[i] = a[0].items[i].piece;
    slice(out, face, axis, pieces, val_texts(&a[1]), a[0].count, call->rule);
}

BIND_POLYGON_OP(slice_x)
{
    slice_along(call, out, face, AXIS_X, a);
}

BIND_POLYGON_OP(slice_y)
{
    slice_along(call, out, face, AXIS_Y, a);
}

BIND_FUNCTION(floating_size)
{
    return (Val){KIND_PIECE, .piece.share = a[0].number};
}

BIND_POLYGON_OP(repeat_x)
{
    slice_evenly(out, face, AXIS_X, a[0].number, a[1].text, call->rule);
}

BIND_POLYGON_OP(repeat_y)
{
    slice_evenly(out, face, AXIS_Y, a[0].number, a[1].text, call->rule);
}

BIND_FUNCTION(piece_index)
{
    return val_integer(a[0].face->index);
}

BIND_FUNCTION(piece_count)
{
    return val_integer(a[0].face->siblings);
}
