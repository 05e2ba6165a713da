#include "server/bindings/binding.h"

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

static void transform_shape(const Call *call, Mesh *out, const Mesh *in, Maker make, Vec3 amounts)
{
    Scope scope = mesh_scope(call->whole);
    Transform transform = make(&scope, in->pivot, amounts);
    mesh_reserve(out, in->count);
    each_face (face, in) {
        Face moved = face_transformed(face, &transform);
        mesh_add(out, &moved);
    }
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
