/* The kernel's foundations, and its operations on cases whose answers can be worked out by hand. */
#include "spine.h"

#include "base/dictionary.h"
#include "geometry/ewkb.h"
#include "modelling/faces/extrude.h"
#include "geometry/planar/load.h"
#include "geometry/measure.h"
#include "modelling/faces/slice.h"

static void count_release(void *count)
{
    ++*(int *)count;
}

static void an_arena_releases_what_came_after_a_mark(void **state)
{
    int early = 0, late = 0;
    Arena *outer = arena_switch(arena_child(current_arena));
    const char *kept = text_printf("kept");
    arena_own(&early, count_release);
    ArenaMark mark = arena_mark(current_arena);
    size_t held = current_arena->held;
    arena_own(&late, count_release);
    allocate_zeroed(1, 1 << 20);
    arena_release(current_arena, mark);
    assert_true(early == 0 && late == 1);
    assert_int_equal(current_arena->held, held);
    assert_string_equal(kept, "kept");
    arena_switch(outer);
    arena_reset(outer);
    assert_true(early == 1 && late == 1);
}

static void allocate_eightfold(void *count)
{
    allocate(*(size_t *)count, 8);
}

static void an_arena_refuses_too_much(void **state)
{
    assert_refused(allocate_eightfold, &(size_t){SIZE_MAX / 4 + 2}, FAULT_LIMIT, "limit");
    current_arena->limit = 1 << 20;
    assert_refused(allocate_eightfold, &(size_t){1 << 20}, FAULT_LIMIT, "1 MB");
}

static void numbers_are_read_strictly_and_written_briefly(void **state)
{
    static const char *const nonsense[] = {"", " ", "12 m", "1,5", "0x10", "nan", "inf", "1e999", "--1"};
    double value = 0;
    for (int i = 0; i < COUNT_OF(nonsense); i++)
        assert_false(text_to_number(nonsense[i], &value));
    assert_true(text_to_number(" -1.25e1\r\n", &value) && value == -12.5);
    assert_string_equal(text_of_number(0.1), "0.1");
    assert_string_equal(text_of_number(0.1 + 0.2), "0.30000000000000004");
    assert_string_equal(text_of_number(-0.0), "0");
}

static void a_dictionary_keeps_every_key_as_it_grows(void **state)
{
    static char values[1000];
    Dictionary dictionary = {0};
    assert_null(dictionary_get(&dictionary, "0"));
    for (int i = 0; i < 2000; i++)
        dictionary_set(&dictionary, text_printf("%d", i / 2), &values[i % 2 ? i / 2 : 0]);
    assert_int_equal(dictionary.count, 1000);
    for (int i = 0; i < 1000; i++)
        assert_ptr_equal(dictionary_get(&dictionary, text_printf("%d", i)), &values[i]);
    assert_null(dictionary_get(&dictionary, "1000"));
}

static void an_extrusion_tags_its_faces_and_drops_the_tags_it_hands_out(void **state)
{
    Face lot = rectangle(10, 6);
    Mesh first = {0}, again = {0}, other = {0};
    extrude(&first, &lot, (Vec3){0, 0, 4}, "Lot");
    assert_near(tagged_area(&first, "Lot.Top"), 60, 1e-9);
    assert_near(tagged_area(&first, "Side"), 128, 1e-9);
    assert_near(tagged_area(&first, "Wall.Side"), 0, 0);
    assert_true(has_tag(first.faces, "Top"));

    extrude(&again, first.faces, (Vec3){0, 0, 1}, "Lot");
    assert_near(tagged_area(&again, "Lot.Top"), 60, 1e-9);
    assert_near(tagged_area(&again, "Lot.Bottom"), 60, 1e-9);
    extrude(&other, first.faces, (Vec3){0, 0, 1}, "Roof");
    assert_near(tagged_area(&other, "Lot.Top"), 152, 1e-9);
}

static void an_extrusion_of_no_height_is_its_top(void **state)
{
    Face lot = rectangle(10, 6);
    Mesh out = {0};
    extrude(&out, &lot, (Vec3){0}, "Lot");
    assert_int_equal(out.count, 1);
    assert_true(has_tag(out.faces, "Top"));
}

static Mesh sliced(Piece a, Piece b, Piece c)
{
    Face wall = rectangle(10, 1);
    Mesh out = {0};
    slice(&out, &wall, AXIS_X, (Piece[]){a, b, c}, (const char *[]){"A", "B", "C"}, 3, "Wall");
    return out;
}

static void assert_widths(Mesh mesh, int count, double a, double b, double c)
{
    assert_int_equal(mesh.count, count);
    assert_near(mesh_area(&mesh), 10, 1e-9);
    assert_near(tagged_area(&mesh, "A"), a, 1e-6);
    assert_near(tagged_area(&mesh, "B"), b, 1e-6);
    assert_near(tagged_area(&mesh, "C"), c, 1e-6);
}

static void slice_negative(void *unused)
{
    sliced((Piece){1, 0}, (Piece){-1, 0}, (Piece){1, 0});
}

static void pieces_are_laid_from_the_origin(void **state)
{
    assert_widths(sliced((Piece){0, 1}, (Piece){1, 0}, (Piece){0, 2}), 3, 3, 1, 6);
    assert_widths(sliced((Piece){7, 0}, (Piece){7, 0}, (Piece){7, 0}), 2, 7, 3, 0);
    assert_widths(sliced((Piece){6, 0}, (Piece){0, 1}, (Piece){6, 0}), 2, 6, 0, 4);
    assert_widths(sliced((Piece){1, 0}, (Piece){2, 0}, (Piece){3, 0}), 4, 1, 2, 3);
    assert_widths(sliced((Piece){5, 0}, (Piece){4.9999999, 0}, (Piece){0, 1}), 2, 5, 5, 0);
    assert_refused(slice_negative, NULL, FAULT_VALUE, "size 2 is negative");
}

static int load(Mesh *out, const Vec3 *points, int count)
{
    Bytes ewkb = {0};
    ewkb_write_face(&ewkb, &(Face){.points = points, .count = count, .rings = 1}, 32629);
    assert_int_equal(ewkb_srid(ewkb.data, ewkb.size), 32629);
    Sketch sketch = ewkb_read(ewkb.data, ewkb.size, 0.01);
    *out = (Mesh){0};
    return load_sketch(out, &sketch, 1);
}

static void loading_rewinds_and_drops_repeats_without_a_word(void **state)
{
    Mesh mesh;
    assert_int_equal(load(&mesh, (Vec3[]){{0, 0, 0}, {0, 9, 0}, {0, 9, 0}, {4, 9, 0}, {4, 0, 0}}, 5), 0);
    assert_true(mesh.count == 1 && mesh.faces[0].count == 4);
    assert_near(area_along(mesh.faces, UP), 36, 1e-9);
    assert_near(mesh.faces[0].x.y, 1, 1e-12);
}

static void loading_keeps_both_lobes_of_a_bow_tie(void **state)
{
    Mesh mesh;
    assert_int_equal(load(&mesh, (Vec3[]){{0, 0, 7}, {10, 10, 7}, {10, 0, 7}, {0, 10, 7}}, 4),
                     MENDED_POLYGON);
    assert_int_equal(mesh.count, 2);
    each_face (face, &mesh)
        assert_near(area_along(face, UP), 25, 1e-9);
    assert_true(mesh_bounds(&mesh).low.z == 7 && mesh_bounds(&mesh).high.z == 7);
}

static void loading_fills_in_unknown_heights(void **state)
{
    Mesh mesh;
    assert_int_equal(load(&mesh, (Vec3[]){{0, 0, NAN}, {4, 0, 12}, {4, 4, -9999}, {0, 4, 12}}, 4), MENDED_Z);
    assert_true(mesh_bounds(&mesh).low.z == 12 && mesh_bounds(&mesh).high.z == 12);
}

static void loading_keeps_the_winding_of_a_wall(void **state)
{
    Mesh mesh;
    assert_int_equal(load(&mesh, (Vec3[]){{0, 0, 0}, {4, 0, 0}, {4, 0, 3}, {0, 0, 3}}, 4), 0);
    assert_near(mesh.faces[0].normal.y, -1, 1e-12);
    assert_near(face_scope(mesh.faces).y.z, 1, 1e-12);
}

static void read_ewkb(void *bytes)
{
    ewkb_read(((Bytes *)bytes)->data, ((Bytes *)bytes)->size, 0.01);
}

static void ewkb_round_trips_and_is_refused_when_cut_short(void **state)
{
    uint64_t seed = 5;
    Mesh mesh = {0};
    for (int i = 0; i < 6; i++) {
        Face face = random_outline(&seed);
        mesh_add(&mesh, &face);
    }
    Bytes ewkb = {0};
    ewkb_write_mesh(&ewkb, &mesh, 0);
    Sketch sketch = ewkb_read(ewkb.data, ewkb.size, 0.01);
    assert_int_equal(sketch.mesh.count, 6);
    for (int i = 0; i < 6; i++)
        assert_near(area_along(&sketch.mesh.faces[i], UP), area_along(&mesh.faces[i], UP), 1e-9);
    for (size_t size = 0; size < ewkb.size; size += 7)
        assert_refused(read_ewkb, &(Bytes){duplicate(ewkb.data, size, 1), size, 0}, FAULT_CORRUPT, "invalid");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(an_arena_releases_what_came_after_a_mark),
        ARENA_TEST(an_arena_refuses_too_much),
        ARENA_TEST(numbers_are_read_strictly_and_written_briefly),
        ARENA_TEST(a_dictionary_keeps_every_key_as_it_grows),
        ARENA_TEST(an_extrusion_tags_its_faces_and_drops_the_tags_it_hands_out),
        ARENA_TEST(an_extrusion_of_no_height_is_its_top),
        ARENA_TEST(pieces_are_laid_from_the_origin),
        ARENA_TEST(loading_rewinds_and_drops_repeats_without_a_word),
        ARENA_TEST(loading_keeps_both_lobes_of_a_bow_tie),
        ARENA_TEST(loading_fills_in_unknown_heights),
        ARENA_TEST(loading_keeps_the_winding_of_a_wall),
        ARENA_TEST(ewkb_round_trips_and_is_refused_when_cut_short),
    };
    return cmocka_run_group_tests_name("kernel", tests, NULL, NULL);
}
