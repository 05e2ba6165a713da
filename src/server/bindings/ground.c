#include "server/bindings/binding.h"

#include "geometry/transform.h"
#include "modelling/terrain/shapes.h"
#include "server/bindings/shaped.h"
#include "server/context/others.h"
#include "server/runtime/derive.h"
#include "server/source/ground.h"

/* NULL for '', which is no ground. */
static Surface *table_surface(Call *call, const Val *table, bool custom)
{
    return *table->text && call->run->srid != SRID_UNCHOSEN ? ground_named(call->run, table->text, custom)
                                                            : NULL;
}

static void note_use(Call *call, const Surface *surface, const Face *face)
{
    /* The face may be a neighbour's, from shapeOf, whose row is only a passing copy. */
    const Unit *unit = call->run->unit;
    Row *row = face ? row_of(face) : NULL;
    call->row = unit && row >= unit->rows && row < unit->rows + unit->count ? row : call->shape->row;
    if (call->row && surface && !surface_is_of_shapes(surface) && !surface_is_earthworks(surface))
        call->row->on_ground = true;
    if (surface && surface->missed)
        call_problem(call, "approximated", "there is no ground under some of it, so the nearest served");
}

static void place_each(Call *call, Mesh *out, const Face *face, Surface *surface,
                       Face (*place)(Surface *, const Face *))
{
    Face placed = surface ? place(surface, face) : *face;
    mesh_add(out, &placed);
    note_use(call, surface, face);
}

BIND_POLYGON_OP(place_polygon)
{
    place_each(call, out, face, table_surface(call, a, false), place_level);
}

BIND_POLYGON_OP(place_polygon_custom)
{
    place_each(call, out, face, table_surface(call, a, true), place_level);
}

BIND_POLYGON_OP(place_vertex)
{
    place_each(call, out, face, table_surface(call, a, false), place_points);
}

BIND_POLYGON_OP(place_vertex_custom)
{
    place_each(call, out, face, table_surface(call, a, true), place_points);
}

static void drape_on(Call *call, Mesh *out, const Face *face, Surface *surface, double offset)
{
    Face raised = face_translated(face, (Vec3){0, 0, offset});
    if (surface)
        drape(out, surface, face, offset);
    else
        mesh_add(out, &raised);
    note_use(call, surface, face);
}

BIND_POLYGON_OP(drape)
{
    drape_on(call, out, face, table_surface(call, a, false), a[1].number);
}

static Range range_under(Call *call, const Mesh *mesh, Surface *surface)
{
    Range range = NO_RANGE;
    if (!surface)
        return range_with(range, mesh_bounds(mesh).low.z);
    each_face (face, mesh) {
        ArenaMark mark = arena_mark(current_arena);
        Range under = surface_range(surface, face);
        arena_release(current_arena, mark);
        range = range_with(range_with(range, under.low), under.high);
        note_use(call, surface, face);
        surface->missed = false;
    }
    return range;
}

static void stand_whole(Call *call, Mesh *out, const Mesh *in, Surface *surface)
{
    Vec3 lift = {0, 0, range_under(call, in, surface).low - mesh_bounds(in).low.z};
    each_face (face, in) {
        Face moved = face_translated(face, lift);
        mesh_add(out, &moved);
    }
}

BIND_SHAPE_OP(place_shape)
{
    stand_whole(call, out, in, table_surface(call, a, false));
}

static Range range_of_argument(Call *call, const Val *a)
{
    Mesh mesh = val_mesh(a);
    return range_under(call, &mesh, table_surface(call, &a[1], false));
}

BIND_FUNCTION(ground_min)
{
    return val_measure(range_of_argument(call, a).low);
}

BIND_FUNCTION(ground_max)
{
    return val_measure(range_of_argument(call, a).high);
}

BIND_FUNCTION(polygon_ground_min)
{
    return bind_ground_min(call, a);
}

BIND_FUNCTION(polygon_ground_max)
{
    return bind_ground_max(call, a);
}

BIND_FUNCTION(ground_at)
{
    if (!vec3_in_range(a[0].vector))
        refuse(FAULT_VALUE, "the position is out of range");
    Surface *surface = table_surface(call, &a[1], false);
    double height = surface ? surface_height(surface, a[0].vector) : 0;
    note_use(call, surface, NULL);
    return val_measure(height);
}

BIND_SHAPE_OP(place_on_shape)
{
    ShapeSurface shapes = shape_surface(others_of(call, a[0].text));
    bool outlines = true;
    each_face (face, in)
        outlines &= face->normal.z > 0.01;
    if (!outlines)
        stand_whole(call, out, in, &shapes.surface);
    for (int i = 0; outlines && i < in->count; i++) {
        shapes.surface.missed = false;
        place_each(call, out, &in->faces[i], &shapes.surface, place_level);
    }
}

BIND_POLYGON_OP(drape_on_shape)
{
    ShapeSurface shapes = shape_surface(others_of(call, a[0].text));
    drape_on(call, out, face, &shapes.surface, a[1].number);
}

BIND_POLYGON_OP(drape_shaped)
{
    Earthworks *works = &shaped_ground(call, a[0].text, a[1].text, a[2].text)->works;
    bool level = earthworks_are_level(works, face_bounds(face));
    drape_on(call, out, face, level ? NULL : &works->surface, a[3].number);
}

static Range shaped_range(Call *call, const Val *a)
{
    Mesh mesh = val_mesh(a);
    return range_under(call, &mesh, &shaped_ground(call, a[1].text, a[2].text, a[3].text)->works.surface);
}

BIND_FUNCTION(shaped_min)
{
    return val_measure(shaped_range(call, a).low);
}

BIND_FUNCTION(shaped_max)
{
    return val_measure(shaped_range(call, a).high);
}

BIND_FUNCTION(shaped_at)
{
    if (!vec3_in_range(a[0].vector))
        refuse(FAULT_VALUE, "the position is out of range");
    Surface *surface = &shaped_ground(call, a[1].text, a[2].text, a[3].text)->works.surface;
    double height = surface_height(surface, a[0].vector);
    note_use(call, surface, NULL);
    return val_measure(height);
}
