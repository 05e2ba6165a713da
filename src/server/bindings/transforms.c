#include "server/bindings/binding.h"

#include "geometry/bearing.h"
#include "geometry/transform.h"

typedef Transform (*Maker)(const Scope *scope, Vec3 pivot, Vec3 amounts);

static Vec3 three_numbers(const Val *a)
{
    return (Vec3){a[0].number, a[1].number, a[2].number};
}

static Vec3 about_axis(const Val *a)
{
    const char *axis = a[1].text;
    if (strlen(axis) != 1 || !strchr("xyzXYZ", *axis))
        refuse(FAULT_VALUE, "the axis must be 'X', 'Y' or 'Z', not '%s'", axis);
    int which = pg_ascii_tolower(*axis) - 'x';
    return vec3_scale((Vec3){which == 0, which == 1, which == 2}, a[0].number);
}

static void add_transformed(Mesh *out, const Mesh *in, const Transform *transform)
{
    mesh_reserve(out, in->count);
    each_face (face, in) {
        Face moved = face_transformed(face, transform);
        mesh_add(out, &moved);
    }
}

static void transform_shape(const Call *call, Mesh *out, const Mesh *in, Maker make, Vec3 amounts)
{
    Scope scope = mesh_scope(call->whole);
    Transform transform = make(&scope, in->pivot, amounts);
    add_transformed(out, in, &transform);
}

static void transform_polygon(Mesh *out, const Face *face, Maker make, Vec3 amounts)
{
    Scope scope = face_scope(face);
    Transform transform = make(&scope, (Vec3){0}, amounts);
    Face moved = face_transformed(face, &transform);
    mesh_add(out, &moved);
}

BIND_POLYGON_OP(translate)
{
    Face moved = face_translated(face, a[0].vector);
    mesh_add(out, &moved);
}

BIND_POLYGON_OP(translate_by)
{
    Face moved = face_translated(face, three_numbers(a));
    mesh_add(out, &moved);
}

BIND_SHAPE_OP(rotate)
{
    transform_shape(call, out, in, transform_rotation, about_axis(a));
}

BIND_SHAPE_OP(rotate_vector)
{
    transform_shape(call, out, in, transform_rotation, a[0].vector);
}

BIND_SHAPE_OP(rotate_by)
{
    transform_shape(call, out, in, transform_rotation, three_numbers(a));
}

BIND_POLYGON_OP(rotate_polygon)
{
    transform_polygon(out, face, transform_rotation, about_axis(a));
}

BIND_SHAPE_OP(scale)
{
    transform_shape(call, out, in, transform_scaling, a[0].vector);
}

BIND_SHAPE_OP(scale_by)
{
    transform_shape(call, out, in, transform_scaling, three_numbers(a));
}

BIND_POLYGON_OP(scale_polygon)
{
    transform_polygon(out, face, transform_scaling, a[0].vector);
}

BIND_POLYGON_OP(scale_polygon_by)
{
    transform_polygon(out, face, transform_scaling, three_numbers(a));
}

BIND_SHAPE_OP(set_pivot)
{
    mesh_append(out, in);
    out->pivot = a[0].vector;
}

BIND_SHAPE_OP(set_pivot_at)
{
    mesh_append(out, in);
    out->pivot = three_numbers(a);
}

static void add_moved(Mesh *out, const Mesh *in, Scope scope, Vec3 steps)
{
    scope.origin = (Vec3){0};
    mesh_reserve(out, in->count);
    each_face (face, in) {
        Face moved = face_translated(face, scope_to_world(&scope, steps));
        mesh_add(out, &moved);
    }
}

BIND_SHAPE_OP(move)
{
    Scope scope = mesh_scope(call->whole);
    add_moved(out, in, scope,
              (Vec3){piece_metres(a[0].piece, scope.size.x), piece_metres(a[1].piece, scope.size.y),
                     piece_metres(a[2].piece, scope.size.z)});
}

static double factor_to(const Val *size, double length, char axis)
{
    double wanted = size->null ? length : piece_metres(size->piece, length);
    if (fabs(wanted - length) < EPSILON)
        return 1;
    if (length < EPSILON)
        refuse(FAULT_VALUE, "the shape is flat along its %c, so extrude it instead", axis);
    if (wanted < EPSILON)
        refuse(FAULT_VALUE, "the size along %c must be above 0", axis);
    return wanted / length;
}

BIND_SHAPE_OP(resize)
{
    Vec3 size = mesh_scope(call->whole).size;
    transform_shape(
        call, out, in, transform_scaling,
        (Vec3){factor_to(&a[0], size.x, 'x'), factor_to(&a[1], size.y, 'y'), factor_to(&a[2], size.z, 'z')});
}

static Vec3 middle_of(const Scope *scope)
{
    return scope_to_world(scope, vec3_scale(scope->size, 0.5));
}

BIND_SHAPE_OP(turn)
{
    Scope scope = mesh_scope(call->whole);
    Transform transform = transform_rotation(&scope, vec3_scale(scope.size, 0.5), three_numbers(a));
    add_transformed(out, in, &transform);
    Axes axes = axes_moved(&(Axes){scope.x, scope.z}, &transform);
    if (axes.z.z < 1 - 1e-12)
        mesh_set_axes(out, 0, axes);
}

BIND_SHAPE_OP(centre_in_start)
{
    const char *axes = a[0].text;
    if (!*axes || strspn(axes, "xyzXYZ") < strlen(axes))
        refuse(FAULT_VALUE, "the axes must be some of 'X', 'Y' and 'Z', such as 'XY', not '%s'", axes);
    Scope start = mesh_scope(&call->shape->mesh), now = mesh_scope(call->whole);
    Vec3 way = vec3_sub(middle_of(&start), middle_of(&now));
    add_moved(out, in, start,
              (Vec3){strpbrk(axes, "xX") ? vec3_dot(way, start.x) : 0,
                     strpbrk(axes, "yY") ? vec3_dot(way, start.y) : 0,
                     strpbrk(axes, "zZ") ? vec3_dot(way, start.z) : 0});
}
