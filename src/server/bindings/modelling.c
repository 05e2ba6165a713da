#include "server/bindings/binding.h"

#include "geometry/bearing.h"
#include "modelling/faces/extrude.h"
#include "modelling/faces/rhythm.h"

BIND_POLYGON_OP(extrude)
{
    int first = out->count;
    extrude(out, face, vec3_scale(face->normal, a[0].number), call->rule);
    name_walls(out, first, face);
}

BIND_POLYGON_OP(extrude_along)
{
    int first = out->count;
    extrude(out, face, a[0].vector, call->rule);
    name_walls(out, first, face);
}

BIND_POLYGON_OP(extrude_to)
{
    int first = out->count;
    extrude_to(out, face, a[0].number, call->rule);
    name_walls(out, first, face);
}

static double length_along(const Face *face, Axis axis)
{
    Vec3 size = face_scope(face).size;
    return axis == AXIS_X ? size.x : size.y;
}

static Piece piece_on(const Face *face, Axis axis, Piece piece)
{
    return piece.share == OF_THE_WHOLE ? piece_within(piece, length_along(face, axis)) : piece;
}

static const Piece *pieces_on(const Face *face, Axis axis, const Val *a)
{
    if (a[0].count != a[1].count)
        refuse(FAULT_VALUE, "there are %d sizes and %d tags", a[0].count, a[1].count);
    Piece *pieces = NEW_ARRAY(Piece, a[0].count);
    for (int i = 0; i < a[0].count; i++)
        pieces[i] = piece_on(face, axis, a[0].items[i].piece);
    return pieces;
}

static void slice_along(const Call *call, Mesh *out, const Face *face, Axis axis, const Val *a)
{
    slice(out, face, axis, pieces_on(face, axis, a), val_texts(&a[1]), a[0].count, call->rule);
}

static void repeat_along(const Call *call, Mesh *out, const Face *face, Axis axis, const Val *a)
{
    const Piece *pattern = pieces_on(face, axis, a);
    if (a[0].count == 0)
        refuse(FAULT_VALUE, "there are no sizes to repeat");
    Rhythm rhythm = rhythm_along(length_along(face, axis), pattern, val_texts(&a[1]), a[0].count);
    slice(out, face, axis, rhythm.pieces, rhythm.names, rhythm.count, call->rule);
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
    /* A negative weight is kept as a size, which slicing refuses. */
    return (Val){KIND_PIECE, .piece = {lesser(a[0].number, 0), greater(a[0].number, 0)}};
}

BIND_FUNCTION(relative_size)
{
    return (Val){KIND_PIECE, .piece = {a[0].number / 100, OF_THE_WHOLE}};
}

BIND_POLYGON_OP(repeat_x)
{
    slice_evenly(out, face, AXIS_X, a[0].number, a[1].text, call->rule);
}

BIND_POLYGON_OP(repeat_y)
{
    slice_evenly(out, face, AXIS_Y, a[0].number, a[1].text, call->rule);
}

BIND_POLYGON_OP(rhythm_x)
{
    repeat_along(call, out, face, AXIS_X, a);
}

BIND_POLYGON_OP(rhythm_y)
{
    repeat_along(call, out, face, AXIS_Y, a);
}

BIND_FUNCTION(piece_index)
{
    return val_integer(a[0].face->index);
}

BIND_FUNCTION(piece_count)
{
    return val_integer(a[0].face->siblings);
}
