#include "geometry/uv.h"

Mapping mapping_stretched(const Face *face)
{
    Scope scope = face_scope(face);
    return (Mapping){.origin = scope.origin,
                     .size = {greater(scope.size.x, EPSILON), greater(scope.size.y, EPSILON)},
                     .stretched = true};
}

static Mapping mapping_of(const Face *face)
{
    return face->mapping ? *face->mapping : mapping_stretched(face);
}

/* Its x and y are where u and v run. */
static Scope texture_frame(const Face *face, const Mapping *mapping)
{
    Vec3 x = mapping->overhead ? EAST : face->x, z = mapping->overhead ? UP : face->normal;
    if (mapping->angle != 0)
        x = vec3_rotate(x, z, mapping->angle);
    return (Scope){.origin = mapping->origin, .x = x, .y = vec3_cross(z, x), .z = z};
}

const Vec2 *face_uvs(const Face *face)
{
    if (face->corners && face->corners->uvs)
        return face->corners->uvs;
    Mapping mapping = mapping_of(face);
    Scope frame = texture_frame(face, &mapping);
    Vec2 *uvs = face_flat_points(face, &frame);
    for (int i = 0; i < face->count; i++)
        uvs[i] = vec2_add((Vec2){uvs[i].x / mapping.size.x, uvs[i].y / mapping.size.y}, mapping.offset);

    /* Far from the origin, whole repeats would use up the digits of a float. */
    Vec2 repeats = {trunc(uvs[0].x / 256) * 256, trunc(uvs[0].y / 256) * 256};
    for (int i = 0; i < face->count; i++)
        uvs[i] = vec2_sub(uvs[i], repeats);
    return uvs;
}

void face_set_mapping(Face *face, Mapping mapping)
{
    face->mapping = COPY(Mapping, &mapping, 1);
    if (face->corners && face->corners->uvs)
        face_edit_corners(face)->uvs = NULL;
}

/* Maps a face's own coordinates so that (1, 0) goes to `u` and (0, 1) to `v`. False if it has none. */
static bool transform_own_uvs(Face *face, Vec2 u, Vec2 v)
{
    if (!face->corners || !face->corners->uvs)
        return false;
    Vec2 *uvs = COPY(Vec2, face->corners->uvs, face->count);
    for (int i = 0; i < face->count; i++)
        uvs[i] = vec2_add(vec2_scale(u, uvs[i].x), vec2_scale(v, uvs[i].y));
    face_edit_corners(face)->uvs = uvs;
    return true;
}

void face_scale_uvs(Face *face, Vec2 factors)
{
    if (transform_own_uvs(face, (Vec2){factors.x, 0}, (Vec2){0, factors.y}))
        return;
    Mapping mapping = mapping_of(face);
    mapping.size = (Vec2){mapping.size.x / factors.x, mapping.size.y / factors.y};
    mapping.offset = (Vec2){mapping.offset.x * factors.x, mapping.offset.y * factors.y};
    face_set_mapping(face, mapping);
}

void face_shift_uvs(Face *face, Vec2 offset)
{
    if (face->corners && face->corners->uvs) {
        Vec2 *uvs = NEW_ARRAY(Vec2, face->count);
        for (int i = 0; i < face->count; i++)
            uvs[i] = vec2_add(face->corners->uvs[i], offset);
        face_edit_corners(face)->uvs = uvs;
        return;
    }
    Mapping mapping = mapping_of(face);
    mapping.offset = vec2_add(mapping.offset, offset);
    face_set_mapping(face, mapping);
}

/* The box around the face whose sides run along the texture's. */
static Scope texture_scope(const Face *face, const Mapping *mapping)
{
    Face turned = *face;
    turned.x = texture_frame(face, mapping).x;
    Scope scope = face_scope(&turned);
    scope.size = (Vec3){greater(scope.size.x, EPSILON), greater(scope.size.y, EPSILON), 0};
    return scope;
}

void face_rotate_uvs(Face *face, double radians)
{
    if (transform_own_uvs(face, (Vec2){cos(radians), -sin(radians)}, (Vec2){sin(radians), cos(radians)}))
        return;
    Mapping old = mapping_of(face), mapping = old;
    mapping.angle = fmod(old.angle + radians, 2 * M_PI);
    if (old.stretched && !old.overhead) {
        Scope before = texture_scope(face, &old), after = texture_scope(face, &mapping);
        mapping.origin = after.origin;
        mapping.size.x *= after.size.x / before.size.x;
        mapping.size.y *= after.size.y / before.size.y;
    }
    face_set_mapping(face, mapping);
}
