/* Reads the stored form of a mesh. Format 1 is format 2 without its later flags. */
#include "geometry/pack.h"

#include "geometry/pack_layout.h"

typedef struct Unpacker {
    Reader reader;      /* first, so that take_text() finds the rest */
    PackedTexts *texts; /* or NULL */
} Unpacker;

/* Every text is read here, so that mesh_texts() misses none. */
static const char *take_text(Reader *in)
{
    const char *text = reader_text(in);
    PackedTexts *texts = ((Unpacker *)in)->texts;
    if (texts)
        seq_push(*texts, text);
    return text;
}

static int take_count(Reader *in, size_t item_size)
{
    return reader_fits(in, reader_varint(in), item_size);
}

static int take_choice(Reader *in, int choices)
{
    int choice = reader_u8(in);
    if (choice >= choices)
        reader_refuse(in, "a face has a value of an unknown kind");
    return choice;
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
    const char *text = take_text(in);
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
        tag->rule = take_text(in);
        tag->name = take_text(in);
        tags = tag;
    }
    return tags;
}

static const Look *take_look(Reader *in, bool with_material)
{
    Look *look = NEW(Look);
    reader_copy(in, &look->color, sizeof(Color));
    reader_copy(in, &look->emission, sizeof(Color));
    const double *finish = take_floats(in, 2);
    look->roughness = (float)clamped(finish[0], 0, 1);
    look->metalness = (float)clamped(finish[1], 0, 1);
    look->texture = take_optional_text(in);
    if (!with_material)
        return look;
    look->material = take_optional_text(in);
    for (MapKind kind = 0; kind < MAP_KINDS; kind++)
        look->maps[kind] = take_optional_text(in);
    look->alpha = take_choice(in, ALPHA_BLEND + 1);
    look->cutoff = (float)clamped(*take_floats(in, 1), 0, 1);
    return look;
}

static const char *take_name(Reader *in)
{
    int name = take_choice(in, FIRST_COMMON_NAME + COUNT_OF(common_names));
    return name == NO_NAME      ? NULL
           : name == SPELT_NAME ? take_optional_text(in)
                                : common_names[name - FIRST_COMMON_NAME];
}

static const Fact *take_facts(Reader *in)
{
    const Fact *first = NULL, **link = &first;
    for (int kind; (kind = take_choice(in, FACT_JSON + 2));) {
        Fact *fact = NEW(Fact);
        fact->kind = kind - 1;
        fact->name = take_text(in);
        if (fact->kind == FACT_NUMBER)
            reader_copy(in, &fact->number, sizeof(double));
        else
            fact->text = take_text(in);
        if (!isfinite(fact->number))
            reader_refuse(in, "a number is not finite");
        *link = fact;
        link = &fact->next;
    }
    return first;
}

static const CityObject *take_objects(Reader *in)
{
    const CityObject *innermost = NULL, **link = &innermost;
    for (int kind, depth = 1; (kind = take_choice(in, 3)); depth++) {
        if (depth > MAX_OBJECT_DEPTH)
            reader_refuse(in, "its objects nest too deeply");
        CityObject *object = NEW(CityObject);
        object->imported = kind == 2;
        object->id = take_optional_text(in);
        object->type = take_name(in);
        object->lod = take_name(in);
        object->facts = take_facts(in);
        *link = object;
        link = &object->parent;
    }
    return innermost;
}

static void take_meaning(Reader *in, Semantics *meaning, unsigned flags)
{
    if (flags & NEW_SURFACE)
        meaning->surface = take_name(in);
    if (flags & NEW_OBJECT)
        meaning->object = take_objects(in);
    if (flags & NEW_FACTS)
        meaning->facts = take_facts(in);
}

typedef SEQ(const Original *) Originals;

static Mesh take_faces(Reader *in, bool in_original);

static const Original *take_original(Reader *in, Originals *earlier)
{
    uint64_t number = reader_varint(in);
    if (number > (uint64_t)earlier->count)
        reader_refuse(in, "an instance names an original that is not there");
    if (number)
        return earlier->items[number - 1];
    Original *original = NEW(Original);
    reader_copy(in, &original->size, sizeof(Vec3));
    Vec3 size = original->size;
    if (!vec3_in_range(size) || lesser(size.x, lesser(size.y, size.z)) < EPSILON)
        reader_refuse(in, "an original's size is out of range");
    original->mesh = take_faces(in, true);
    if (original->mesh.count == 0)
        reader_refuse(in, "an original is empty");
    seq_push(*earlier, original);
    return original;
}

/* `face` comes in as the face before. `originals` is NULL within one. */
static void take_face(Reader *in, Face *face, const Vec3 *points, int known, Originals *originals)
{
    uint64_t flags = reader_varint(in);
    if (flags > ALL_FLAGS)
        reader_refuse(in, "a face has unknown flags");
    face->form = flags & FORM_BITS;
    if ((!originals && face->form != FORM_POLYGON) || (flags & HAS_ORIGINAL && face->form != FORM_INSTANCE))
        reader_refuse(in, "an original holds more than polygons, or belongs to no instance");
    take_outline(in, face, flags, points, known);
    if (flags & NEW_TAGS)
        face->tags = take_tags(in, face->tags);
    if (flags & NEW_LOOK)
        face->look = take_look(in, flags & HAS_MATERIAL);
    if (flags & NEW_SYMBOL)
        face->symbol = take_optional_text(in);
    if (flags & NEW_KEY)
        face->origin = COPY(Origin, &(Origin){take_text(in)}, 1);
    if (flags & (NEW_SURFACE | NEW_OBJECT | NEW_FACTS))
        take_meaning(in, face_edit_meaning(face), flags);
    face->model = face->form == FORM_INSTANCE ? take_text(in) : NULL;
    face->corners = NULL;
    if (flags & HAS_UVS)
        face_edit_corners(face)->uvs = (Vec2 *)take_floats(in, face->count * 2);
    if (flags & HAS_COLORS)
        face_edit_corners(face)->colors = (const Color *)reader_take(in, face->count * sizeof(Color));
    if (flags & HAS_NORMALS)
        face_edit_corners(face)->normals = (Vec3 *)take_floats(in, face->count * 3);
    face->original = flags & HAS_ORIGINAL && originals ? take_original(in, originals) : NULL;
}

static Mesh take_faces(Reader *in, bool in_original)
{
    int known = take_count(in, sizeof(Vec3));
    const Vec3 *points = COPY(Vec3, reader_take(in, known * sizeof(Vec3)), known);
    for (int i = 0; i < known; i++)
        if (!vec3_in_range(points[i]))
            reader_refuse(in, "a coordinate is out of range");

    Mesh mesh = {0};
    Face face = no_face;
    Originals originals = {0};
    int count = take_count(in, 3);
    mesh_reserve(&mesh, count);
    while (mesh.count < count) {
        take_face(in, &face, points, known, in_original ? NULL : &originals);
        mesh_add(&mesh, &face);
    }
    return mesh;
}

static Mesh take_mesh(Reader *in, int *srid)
{
    int format = reader_u8(in);
    if (format < 1 || format > MESH_FORMAT)
        reader_refuse(
            in, text_printf("it has format %d, and this pg3d reads formats 1 to %d", format, MESH_FORMAT));
    uint64_t stored_srid = reader_varint(in);
    if (stored_srid > 999999)
        reader_refuse(in, "its SRID is out of range");
    *srid = (int)stored_srid;

    Mesh mesh = take_faces(in, false);
    if (in->at != in->end)
        reader_refuse(in, "bytes follow its end");
    return mesh;
}

Mesh mesh_unpack(const char *data, size_t size, int *srid)
{
    Unpacker unpacker = {{data, data + size, "mesh"}, NULL};
    return take_mesh(&unpacker.reader, srid);
}

PackedTexts mesh_texts(const char *data, size_t size)
{
    PackedTexts texts = {0};
    Unpacker unpacker = {{data, data + size, "mesh"}, &texts};
    take_mesh(&unpacker.reader, &(int){0});
    return texts;
}
