/* The boxes around faces and meshes. */
#include "geometry/bearing.h"

/* Widens `bounds` by the face, as seen from `frame`. */
static Bounds local_bounds(Bounds bounds, const Face *face, const Scope *frame)
{
    const Vec3 *p = face->points;
    for (int i = 0; i < face->count; i++)
        bounds = bounds_with(bounds, scope_to_local(frame, p[i]));
    if (face->form == FORM_INSTANCE) {
        Vec3 far = vec3_step(vec3_add(vec3_add(p[1], p[2]), p[3]), p[0], -2);
        for (int i = 0; i < 4; i++)
            bounds = bounds_with(bounds, scope_to_local(frame, vec3_sub(vec3_add(p[0], far), p[i])));
    }
    return bounds;
}

static Scope fitted(Scope frame, Bounds local)
{
    frame.origin = scope_to_world(&frame, local.low);
    frame.size = vec3_sub(local.high, local.low);
    return frame;
}

Scope face_scope(const Face *face)
{
    Scope frame = {face->points[0], face->x, vec3_cross(face->normal, face->x), face->normal, {0, 0, 0}};
    return fitted(frame, local_bounds(NO_BOUNDS, face, &frame));
}

Scope mesh_scope(const Mesh *mesh)
{
    Vec3 x = mesh->count ? face_level_x(mesh->faces) : EAST;
    Scope frame = {.x = x, .y = vec3_cross(UP, x), .z = UP};
    if (mesh->count == 0)
        return frame;
    const Axes *axes = face_axes(mesh->faces);
    if (axes)
        frame = (Scope){.x = axes->x, .y = vec3_cross(axes->z, axes->x), .z = axes->z};
    frame.origin = mesh->faces[0].points[0];
    Bounds local = NO_BOUNDS;
    each_face (face, mesh)
        local = local_bounds(local, face, &frame);
    return fitted(frame, local);
}

Bounds face_bounds(const Face *face)
{
    static const Scope world = {.x = {1, 0, 0}, .y = {0, 1, 0}, .z = {0, 0, 1}};
    if (face->form == FORM_INSTANCE)
        return local_bounds(NO_BOUNDS, face, &world);
    Bounds bounds = NO_BOUNDS;
    for (int i = 0; i < face->count; i++)
        bounds = bounds_with(bounds, face->points[i]);
    return bounds;
}

Bounds mesh_bounds(const Mesh *mesh)
{
    Bounds bounds = NO_BOUNDS;
    each_face (face, mesh)
        bounds = bounds_join(bounds, face_bounds(face));
    return bounds;
}

Bounds scope_bounds(const Scope *scope)
{
    Bounds bounds = NO_BOUNDS;
    for (int i = 0; i < 8; i++) {
        Vec3 corner = {i & 1 ? scope->size.x : 0, i & 2 ? scope->size.y : 0, i & 4 ? scope->size.z : 0};
        bounds = bounds_with(bounds, scope_to_world(scope, corner));
    }
    return bounds;
}

Vec2 *face_flat_points(const Face *face, const Scope *scope)
{
    Vec2 *flat = NEW_ARRAY(Vec2, face->count);
    for (int i = 0; i < face->count; i++) {
        Vec3 local = scope_to_local(scope, face->points[i]);
        flat[i] = (Vec2){local.x, local.y};
    }
    return flat;
}
