/* A batch's vertices and instances, as accessors. */
#include "formats/gltf/gltf.h"

#include <meshoptimizer.h>

/* Bits after the point of a motif's place and size, in steps. */
enum { PLACE_BITS = 1, SIZE_BITS = 3 };

static const char normalized[] = ",\"normalized\":true";

/* The `components` floats at `offset` in each vertex. `room` has space for four of each. */
static inline Accessor float_attribute(const Primitive *primitive, size_t offset, int components, float *room)
{
    float *next = room;
    each_vertex (vertex, primitive) {
        memcpy(next, (const char *)vertex + offset, components * sizeof *next);
        next += components;
    }
    return (Accessor){room, primitive->vertex_count, GL_FLOAT, components, VIEW_VERTICES};
}

/*
 * Floats as whole multiples of 2^-bits, which differ from their neighbours in few bytes. They stay as they
 * are if one is too large for that.
 */
static Accessor fixed_point(Accessor accessor, int bits)
{
    float *values = (float *)accessor.items, steps = (float)(1 << bits), most = 0;
    size_t count = (size_t)accessor.count * accessor.components;
    for (size_t i = 0; i < count; i++)
        most = fabsf(values[i]) > most ? fabsf(values[i]) : most;
    if (most * steps >= 0x1p23F - 1)
        return accessor;
    for (size_t i = 0; i < count; i++) {
        float scaled = values[i] * steps;
        uint32_t word = ((uint32_t)(int32_t)(scaled + copysignf(0.5F, scaled)) & 0xffffff) | (uint32_t)-bits
                                                                                                 << 24;
        memcpy(&values[i], &word, sizeof word);
    }
    accessor.filter = FILTER_EXPONENTIAL;
    return accessor;
}

static int add_positions(Gltf *gltf, const Primitive *primitive, bool in_steps, float *room)
{
    Accessor accessor = float_attribute(primitive, offsetof(Vertex, position), 3, room);
    Bounds bounds = NO_BOUNDS;
    for (size_t i = 0; i < (size_t)accessor.count; i++)
        bounds = bounds_with(bounds, vec3_of_floats(room + 3 * i));
    accessor.more = text_printf(",\"min\":[%.17g,%.17g,%.17g],\"max\":[%.17g,%.17g,%.17g]", bounds.low.x,
                                bounds.low.y, bounds.low.z, bounds.high.x, bounds.high.y, bounds.high.z);
    return gltf_add_accessor(gltf, in_steps ? fixed_point(accessor, 0) : accessor);
}

static int add_normals(Gltf *gltf, const Primitive *primitive, bool in_steps, float *room)
{
    if (!in_steps)
        return gltf_add_accessor(gltf, float_attribute(primitive, offsetof(Vertex, normal), 3, room));
    uint32_t *next = (uint32_t *)room;
    float last[4] = {0};
    uint32_t encoded = 0;
    each_vertex (vertex, primitive) {
        if (vertex->normal[0] != last[0] || vertex->normal[1] != last[1] || vertex->normal[2] != last[2]) {
            memcpy(last, vertex->normal, sizeof vertex->normal);
            meshopt_encodeFilterOct(&encoded, 1, sizeof encoded, 8, last);
        }
        memcpy(next++, &encoded, sizeof encoded);
    }
    gltf_use(gltf, "KHR_mesh_quantization");
    return gltf_add_accessor(gltf, (Accessor){room, primitive->vertex_count, GL_BYTE, 3, VIEW_VERTICES,
                                              FILTER_OCTAHEDRAL, normalized});
}

static int add_uvs(Gltf *gltf, const Primitive *primitive, int set, float *room)
{
    Accessor accessor = float_attribute(primitive, offsetof(Vertex, uv) + set * sizeof(float[2]), 2, room);
    for (int i = 0; i < accessor.count; i++)
        room[2 * i + 1] = 1 - room[2 * i + 1];
    return gltf_add_accessor(gltf, primitive->uv_bits ? fixed_point(accessor, primitive->uv_bits) : accessor);
}

/* Linear light needs more than eight bits to keep dark colours apart, so only others are `narrowed`. */
static int add_colors(Gltf *gltf, const Primitive *primitive, bool narrowed, void *room)
{
    enum { DARKEST_NARROWED = 28 }; /* from here up, eight bits err by three sRGB steps at most */
    static uint16_t linear[256];
    for (int i = linear[255] ? COUNT_OF(linear) : 0; i < COUNT_OF(linear); i++)
        linear[i] = (uint16_t)lrint(linear_light(i) * UINT16_MAX);
    each_vertex (vertex, primitive)
        narrowed &= (vertex->color.r >= DARKEST_NARROWED) & (vertex->color.g >= DARKEST_NARROWED) &
                    (vertex->color.b >= DARKEST_NARROWED);
    char *next = room;
    each_vertex (vertex, primitive) {
        Color color = vertex->color;
        uint16_t parts[] = {linear[color.r], linear[color.g], linear[color.b], color.a * 257};
        if (narrowed)
            memcpy(
                next,
                (uint8_t[]){(parts[0] + 128) / 257, (parts[1] + 128) / 257, (parts[2] + 128) / 257, color.a},
                4);
        else
            memcpy(next, parts, sizeof parts);
        next += narrowed ? 4 : sizeof parts;
    }
    return gltf_add_accessor(gltf, (Accessor){room, primitive->vertex_count,
                                              narrowed ? GL_UNSIGNED_BYTE : GL_UNSIGNED_SHORT, 4,
                                              VIEW_VERTICES, .more = normalized});
}

static int add_indices(Gltf *gltf, const Primitive *primitive)
{
    bool wide = primitive->vertex_count > UINT16_MAX;
    uint32_t *longs = NEW_ARRAY(uint32_t, wide ? primitive->index_count : 0);
    uint16_t *shorts = NEW_ARRAY(uint16_t, wide ? 0 : primitive->index_count);
    int count = 0;
    each_index (index, primitive)
        if (wide)
            longs[count++] = *index;
        else
            shorts[count++] = *index;
    return gltf_add_accessor(
        gltf, (Accessor){wide ? (void *)longs : shorts, count, wide ? GL_UNSIGNED_INT : GL_UNSIGNED_SHORT, 1,
                         primitive->form == FORM_POLYGON ? VIEW_TRIANGLES : VIEW_INDICES});
}

/*
 * Sets `*attribute` to a member of the attributes, and returns what EXT_mesh_features and
 * EXT_instance_features both have.
 */
static const char *feature_ids_json(Gltf *gltf, Accessor ids, int table, const char **attribute)
{
    const float *values = ids.items;
    float most = 0;
    for (int i = 0; i < ids.count; i++)
        most = values[i] > most ? values[i] : most;
    bool *seen = NEW_ZEROED(bool, (size_t)most + 1);
    int distinct = 0;
    for (int i = 0; i < ids.count; i++) {
        distinct += !seen[(int)values[i]];
        seen[(int)values[i]] = true;
    }
    *attribute = text_printf(",\"_FEATURE_ID_0\":%d",
                             gltf_add_accessor(gltf, gltf->scene->compress ? fixed_point(ids, 0) : ids));
    return text_printf("{\"featureIds\":[{\"featureCount\":%d,\"attribute\":0,\"propertyTable\":%d}]}",
                       distinct, table);
}

const char *gltf_primitive(Gltf *gltf, const Primitive *primitive, bool in_steps, bool hidden, int table)
{
    static const char *const modes[] = {
        [FORM_POLYGON] = "", [FORM_LINE] = ",\"mode\":1", [FORM_POINT] = ",\"mode\":0"};
    Bytes json = {0};
    float *room = NEW_ARRAY(float, 4 * (size_t)primitive->vertex_count);
    bytes_printf(&json, "{\"attributes\":{\"POSITION\":%d", add_positions(gltf, primitive, in_steps, room));
    if (primitive->form == FORM_POLYGON)
        bytes_printf(&json, ",\"NORMAL\":%d", add_normals(gltf, primitive, in_steps, room));
    for (int set = 0; set < primitive->uv_sets; set++)
        bytes_printf(&json, ",\"TEXCOORD_%d\":%d", set, add_uvs(gltf, primitive, set, room));
    if (primitive->colored)
        bytes_printf(&json, ",\"COLOR_0\":%d", add_colors(gltf, primitive, in_steps, room));
    if (table >= 0) {
        const char *attribute = NULL;
        const char *ids = feature_ids_json(
            gltf, float_attribute(primitive, offsetof(Vertex, feature), 1, room), table, &attribute);
        bytes_printf(&json, "%s},\"extensions\":{\"EXT_mesh_features\":%s", attribute, ids);
        gltf_use(gltf, "EXT_mesh_features");
    }
    bytes_printf(&json, "},\"indices\":%d", add_indices(gltf, primitive));
    bytes_printf(&json, ",\"material\":%d%s}", gltf_material(gltf, hidden ? NULL : primitive->material),
                 modes[primitive->form]);
    return bytes_text(&json);
}

static Accessor instance_attribute(const Crowd *crowd, size_t offset, int components, float *room)
{
    for (int i = 0; i < crowd->placements.count; i++)
        memcpy(room + (size_t)i * components, (const char *)&crowd->placements.items[i] + offset,
               components * sizeof *room);
    return (Accessor){room, crowd->placements.count, GL_FLOAT, components, VIEW_INSTANCES};
}

static Accessor short_rotations(Accessor floats, int bits)
{
    int16_t *shorts = NEW_ARRAY(int16_t, 4 * (size_t)floats.count);
    meshopt_encodeFilterQuat(shorts, floats.count, 4 * sizeof *shorts, bits, floats.items);
    return (Accessor){shorts, floats.count, GL_SHORT, 4, VIEW_INSTANCES, FILTER_QUATERNION, normalized};
}

const char *gltf_instances(Gltf *gltf, const Crowd *crowd, bool coarse, int table)
{
    float *room = NEW_ARRAY(float, 4 * (size_t)crowd->placements.count);
    Accessor accessor = instance_attribute(crowd, offsetof(Placement, translation), 3, room);
    int translation =
        gltf_add_accessor(gltf, crowd->motif ? fixed_point(accessor, coarse ? 0 : PLACE_BITS) : accessor);
    accessor = instance_attribute(crowd, offsetof(Placement, rotation), 4, room);
    int rotation =
        gltf_add_accessor(gltf, crowd->motif ? short_rotations(accessor, coarse ? 11 : 16) : accessor);
    accessor = instance_attribute(crowd, offsetof(Placement, scale), 3, room);
    int scale =
        gltf_add_accessor(gltf, crowd->motif ? fixed_point(accessor, coarse ? 0 : SIZE_BITS) : accessor);
    const char *attribute = "", *features = "";
    if (table >= 0) {
        accessor = instance_attribute(crowd, offsetof(Placement, feature), 1, room);
        features =
            text_printf(",\"EXT_instance_features\":%s", feature_ids_json(gltf, accessor, table, &attribute));
        gltf_use(gltf, "EXT_instance_features");
    }
    gltf_use(gltf, "EXT_mesh_gpu_instancing");
    return text_printf(
        "\"EXT_mesh_gpu_instancing\":{\"attributes\":{\"TRANSLATION\":%d,\"ROTATION\":%d,\"SCALE\":%d%s}}%s",
        translation, rotation, scale, attribute, features);
}
