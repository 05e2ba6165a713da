#include "kernel/uv.h"

Mapping mapping_stretched(const Face *face)
{
    Scope scope = face_scope(face);
    return (Mapping){.origin = scope.origin,
                     .size = {greater(scope.size.x, EPSILON), greater(scope.size.y, EPSILON)},
                     .stretched = true};
}

const Vec2 *face_uvs(const Face *face)
{
    if (face->corners && face->corners->uvs)
        return face->corners->uvs;
    Mapping mapping = face->mapping ? *face->mapping : mapping_stretched(face);
    Vec3 x = mapping.overhead ? EAST : face->x;
    Scope frame = {
        .origin = mapping.origin, .x = x, .y = vec3_cross(mapping.overhead ? UP : face->normal, x)};
    Vec2 *uvs = face_flat_points(face, &frame);
    Vec2 turn = mapping.angle == 0 ? (Vec2){1, 0} : (Vec2){cos(mapping.angle), sin(mapping.angle)};
    for (int i = 0; i < face->count; i++)
        uvs[i] = (Vec2){vec2_dot(turn, uvs[i]) / mapping.size.x, vec2_cross(turn, uvs[i]) / mapping.size.y};

    /* Far from the origin, whole repeats would use up the digits of a float. */
    Vec2 repeats = {trunc(uvs[0].x / 256) * 256, trunc(uvs[0].y / 256) * 256};
    for (int i = 0; i < face->count; i++)
        uvs[i] = vec2_sub(uvs[i], repeats);
    return uvs;
}
