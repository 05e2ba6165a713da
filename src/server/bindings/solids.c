/* Booleans, and cuts through a whole shape. */
#include "server/bindings/binding.h"

#include "geometry/solid/validity.h"
#include "modelling/faces/rhythm.h"
#include "modelling/solids/body.h"
#include "modelling/solids/growth.h"
#include "modelling/solids/storeys.h"
#include "server/context/nearby.h"

BIND_FUNCTION(grown)
{
    return val_shape(a[0].view->shape, grown_from(a[0].view->mesh, &a[1].view->mesh));
}

BIND_SHAPE_OP(unite)
{
    combine_operands(out, in, BOOLEAN_UNION);
}

BIND_SHAPE_OP(take_away)
{
    combine_operands(out, in, BOOLEAN_DIFFERENCE);
}

BIND_SHAPE_OP(intersect)
{
    combine_operands(out, in, BOOLEAN_INTERSECTION);
}

BIND_SHAPE_OP(unite_with)
{
    Wholes others = nearby_wholes(call, a[0].text, bounds_grown(mesh_bounds(in), SNAP));
    /* Of two that ask about each other, the one with the lower path keeps a flush face. */
    const Shape *own = call->shape;
    while (own && !text_equal(own->symbol, a[0].text))
        own = own->parent;
    bool *yields = NEW_ARRAY(bool, others.count);
    for (int i = 0; i < others.count; i++)
        yields[i] = !own || others.paths[i] < own->path;
    share_of_union(out, in, others.meshes, yields, others.count);
}

static void cut_by_others(Call *call, Mesh *out, const Mesh *in, const char *symbol, BooleanKind kind)
{
    Wholes others = nearby_wholes(call, symbol, bounds_grown(mesh_bounds(in), SNAP));
    combine_with_others(out, in, others.meshes, others.count, kind);
}

BIND_SHAPE_OP(take_away_others)
{
    cut_by_others(call, out, in, a[0].text, BOOLEAN_DIFFERENCE);
}

BIND_SHAPE_OP(intersect_others)
{
    cut_by_others(call, out, in, a[0].text, BOOLEAN_INTERSECTION);
}

static const Piece *pieces_up(double height, const Val *a)
{
    if (a[0].count != a[1].count)
        refuse(FAULT_VALUE, "there are %d sizes and %d tags", a[0].count, a[1].count);
    Piece *pieces = NEW_ARRAY(Piece, a[0].count);
    for (int i = 0; i < a[0].count; i++)
        pieces[i] = piece_within(a[0].items[i].piece, height);
    return pieces;
}

BIND_SHAPE_OP(slice_z)
{
    cut_storeys(out, in, pieces_up(mesh_scope(in).size.z, a), val_texts(&a[1]), a[0].count, call->rule);
}

BIND_SHAPE_OP(repeat_z)
{
    int count = even_count(mesh_scope(in).size.z, a[0].number);
    Piece *pieces = NEW_ARRAY(Piece, count);
    const char **names = NEW_ARRAY(const char *, count);
    for (int i = 0; i < count; i++)
        pieces[i] = (Piece){.share = 1}, names[i] = a[1].text;
    cut_storeys(out, in, pieces, names, count, call->rule);
}

BIND_SHAPE_OP(rhythm_z)
{
    double height = mesh_scope(in).size.z;
    if (a[0].count == 0)
        refuse(FAULT_VALUE, "there are no sizes to repeat");
    Rhythm rhythm = rhythm_along(height, pieces_up(height, a), val_texts(&a[1]), a[0].count);
    cut_storeys(out, in, rhythm.pieces, rhythm.names, rhythm.count, call->rule);
}

BIND_FUNCTION(is_solid)
{
    Mesh surfaces = mesh_surfaces(&a[0].view->mesh);
    Solid solid = solid_of(&surfaces, SNAP);
    return val_boolean(!solid_check(&solid).flaw);
}
