#include "geometry/transform.h"

#include "geometry/bearing.h"
#include "geometry/uv.h"

static Vec3 linear(const Transform *t, Vec3 v)
{
    return vec3_step(vec3_step(vec3_scale(t->x, v.x), t->y, v.y), t->z, v.z);
}

static Vec3 moved(const Transform *t, Vec3 point)
{
    return vec3_add(t->centre, linear(t, vec3_sub(point, t->centre)));
}

static Transform identity(const Scope *scope, Vec3 pivot)
{
    return (Transform){scope_to_world(scope, pivot), EAST, {0, 1, 0}, UP};
}

Transform transform_rotation(const Scope *scope, Vec3 pivot, Vec3 degrees)
{
    Transform t = identity(scope, pivot);
    Vec3 *axes[] = {&t.x, &t.y, &t.z};
    for (int i = 0; i < 3; i++) {
        *axes[i] = vec3_rotate(*axes[i], scope->x, to_radians(degrees.x));
        *axes[i] = vec3_rotate(*axes[i], scope->y, to_radians(degrees.y));
        *axes[i] = vec3_rotate(*axes[i], scope->z, to_radians(degrees.z));
    }
    return t;
}

static Vec3 stretched(Vec3 v, Vec3 axis, double factor)
{
    return factor == 0 ? v : vec3_step(v, axis, vec3_dot(v, axis) * (factor - 1));
}

Transform transform_scaling(const Scope *scope, Vec3 pivot, Vec3 factors)
{
    Transform t = identity(scope, pivot);
    Vec3 *axes[] = {&t.x, &t.y, &t.z};
    for (int i = 0; i < 3; i++)
        *axes[i] = stretched(stretched(stretched(*axes[i], scope->x, factors.x), scope->y, factors.y),
                             scope->z, factors.z);
    return t;
}

/* Normals go by the matrix of cofactors, which keeps them square to the moved surface. */
static Vec3 moved_normal(const Transform *t, Vec3 normal)
{
    Transform cofactors = {
        .x = vec3_cross(t->y, t->z), .y = vec3_cross(t->z, t->x), .z = vec3_cross(t->x, t->y)};
    return vec3_unit(linear(&cofactors, normal), normal);
}

Axes axes_moved(const Axes *axes, const Transform *transform)
{
    Vec3 z = moved_normal(transform, axes->z);
    return axes_from(vec3_unit(linear(transform, axes->x), axes->x),
                     vec3_dot(z, linear(transform, axes->z)) < 0 ? vec3_scale(z, -1) : z);
}

Face face_transformed(const Face *face, const Transform *transform)
{
    Face result = *face;
    Vec3 *points = NEW_ARRAY(Vec3, face->count);
    for (int i = 0; i < face->count; i++)
        points[i] = moved(transform, face->points[i]);
    result.points = points;
    result.x = linear(transform, face->x);
    face_orient(&result, moved_normal(transform, face->normal));
    const Axes *axes = face_axes(face);
    if (axes) {
        Axes turned = axes_moved(axes, transform);
        face_set_axes(&result, COPY(Axes, &turned, 1));
    }

    if (face->corners && face->corners->normals) {
        Vec3 *normals = NEW_ARRAY(Vec3, face->count);
        for (int i = 0; i < face->count; i++)
            normals[i] = moved_normal(transform, face->corners->normals[i]);
        face_edit_corners(&result)->normals = normals;
    }
    bool mirrored = vec3_dot(vec3_cross(transform->x, transform->y), transform->z) < 0;
    if (face->mapping && !face->mapping->overhead) {
        Mapping *mapping = COPY(Mapping, face->mapping, 1);
        mapping->origin = moved(transform, mapping->origin);
        if (!mirrored)
            mapping->angle += face_angle_to(&result, linear(transform, face->x));
        if (mapping->stretched) {
            mapping->size.x *= vec3_length(linear(transform, face->x));
            mapping->size.y *= vec3_length(linear(transform, vec3_cross(face->normal, face->x)));
        }
        result.mapping = mapping;
    }
    return mirrored && face->form == FORM_POLYGON ? face_reversed(&result) : result;
}

Face face_translated(const Face *face, Vec3 offset)
{
    Face result = *face;
    Vec3 *points = NEW_ARRAY(Vec3, face->count);
    for (int i = 0; i < face->count; i++)
        points[i] = vec3_add(face->points[i], offset);
    result.points = points;
    if (face->mapping && !face->mapping->overhead) {
        Mapping *mapping = COPY(Mapping, face->mapping, 1);
        mapping->origin = vec3_add(mapping->origin, offset);
        result.mapping = mapping;
    }
    return result;
}
