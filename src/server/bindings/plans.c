#include "server/bindings/binding.h"

#include "analysis/sight/frontage.h"
#include "geometry/bearing.h"
#include "modelling/plans/setback.h"
#include "modelling/plans/subdivide.h"
#include "geometry/planar/tidy.h"
#include "server/context/nearby.h"
#include "modelling/plans/areas.h"
#include "modelling/plans/openings.h"
#include "modelling/plans/outlines.h"

static Parting inside_and_border(const Call *call, const Face *face)
{
    return parting_for(face, call->rule, "Inside", "Border");
}

BIND_POLYGON_OP(offset)
{
    offset(out, face, a[0].number, inside_and_border(call, face));
}

static void set_back(const Call *call, Mesh *out, const Face *face, const double sides[4])
{
    Parting parting = inside_and_border(call, face);
    setback(out, face, depths_by_side(face, sides), parting);
}

BIND_POLYGON_OP(setback)
{
    set_back(call, out, face, (double[]){a[0].number, a[0].number, a[0].number, a[0].number});
}

BIND_POLYGON_OP(setback_sides)
{
    set_back(call, out, face, (double[]){a[0].number, a[1].number, a[2].number, a[1].number});
}

BIND_POLYGON_OP(setback_four)
{
    set_back(call, out, face, (double[]){a[0].number, a[1].number, a[2].number, a[3].number});
}

BIND_POLYGON_OP(setback_each)
{
    Parting parting = inside_and_border(call, face);
    if (a[0].count == 0)
        refuse(FAULT_VALUE, "there are no distances");
    double *depths = NEW_ARRAY(double, face->count);
    int start = face_front_edge(face), shell = ring_end(face, 0);
    for (int i = 0; i < face->count; i++)
        depths[i] = a[0].items[(i < shell ? (i + shell - start) % shell : i) % a[0].count].number;
    setback(out, face, depths, parting);
}

static Face find_street(Call *call, const Face *face, const char *symbol, double reach, bool *on_street)
{
    if (face->form != FORM_POLYGON || face->normal.z < 0.5)
        refuse(FAULT_VALUE, "only a polygon that faces up can have a street side");
    Nearby nearby =
        nearby_faces(call, symbol, bounds_column(bounds_grown(face_bounds(face), greater(reach, 0))));
    Mesh streets = nearby_mesh(&nearby);
    return face_fronting(face, &streets, reach, on_street);
}

BIND_POLYGON_OP(setback_street)
{
    bool *on_street = NEW_ARRAY(bool, face->count);
    Face turned = find_street(call, face, a[3].text, a[4].number, on_street);
    double side = a[1].number, back = memchr(on_street, true, face->count) ? a[2].number : side;
    double *depths = depths_by_side(&turned, (double[]){side, side, back, side});
    for (int i = 0; i < face->count; i++)
        depths[i] = on_street[i] ? a[0].number : depths[i];
    setback(out, face, depths, inside_and_border(call, face));
}

BIND_POLYGON_OP(setback_to_area)
{
    setback_to_area(out, face, a[0].number, inside_and_border(call, face));
}

BIND_POLYGON_OP(front_to)
{
    Face turned = find_street(call, face, a[0].text, a[1].number, NEW_ARRAY(bool, face->count));
    face_orient(&turned, turned.normal);
    mesh_add(out, &turned);
}

static void lay_wings(const Call *call, Mesh *out, const Face *face, const double sides[4])
{
    Parting parting = parting_for(face, call->rule, "Yard", "Wing");
    setback(out, face, depths_by_side(face, sides), parting);
}

BIND_POLYGON_OP(plan_l)
{
    lay_wings(call, out, face, (double[4]){[SIDE_FRONT] = a[0].number, [SIDE_LEFT] = a[1].number});
}

BIND_POLYGON_OP(plan_u)
{
    lay_wings(call, out, face,
              (double[4]){[SIDE_FRONT] = a[0].number, [SIDE_LEFT] = a[1].number, [SIDE_RIGHT] = a[2].number});
}

BIND_POLYGON_OP(plan_o)
{
    lay_wings(call, out, face, (double[]){a[0].number, a[0].number, a[0].number, a[0].number});
}

BIND_POLYGON_OP(plan_o_sides)
{
    lay_wings(call, out, face, (double[]){a[0].number, a[1].number, a[2].number, a[3].number});
}

BIND_POLYGON_OP(inner_rectangle)
{
    inner_rectangle(out, face, inside_and_border(call, face));
}

BIND_POLYGON_OP(cut_out)
{
    cut_out(out, face, a[0].integer, (Vec2){a[1].number, a[2].number}, inside_and_border(call, face));
}

BIND_POLYGON_OP(cut_outline)
{
    if (a[0].count != a[1].count)
        refuse(FAULT_VALUE, "there are %d xs and %d ys", a[0].count, a[1].count);
    Vec3 size = face_scope(face).size;
    Vec2 *outline = NEW_ARRAY(Vec2, a[0].count);
    for (int i = 0; i < a[0].count; i++)
        outline[i] =
            (Vec2){piece_metres(a[0].items[i].piece, size.x), piece_metres(a[1].items[i].piece, size.y)};
    cut_outline(out, face, outline, a[0].count, inside_and_border(call, face));
}

BIND_POLYGON_OP(cut_arch)
{
    double rise = a[0].null ? NAN : piece_metres(a[0].piece, face_scope(face).size.x);
    cut_arch(out, face, rise, a[1].integer, inside_and_border(call, face));
}

BIND_POLYGON_OP(slice_area)
{
    int count = a[0].count;
    if (count != a[1].count)
        refuse(FAULT_VALUE, "there are %d areas and %d tags", count, a[1].count);
    Piece *areas = NEW_ARRAY(Piece, count);
    for (int i = 0; i < count; i++)
        areas[i] = a[0].items[i].piece;
    slice(out, face, AXIS_X, widths_for_areas(face, areas, count), val_texts(&a[1]), count, call->rule);
}

BIND_POLYGON_OP(subdivide)
{
    double width = a[1].null ? sqrt(fabs(a[0].number)) / 3 : a[1].number;
    subdivide(out, face, (Subdivision){a[0].number, width, a[2].number, call_chance(call)}, call->rule);
}

BIND_SHAPE_OP(flatten)
{
    flatten(out, in, a[0].null ? mesh_bounds(in).low.z : a[0].number);
    if (out->count == 0)
        refuse(FAULT_VALUE, "the shape covers no ground");
}

BIND_POLYGON_OP(cleanup)
{
    cleanup(out, face, a[0].number);
}

BIND_POLYGON_OP(reverse)
{
    Face back = face_reversed(face);
    mesh_add(out, &back);
}

BIND_POLYGON_OP(triangulate)
{
    split_into_triangles(out, face);
}

BIND_POLYGON_OP(fill_rings)
{
    fill_ring(out, face);
}

BIND_POLYGON_OP(level_at)
{
    level_at(out, face, a[0].number);
}

BIND_POLYGON_OP(remove_slivers)
{
    remove_slivers(out, face, a[0].number);
}

BIND_SHAPE_OP(extent)
{
    add_extent(out, in, a[0].number);
}
