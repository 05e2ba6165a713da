/* The stored form of a mesh, as docs/storage.md lays it out. */
#include "spine.h"

#include "modelling/faces/extrude.h"
#include "geometry/pack.h"
#include "geometry/uv.h"

static Bytes packed(const Mesh *mesh)
{
    Bytes bytes = {0};
    mesh_pack(&bytes, mesh, 32629, true);
    return bytes;
}

/* A solid whose faces differ in everything that is stored, then a line, a point and an instance. */
static Mesh motley(uint64_t *seed)
{
    static const Origin origins[] = {{"7"}, {"way/8"}};
    static const Fact use = {NULL, "use", FACT_TEXT, .text = "shop"},
                      floors = {&use, "floors", FACT_NUMBER, 3};
    static const CityObject house = {.type = "Building"}, wing = {&house, "east", "+Wing", "2.2", &use, true};
    Face outline = random_outline(seed), face = placed_by_chance(&outline, seed);
    Mesh mesh = {0};
    extrude(&mesh, &face, vec3_scale(face.normal, 3), "Edifício");
    for (Face *each = mesh.faces; each < mesh.faces + mesh.count; each++) {
        each->origin = &origins[next_chance(seed) < 0.5];
        each->symbol = next_chance(seed) < 0.5 ? "Wall" : NULL;
        if (next_chance(seed) < 0.3)
            *face_edit_look(each) = (Look){{1, 2, 3, 4}, {5, 6, 7, 8}, 0.25F, 0.5F, "brick"};
        if (next_chance(seed) < 0.2) {
            Look *look = face_edit_look(each);
            look->material = "stone", look->maps[MAP_OCCLUSION] = "joints", look->alpha = ALPHA_MASK,
            look->cutoff = 0.5F;
        }
        if (next_chance(seed) < 0.4)
            face_edit_meaning(each)->surface = next_chance(seed) < 0.5 ? "RoofSurface" : "+Panel";
        if (next_chance(seed) < 0.4)
            face_edit_meaning(each)->object = next_chance(seed) < 0.5 ? &wing : &house;
        if (next_chance(seed) < 0.4)
            face_edit_meaning(each)->facts = &floors;
        if (next_chance(seed) < 0.3)
            each->tags = next_chance(seed) < 0.5 ? NULL : tagger_give(&(Tagger){each->tags, "Wall"}, "Door");
        if (next_chance(seed) < 0.2) {
            Color *colors = NEW_ZEROED(Color, each->count);
            Vec3 *normals = NEW_ZEROED(Vec3, each->count);
            colors[1].g = 200, normals[2].y = 1;
            *face_edit_corners(each) = (Corners){colors, normals, NULL};
        }
    }
    for (FaceForm form = FORM_LINE; form <= FORM_INSTANCE; form++) {
        Face other = rectangle(2, 3);
        other.form = form;
        other.count = form == FORM_POINT ? 1 : 4;
        other.model = form == FORM_INSTANCE ? "bench" : NULL;
        other.origin = origins;
        mesh_add(&mesh, &other);
    }
    return mesh;
}

static void assert_same_face(const Face *got, const Face *want)
{
    assert_true(got->form == want->form && got->count == want->count && got->rings == want->rings);
    assert_memory_equal(got->points, want->points, want->count * sizeof(Vec3));
    for (int ring = 0; ring < want->rings; ring++)
        assert_int_equal(ring_end(got, ring), ring_end(want, ring));
    assert_true(text_equal(got->symbol, want->symbol) && text_equal(got->model, want->model));
    assert_string_equal(got->origin->key, want->origin->key);
    assert_true(looks_equal(got->look, want->look));
    Semantics is = face_meaning(got), was = face_meaning(want);
    assert_true(text_equal(is.surface, was.surface) && objects_equal(is.object, was.object) &&
                facts_equal(is.facts, was.facts));
    const Tag *a = got->tags, *b = want->tags;
    for (; a && b; a = a->next, b = b->next)
        assert_true(text_equal(a->rule, b->rule) && text_equal(a->name, b->name));
    assert_true(!a && !b);
    const Vec2 *uvs[] = {face_uvs(got), face_uvs(want)};
    for (int i = 0; i < want->count && want->form == FORM_POLYGON; i++) {
        assert_int_equal(corner_color(got, i).g, corner_color(want, i).g);
        assert_near(vec3_distance(corner_normal(got, i), corner_normal(want, i)), 0, 1e-6);
        if (look_has_images(want->look))
            assert_near(vec2_length(vec2_sub(uvs[0][i], uvs[1][i])), 0, 1e-6);
    }
}

static void a_mesh_comes_back_as_it_went_in(void **state)
{
    for (uint64_t round = 0; round < 100; round++) {
        Mesh mesh = motley(&(uint64_t){round << 20});
        Bytes bytes = packed(&mesh);
        int srid = 0;
        Mesh back = mesh_unpack(bytes.data, bytes.size, &srid);
        assert_int_equal(srid, 32629);
        assert_int_equal(back.count, mesh.count);
        for (int i = 0; i < mesh.count; i++)
            assert_same_face(&back.faces[i], &mesh.faces[i]);
    }
}

static void unpack(void *bytes)
{
    mesh_unpack(((Bytes *)bytes)->data, ((Bytes *)bytes)->size, &(int){0});
}

static void a_mesh_of_the_wrong_length_or_format_is_refused(void **state)
{
    Mesh mesh = motley(&(uint64_t){3});
    Bytes bytes = packed(&mesh);
    for (size_t size = 0; size < bytes.size; size++)
        assert_refused(unpack, &(Bytes){duplicate(bytes.data, size, 1), size, 0}, FAULT_CORRUPT,
                       "invalid mesh");
    bytes_u8(&bytes, 0);
    assert_refused(unpack, &bytes, FAULT_CORRUPT, "bytes follow its end");
    bytes.data[0] = 99;
    assert_refused(unpack, &bytes, FAULT_CORRUPT, "format 99");
}

static void the_bytes_are_those_that_the_manual_describes(void **state)
{
    static const Vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    static const char header[] = "\x02\xf5\xfe\x01\x03", faces[] = "\x01\x04\x03\x00\x01\x02\x00\x01Lot\0Top";
    Face face = face_new(points, 3);
    face.tags = &(Tag){NULL, "Lot", "Top"};
    Mesh mesh = mesh_of(&face);
    Bytes got = packed(&mesh), want = {0};
    bytes_puts(&want, header);
    bytes_put(&want, points, sizeof points);
    bytes_put(&want, faces, sizeof faces);
    assert_int_equal(got.size, want.size);
    assert_memory_equal(got.data, want.data, want.size);

    want.data[0] = 1;
    assert_string_equal(mesh_unpack(want.data, want.size, &(int){0}).faces->tags->name, "Top");
    PackedTexts texts = mesh_texts(want.data, want.size);
    assert_true(texts.count == 2 && text_equal(texts.items[0], "Lot") && text_equal(texts.items[1], "Top"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_mesh_comes_back_as_it_went_in),
        ARENA_TEST(a_mesh_of_the_wrong_length_or_format_is_refused),
        ARENA_TEST(the_bytes_are_those_that_the_manual_describes),
    };
    return cmocka_run_group_tests_name("pack", tests, NULL, NULL);
}
