/* Shapes on CityJSON's grid of millimetres, as a validator reads them. */
#include "outlines.h"

#include "formats/cityjson/rounding.h"
#include "geometry/solid/validity.h"
#include "modelling/faces/extrude.h"
#include "modelling/roofs/roof.h"

/* Its polygons are valid, and none has an edge of a single step, whose ends a validator may weld. */
static void assert_sound(const Mesh *polygons)
{
    Solid solid = solid_of(polygons, SNAP);
    const Flaw *flaws = polygon_flaws(&solid);
    for (int i = 0; i < solid.facets.count; i++)
        assert_int_equal(flaws[i], FLAW_NONE);
    each_face (face, polygons)
        each_edge (a, b, face) {
            assert_near(remainder(face->points[a].x * 1000, 1), 0, 1e-5);
            assert_true(vec3_distance(face->points[a], face->points[b]) > 1.2 * SNAP);
        }
}

static void houses_with_tiny_edges_stay_solid(void **state)
{
    uint64_t seed = 3;
    for (int i = 0; i < 300; i++) {
        ArenaMark mark = arena_mark(current_arena);
        double jog = between(&seed, 0.0011, i % 2 ? 0.003 : 0.03);
        Face plain =
            face_new((Vec3[]){{0, 0, 0}, {5, 0, 0}, {5, jog, 0}, {9, jog, 0}, {9, 6, 0}, {0, 6, 0}}, 6);
        Face outline = placed(&plain, 0, i, (Vec3){between(&seed, 0, 99), between(&seed, 0, 99), 0});
        Mesh block = {0}, house = {0};
        extrude(&block, &outline, (Vec3){0, 0, 4}, "R");
        each_face (face, &block)
            if (has_tag(face, "Top"))
                roof_build(&house, face, &(Roof){ROOF_HIP, 35, NAN, 0, NAN, NAN, 20}, "R");
            else
                mesh_add(&house, face);
        Rounded rounded = round_polygons(&house, false, true);
        assert_true(rounded.embodied);
        assert_int_equal(rounded.bodies.count, 1);
        assert_sound(rounded.bodies.items->items);
        assert_near(mesh_volume(rounded.bodies.items->items), mesh_volume(&house), 0.001 * mesh_area(&house));
        arena_release(current_arena, mark);
    }
}

static void a_surface_with_a_narrow_neck_stays_simple(void **state)
{
    Face plain = face_new((Vec3[]){{0, 0, 0}, {9, 0, 0}, {9, 3, 0}, {4, 0.0003, 0}, {0, 3, 0}}, 5);
    for (int i = 0; i < 100; i++) {
        Face face = placed(&plain, 0.5, i, (Vec3){i * 0.3337, 0, 0});
        Rounded rounded = round_polygons(&(Mesh){&face, 1}, false, false);
        assert_sound(&rounded.rest);
        assert_near(mesh_area(&rounded.rest), face_area(&plain), 0.03);
    }
}

static void a_sloping_sliver_goes_as_triangles(void **state)
{
    Face plain = rectangle(3, 0.004), sloping = placed(&plain, 0.5, 1, (Vec3){0});
    assert_int_equal(round_polygons(&(Mesh){&plain, 1}, false, false).rest.count, 1);
    assert_int_equal(round_polygons(&(Mesh){&sloping, 1}, false, false).rest.count, 2);
}

static void add_block(Mesh *mesh, Vec3 corner, Vec3 size, double turn)
{
    Mesh box = {0};
    Face blank = face_new(NULL, 0);
    mesh_add_box(&box, &blank, corner, (Vec3[]){{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}});
    each_face (face, &box) {
        Face turned = placed(face, 0, turn, (Vec3){0});
        mesh_add(mesh, &turned);
    }
}

static void parts_that_touch_do_not_come_to_overlap(void **state)
{
    int united = 0;
    for (int turn = 0; turn < 40; turn++) {
        Mesh steps = {0}, all = {0};
        add_block(&steps, (Vec3){0}, (Vec3){8, 9, 6}, turn);
        add_block(&steps, (Vec3){8, 2, 1}, (Vec3){5, 4, 3}, turn);
        Rounded rounded = round_polygons(&steps, false, true);
        each_item (body, rounded.bodies)
            mesh_append(&all, body->items);
        Solid exact = solid_of(&all, EPSILON);
        assert_int_equal(solid_check(&exact).flaw, FLAW_NONE);
        assert_near(solid_volume(&exact), 492, 0.3);
        united += rounded.bodies.count == 1;
    }
    assert_in_range(united, 1, 39);
}

static void a_sign_with_two_sides_is_a_trimming(void **state)
{
    Mesh house = {0};
    add_block(&house, (Vec3){0}, (Vec3){8, 9, 6}, 0);
    Face plain = rectangle(2, 1), front = placed(&plain, 1, 0, (Vec3){1, 1, 7}), back = face_reversed(&front);
    mesh_add(&house, &front);
    mesh_add(&house, &back);
    Rounded rounded = round_polygons(&house, false, true);
    assert_true(rounded.embodied);
    assert_int_equal(rounded.bodies.count, 1);
    assert_int_equal(rounded.rest.count, 2);
}

/* Each triangle turns less than 20 degrees from the polygon, but more from another. */
static void a_fold_is_measured_between_triangles(void **state)
{
    Face face = face_new((Vec3[]){{-0.02, 0, 0}, {0, -0.015, 0.005}, {0.02, 0, 0}, {0, 0.015, 0.005}}, 4);
    Solid solid = solid_of(&(Mesh){&face, 1}, SNAP);
    assert_int_equal(*polygon_flaws(&solid), FLAW_FOLDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(houses_with_tiny_edges_stay_solid),
                                       ARENA_TEST(a_surface_with_a_narrow_neck_stays_simple),
                                       ARENA_TEST(a_sloping_sliver_goes_as_triangles),
                                       ARENA_TEST(parts_that_touch_do_not_come_to_overlap),
                                       ARENA_TEST(a_sign_with_two_sides_is_a_trimming),
                                       ARENA_TEST(a_fold_is_measured_between_triangles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
