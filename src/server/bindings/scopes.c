#include "server/bindings/binding.h"

#include "geometry/bearing.h"
#include "geometry/transform.h"

static void add_aligned(Mesh *out, const Mesh *in, Axes axes)
{
    mesh_append(out, in);
    mesh_set_axes(out, 0, axes);
}

BIND_SHAPE_OP(align_scope)
{
    const char *to = a[0].text;
    bool edge = pg_strcasecmp(to, "edge") == 0, upright = pg_strcasecmp(to, "upright") == 0;
    if (pg_strcasecmp(to, "world") == 0) {
        add_aligned(out, in, (Axes){EAST, UP});
        return;
    }
    if (!edge && !upright && pg_strcasecmp(to, "polygon") != 0)
        refuse(FAULT_VALUE, "a scope aligns to 'polygon', 'edge', 'world' or 'upright', not '%s'", to);
    each_face (face, in) {
        Face *aligned = mesh_add(out, face);
        Axes axes = axes_from(edge ? face_longest_way(face) : face->x, face->normal);
        face_set_axes(aligned, upright ? NULL : COPY(Axes, &axes, 1));
    }
}

BIND_SHAPE_OP(align_scope_with)
{
    add_aligned(out, in, axes_from(a[0].scope->x, a[0].scope->z));
}

BIND_SHAPE_OP(turn_scope)
{
    Scope scope = mesh_scope(call->whole);
    Transform turn = transform_rotation(&scope, (Vec3){0}, (Vec3){a[0].number, a[1].number, a[2].number});
    add_aligned(out, in, axes_moved(&(Axes){scope.x, scope.z}, &turn));
}

BIND_FUNCTION(scope_of_shape)
{
    return val_scope(*view_scope(a[0].view));
}

BIND_FUNCTION(scope_of_polygon)
{
    return val_scope(face_scope(a[0].face));
}

static Val unit_cube(Vec3 origin)
{
    return val_scope((Scope){origin, EAST, {0, 1, 0}, UP, {1, 1, 1}});
}

BIND_FUNCTION(unit_scope)
{
    return unit_cube((Vec3){0});
}

BIND_FUNCTION(unit_scope_at)
{
    return unit_cube(a[0].vector);
}

BIND_FUNCTION(scope_of_axes)
{
    Scope scope = {.origin = a[3].null ? (Vec3){0} : a[3].vector,
                   .x = vec3_unit(a[0].vector, EAST),
                   .y = vec3_unit(a[1].vector, (Vec3){0, 1, 0}),
                   .size = {vec3_length(a[0].vector), vec3_length(a[1].vector), vec3_length(a[2].vector)}};
    scope.z = vec3_unit(a[2].vector, vec3_unit(vec3_cross(scope.x, scope.y), UP));
    return val_scope(scope);
}

#define BIND_AXIS(axis, size_id)                                                                             \
    BIND_FUNCTION(size_id)                                                                                   \
    {                                                                                                        \
        return val_measure(a[0].scope->size.axis);                                                           \
    }                                                                                                        \
    BIND_FUNCTION(axis##_axis)                                                                               \
    {                                                                                                        \
        return val_vector(vec3_scale(a[0].scope->axis, rounded(a[0].scope->size.axis)));                     \
    }                                                                                                        \
    BIND_FUNCTION(min_##axis)                                                                                \
    {                                                                                                        \
        return val_measure(scope_bounds(a[0].scope).low.axis);                                               \
    }                                                                                                        \
    BIND_FUNCTION(max_##axis)                                                                                \
    {                                                                                                        \
        return val_measure(scope_bounds(a[0].scope).high.axis);                                              \
    }

BIND_AXIS(x, width)
BIND_AXIS(y, y_size)
BIND_AXIS(z, z_size)

BIND_FUNCTION(height)
{
    const Scope *box = a[0].scope;
    return val_measure(fabs(box->x.z) * box->size.x + fabs(box->y.z) * box->size.y +
                       fabs(box->z.z) * box->size.z);
}

BIND_FUNCTION(normal_of_scope)
{
    return val_vector(a[0].scope->z);
}

BIND_FUNCTION(origin_of_scope)
{
    return val_vector(a[0].scope->origin);
}

BIND_FUNCTION(centre_of_scope)
{
    return val_vector(scope_to_world(a[0].scope, vec3_scale(a[0].scope->size, 0.5)));
}
