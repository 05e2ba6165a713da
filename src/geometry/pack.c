#include "geometry/pack.h"

#include "geometry/uv.h"
#include "geometry/weld.h"

/* A face's flags. The low two bits are its form; what is not flagged as NEW is as in the face before. */
enum {
    FORM_BITS = 3,
    NEW_TAGS = 1 << 2,
    NEW_LOOK = 1 << 3,
    HAS_UVS = 1 << 4,
    HAS_HOLES = 1 << 5,
    NEW_SYMBOL = 1 << 6,
    NEW_KEY = 1 << 7,
    HAS_COLORS = 1 << 8,
    HAS_NORMALS = 1 << 9,
    ALL_FLAGS = (1 << 10) - 1
};

static const Face no_face = {.normal = {0, 0, 1}, .x = {1, 0, 0}, .look = &plain_look, .siblings = 1};

static void put_text(Bytes *out, const char *text)
{
    bytes_put(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void put_floats(Bytes *out, const double *values, int count)
{
    for (int i = 0; i < count; i++) {
        float value = (float)clamped(values[i], -1e30, 1e30);
        bytes_put(out, &value, sizeof value);
    }
}

static bool same_look(const Look *a, const Look *b)
{
    return a == b ||
           (memcmp(&a->color, &b->color, sizeof(Color)) == 0 &&
            memcmp(&a->emission, &b->emission, sizeof(Color)) == 0 && a->roughness == b->roughness &&
            a->metalness == b->metalness && text_equal(a->texture, b->texture));
}

/* As how many of the previous face's tags to drop, newest first, and which to add. */
static void put_tags(Bytes *out, const Tag *tags, const Tag *previous)
{
    int count = 0, before = 0, shared = 0;
    const Tag **now = tags_in_order(tags, &count), **then = tags_in_order(previous, &before);
    while (shared < count && shared < before && text_equal(now[shared]->name, then[shared]->name) &&
           text_equal(now[shared]->rule, then[shared]->rule))
        shared++;
    bytes_varint(out, before - shared);
    bytes_varint(out, count - shared);
    for (int i = shared; i < count; i++) {
        put_text(out, now[i]->rule);
        put_text(out, now[i]->name);
    }
}

static const char *key_of(const Face *face)
{
    return face->origin ? face->origin->key : NULL;
}

static unsigned flags_of(const Face *face, const Face *previous, bool with_keys)
{
    Corners corners = face->corners ? *face->corners : (Corners){0};
    bool mapped = face->form == FORM_POLYGON && (face->look->texture || face->mapping || corners.uvs);
    return face->form | (face->tags != previous->tags ? NEW_TAGS : 0) |
           (same_look(face->look, previous->look) ? 0 : NEW_LOOK) | (mapped ? HAS_UVS : 0) |
           (face->rings > 1 ? HAS_HOLES : 0) | (text_equal(face->symbol, previous->symbol) ? 0 : NEW_SYMBOL) |
           (with_keys && !text_equal(key_of(face), key_of(previous)) ? NEW_KEY : 0) |
           (corners.colors ? HAS_COLORS : 0) | (corners.normals ? HAS_NORMALS : 0);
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
    for (int i = 0; i < face->count; i++)
        bytes_varint(out, numbers[i]);
    if (flags & NEW_TAGS)
        put_tags(out, face->tags, previous->tags);
    if (flags & NEW_LOOK) {
        bytes_put(out, &face->look->color, sizeof(Color));
        bytes_put(out, &face->look->emission, sizeof(Color));
        put_floats(out, (double[]){face->look->roughness, face->look->metalness}, 2);
        put_text(out, face->look->texture);
    }
    if (flags & NEW_SYMBOL)
        put_text(out, face->symbol);
    if (flags & NEW_KEY)
        put_text(out, key_of(face));
    if (face->form == FORM_INSTANCE)
        put_text(out, face->model);
    if (flags & HAS_UVS)
        put_floats(out, (const double *)face_uvs(face), face->count * 2);
    if (flags & HAS_COLORS)
        bytes_put(out, face->corners->colors, face->count * sizeof(Color));
    if (flags & HAS_NORMALS)
        put_floats(out, (const double *)face->corners->normals, face->count * 3);
}

void mesh_pack(Bytes *out, const Mesh *mesh, int srid, bool with_keys)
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
    bytes_u8(out, MESH_FORMAT);
    bytes_varint(out, srid);
    bytes_varint(out, weld.points.count);
    bytes_put(out, weld.points.items, weld.points.count * sizeof(Vec3));
    bytes_varint(out, mesh->count);
    const Face *previous = &no_face;
    each_face (face, mesh) {
        put_face(out, face, previous, numbers, with_keys);
        numbers += face->count;
        previous = face;
    }
}

static int take_count(Reader *in, size_t item_size)
{
    return reader_fits(in, reader_varint(in), item_size);
}

static double *take_floats(Reader *in, int count)
{
    double *values = NEW_ARRAY(double, reader_fits(in, count, sizeof(float)));
    for (int i = 0; i < count; i++) {
        float value = 0;
        reader_copy(in, &value, sizeof value);
        if (!isfinite(value))
            reader_refuse(in, "a number is not finite");
        values[i] = value;
    }
    return values;
}

static const char *take_optional_text(Reader *in)
{
    const char *text = reader_text(in);
    return *text ? text : NULL;
}

static void take_outline(Reader *in, Face *face, unsigned flags, const Vec3 *all, int known)
{
    static const int fewest[] = {[FORM_POLYGON] = 3, [FORM_LINE] = 2, [FORM_POINT] = 1, [FORM_INSTANCE] = 4};
    int least = fewest[face->form];
    face->count = take_count(in, 1);
    face->rings = flags & HAS_HOLES ? take_count(in, 1) : 1;
    bool fixed = face->form == FORM_POINT || face->form == FORM_INSTANCE;
    if (face->count < least || face->count > (fixed ? least : MAX_FACE_POINTS) ||
        (flags & HAS_HOLES && (face->form != FORM_POLYGON || face->rings < 2)))
        reader_refuse(in, "a face has the wrong number of points or rings");

    int *ends = flags & HAS_HOLES ? NEW_ARRAY(int, face->rings) : NULL;
    face->ends = ends;
    for (int ring = 0; ends && ring < face->rings; ring++) {
        uint64_t end = reader_varint(in);
        if (end > (uint64_t)face->count || (int)end - ring_start(face, ring) < least ||
            (ring == face->rings - 1 && (int)end != face->count))
            reader_refuse(in, "a face's rings do not add up");
        ends[ring] = (int)end;
    }
    Vec3 *points = NEW_ARRAY(Vec3, face->count);
    for (int i = 0; i < face->count; i++) {
        uint64_t number = reader_varint(in);
        if (number >= (uint64_t)known)
            reader_refuse(in, "a face names a point that is not there");
        points[i] = all[number];
    }
    face->points = points;
    face->x = EAST;
    face_orient(face, vec3_unit(face_area_vector(face), UP));
}

static const Tag *take_tags(Reader *in, const Tag *tags)
{
    for (uint64_t drop = reader_varint(in); drop > 0; drop--) {
        if (!tags)
            reader_refuse(in, "a face drops a tag that is not there");
        tags = tags->next;
    }
    for (int add = take_count(in, 2); add > 0; add--) {
        Tag *tag = NEW(Tag);
        tag->next = tags;
        tag->rule = reader_text(in);
        tag->name = reader_text(in);
        tags = tag;
    }
    return tags;
}

static const Look *take_look(Reader *in)
{
    Look *look = NEW(Look);
    reader_copy(in, &look->color, sizeof(Color));
    reader_copy(in, &look->emission, sizeof(Color));
    const double *finish = take_floats(in, 2);
    look->roughness = (float)clamped(finish[0], 0, 1);
    look->metalness = (float)clamped(finish[1], 0, 1);
    look->texture = take_optional_text(in);
    return look;
}

/* `face` comes in as the face before. */
static void take_face(Reader *in, Face *face, const Vec3 *points, int known)
{
    uint64_t flags = reader_varint(in);
    if (flags > ALL_FLAGS)
        reader_refuse(in, "a face has unknown flags");
    face->form = flags & FORM_BITS;
    take_outline(in, face, flags, points, known);
    if (flags & NEW_TAGS)
        face->tags = take_tags(in, face->tags);
    if (flags & NEW_LOOK)
        face->look = take_look(in);
    if (flags & NEW_SYMBOL)
        face->symbol = take_optional_text(in);
    if (flags & NEW_KEY)
        face->origin = COPY(Origin, &(Origin){reader_text(in)}, 1);
    face->model = face->form == FORM_INSTANCE ? reader_text(in) : NULL;
    face->corners = NULL;
    if (flags & HAS_UVS)
        face_edit_corners(face)->uvs = (Vec2 *)take_floats(in, face->count * 2);
    if (flags & HAS_COLORS)
        face_edit_corners(face)->colors = (const Color *)reader_take(in, face->count * sizeof(Color));
    if (flags & HAS_NORMALS)
        face_edit_corners(face)->normals = (Vec3 *)take_floats(in, face->count * 3);
}

Mesh mesh_unpack(const char *data, size_t size, int *srid)
{
    Reader in = {data, data + size, "mesh"};
    int format = reader_u8(&in);
    if (format != MESH_FORMAT)
        reader_refuse(&in,
                      text_printf("it has format %d, and this pg3d reads format %d", format, MESH_FORMAT));
    uint64_t stored_srid = reader_varint(&in);
    if (stored_srid > 999999)
        reader_refuse(&in, "its SRID is out of range");
    *srid = (int)stored_srid;

    int known = take_count(&in, sizeof(Vec3));
    const Vec3 *points = COPY(Vec3, reader_take(&in, known * sizeof(Vec3)), known);
    for (int i = 0; i < known; i++)
        if (!vec3_in_range(points[i]))
            reader_refuse(&in, "a coordinate is out of range");

    Mesh mesh = {0};
    Face face = no_face;
    int count = take_count(&in, 3);
    mesh_reserve(&mesh, count);
    while (mesh.count < count) {
        take_face(&in, &face, points, known);
        mesh_add(&mesh, &face);
    }
    if (in.at != in.end)
        reader_refuse(&in, "bytes follow its end");
    return mesh;
}
