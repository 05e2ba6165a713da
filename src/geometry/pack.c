#include "geometry/pack.h"

#include "base/dictionary.h"
#include "geometry/pack_layout.h"
#include "geometry/uv.h"
#include "geometry/weld.h"

static void put_text(Bytes *out, const char *text)
{
    bytes_put(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void put_floats(Bytes *out, const double *values, int count)
{
    char *at = bytes_extend(out, count * sizeof(float));
    for (int i = 0; i < count; i++) {
        float value = (float)clamped(values[i], -1e30, 1e30);
        memcpy(at + i * sizeof value, &value, sizeof value);
    }
}

static void put_name(Bytes *out, const char *name)
{
    int common = 0;
    while (name && common < COUNT_OF(common_names) && strcmp(name, common_names[common]) != 0)
        common++;
    bool spelt = common == COUNT_OF(common_names);
    bytes_u8(out, !name ? NO_NAME : spelt ? SPELT_NAME : FIRST_COMMON_NAME + common);
    if (spelt)
        put_text(out, name);
}

static void put_facts(Bytes *out, const Fact *facts)
{
    for (const Fact *fact = facts; fact; fact = fact->next) {
        bytes_u8(out, 1 + fact->kind);
        put_text(out, fact->name);
        if (fact->kind == FACT_NUMBER)
            bytes_put(out, &fact->number, sizeof(double));
        else
            put_text(out, fact->text);
    }
    bytes_u8(out, 0);
}

static void put_objects(Bytes *out, const CityObject *innermost)
{
    for (const CityObject *object = innermost; object; object = object->parent) {
        bytes_u8(out, 1 + object->imported);
        put_text(out, object->id);
        put_name(out, object->type);
        put_name(out, object->lod);
        put_facts(out, object->facts);
    }
    bytes_u8(out, 0);
}

static bool has_material(const Look *look)
{
    bool any = look->material || look->alpha != ALPHA_AUTO || look->cutoff != 0;
    for (MapKind kind = 0; kind < MAP_KINDS; kind++)
        any |= look->maps[kind] != NULL;
    return any;
}

static void put_look(Bytes *out, const Look *look, bool with_material)
{
    bytes_put(out, &look->color, sizeof(Color));
    bytes_put(out, &look->emission, sizeof(Color));
    put_floats(out, (double[]){look->roughness, look->metalness}, 2);
    put_text(out, look->texture);
    if (!with_material)
        return;
    put_text(out, look->material);
    for (MapKind kind = 0; kind < MAP_KINDS; kind++)
        put_text(out, look->maps[kind]);
    bytes_u8(out, look->alpha);
    put_floats(out, (double[]){look->cutoff}, 1);
}

static int tag_count(const Tag *tags)
{
    int count = 0;
    for (; tags; tags = tags->next)
        count++;
    return count;
}

static void put_newest_tags(Bytes *out, const Tag *tags, int count)
{
    enum { AT_ONCE = 16 };
    const Tag *few[AT_ONCE], **newest = count <= AT_ONCE ? few : NEW_ARRAY(const Tag *, count);
    for (int i = 0; i < count; i++, tags = tags->next)
        newest[i] = tags;
    while (count-- > 0) {
        put_text(out, newest[count]->rule);
        put_text(out, newest[count]->name);
    }
}

/* As how many of the previous face's tags to drop, newest first, and which to add. */
static void put_tags(Bytes *out, const Tag *tags, const Tag *previous)
{
    int count = tag_count(tags), before = tag_count(previous), shared = count < before ? count : before;
    const Tag *now = tags, *then = previous;
    for (int i = count; i > shared; i--)
        now = now->next;
    for (int i = before; i > shared; i--)
        then = then->next;
    for (int left = shared; now != then; now = now->next, then = then->next, left--)
        if (!text_equal(now->name, then->name) || !text_equal(now->rule, then->rule))
            shared = left - 1;
    bytes_varint(out, before - shared);
    bytes_varint(out, count - shared);
    put_newest_tags(out, tags, count - shared);
}

static const char *key_of(const Face *face)
{
    return face->origin ? face->origin->key : NULL;
}

static unsigned meaning_flags(const Face *face, const Face *previous)
{
    if (face->meaning == previous->meaning)
        return 0;
    Semantics now = face_meaning(face), then = face_meaning(previous);
    return (text_equal(now.surface, then.surface) ? 0 : NEW_SURFACE) |
           (objects_equal(now.object, then.object) ? 0 : NEW_OBJECT) |
           (facts_equal(now.facts, then.facts) ? 0 : NEW_FACTS);
}

static unsigned flags_of(const Face *face, const Face *previous, bool with_keys)
{
    Corners corners = face->corners ? *face->corners : (Corners){0};
    bool mapped = face->form == FORM_POLYGON && (face->mapping || corners.uvs || look_has_images(face->look));
    unsigned look = looks_equal(face->look, previous->look) ? 0
                    : has_material(face->look)              ? NEW_LOOK | HAS_MATERIAL
                                                            : NEW_LOOK;
    return face->form | (face->tags != previous->tags ? NEW_TAGS : 0) | look | meaning_flags(face, previous) |
           (mapped ? HAS_UVS : 0) | (face->rings > 1 ? HAS_HOLES : 0) |
           (text_equal(face->symbol, previous->symbol) ? 0 : NEW_SYMBOL) |
           (with_keys && !text_equal(key_of(face), key_of(previous)) ? NEW_KEY : 0) |
           (corners.colors ? HAS_COLORS : 0) | (corners.normals ? HAS_NORMALS : 0) |
           (face->form == FORM_INSTANCE && face->original ? HAS_ORIGINAL : 0);
}

/* As varints, with one check for room. */
static void put_numbers(Bytes *out, const int *numbers, int count)
{
    enum { LONGEST = 5 };
    char *at = bytes_extend(out, (size_t)count * LONGEST);
    for (int i = 0; i < count; i++) {
        unsigned value = numbers[i];
        for (; value >= 0x80; value >>= 7)
            *at++ = (char)(value | 0x80);
        *at++ = (char)value;
    }
    out->size = at - out->data;
}

static void put_face(Bytes *out, const Face *face, const Face *previous, const int *numbers, bool with_keys)
{
    unsigned flags = flags_of(face, previous, with_keys);
    bytes_varint(out, flags);
    bytes_varint(out, face->count);
    if (flags & HAS_HOLES) {
        bytes_varint(out, face->rings);
        for (int ring = 0; ring < face->rings; ring++)
            bytes_varint(out, face->ends[ring]);
    }
    put_numbers(out, numbers, face->count);
    if (flags & NEW_TAGS)
        put_tags(out, face->tags, previous->tags);
    if (flags & NEW_LOOK)
        put_look(out, face->look, flags & HAS_MATERIAL);
    if (flags & NEW_SYMBOL)
        put_text(out, face->symbol);
    if (flags & NEW_KEY)
        put_text(out, key_of(face));
    if (flags & NEW_SURFACE)
        put_name(out, face_meaning(face).surface);
    if (flags & NEW_OBJECT)
        put_objects(out, face_meaning(face).object);
    if (flags & NEW_FACTS)
        put_facts(out, face_meaning(face).facts);
    if (face->form == FORM_INSTANCE)
        put_text(out, face->model);
    if (flags & HAS_UVS)
        put_floats(out, (const double *)face_uvs(face), face->count * 2);
    if (flags & HAS_COLORS)
        bytes_put(out, face->corners->colors, face->count * sizeof(Color));
    if (flags & HAS_NORMALS)
        put_floats(out, (const double *)face->corners->normals, face->count * 3);
}

static void put_mesh(Bytes *out, const Mesh *mesh, bool with_keys);

/* In full where it first occurs, and after that by its number. */
static void put_original(Bytes *out, const Face *instance, Dictionary *numbers)
{
    const int *number = dictionary_get(numbers, instance->model);
    bytes_varint(out, number ? *number : 0);
    if (number)
        return;
    dictionary_set(numbers, instance->model, COPY(int, &(int){numbers->count + 1}, 1));
    bytes_put(out, &instance->original->size, sizeof(Vec3));
    put_mesh(out, &instance->original->mesh, false);
}

static void put_mesh(Bytes *out, const Mesh *mesh, bool with_keys)
{
    int corners = 0;
    each_face (face, mesh)
        corners += face->count;
    Weld weld = weld_begin(corners, 0);
    int *numbers = NEW_ARRAY(int, corners), *next = numbers;
    each_face (face, mesh)
        for (int i = 0; i < face->count; i++)
            *next++ = mesh->count > 1 ? weld_add(&weld, face->points[i]) : i;
    if (mesh->count == 1) { /* most leaves: one face shares nothing */
        weld.points.items = (Vec3 *)mesh->faces->points;
        weld.points.count = corners;
    }

    bytes_reserve(out, 512 + weld.points.count * sizeof(Vec3) + corners * (size_t)4);
    bytes_varint(out, weld.points.count);
    bytes_put(out, weld.points.items, weld.points.count * sizeof(Vec3));
    bytes_varint(out, mesh->count);
    const Face *previous = &no_face;
    Dictionary originals = {0};
    each_face (face, mesh) {
        put_face(out, face, previous, numbers, with_keys);
        if (face->form == FORM_INSTANCE && face->original)
            put_original(out, face, &originals);
        numbers += face->count;
        previous = face;
    }
}

void mesh_pack(Bytes *out, const Mesh *mesh, int srid, bool with_keys)
{
    bytes_reserve(out, 1024);
    bytes_u8(out, MESH_FORMAT);
    bytes_varint(out, srid);
    put_mesh(out, mesh, with_keys);
}
