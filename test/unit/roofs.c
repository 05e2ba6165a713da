#include "outlines.h"

#include "geometry/solid/solid.h"
#include "modelling/faces/extrude.h"
#include "modelling/roofs/dormer.h"
#include "modelling/roofs/roof.h"

static Roof roof_of(RoofForm form, double degrees, double height)
{
    return (Roof){form, degrees, height, .direction = NAN, .knee = NAN, .upper_degrees = 20};
}

/* The roof and the polygon under it, which together must be a closed solid. */
static Mesh roofed(const Face *face, Roof roof)
{
    Mesh solid = {0};
    assert_true(roof_build(&solid, face, &roof, "R"));
    Face floor = face_reversed(face);
    mesh_add(&solid, &floor);
    /* A gable under a verge may start part of the way along an edge of the floor. */
    Mesh mended = {0};
    Solid model = solid_of(&solid, 10 * EPSILON);
    solid_mesh(&mended, &model);
    assert_watertight(count_tagged(&solid, "Verge") ? &mended : &solid);
    return solid;
}

static void gables_stand_at_the_end_of_each_wing(void **state)
{
    static const struct {
        const char *outline;
        int gables;
    } plans[] = {{"POLYGON((0 0,6 0,6 6,0 6,0 0))", 2},
                 {"POLYGON((0 0,16 0,16 6,6 6,6 14,0 14,0 0))", 2},
                 {"POLYGON((0 0,18 0,18 6,12 6,12 14,6 14,6 6,0 6,0 0))", 3},
                 {"POLYGON((0 0,20 0,20 14,14 14,14 6,6 6,6 14,0 14,0 0))", 2},
                 {"POLYGON((0 0,6 0,6 6,12 6,12 0,18 0,18 18,12 18,12 12,6 12,6 18,0 18,0 0))", 4},
                 {"POLYGON((0 0,15 0,15 2,15 6,0 6,0 0))", 2},
                 {"POLYGON((0 0,15 0,15 5.999,14.999 6,0 6,0 0))", 2},
                 {"POLYGON((0 0,18 0,18 18,0 18,0 0),(6 6,6 12,12 12,12 6,6 6))", 0}};
    for (int i = 0; i < COUNT_OF(plans); i++)
        for (int turn = 0; turn < 20; turn++) {
            Face plain = outline_of(plans[i].outline), face = turn ? on_the_map(&plain, turn) : plain;
            Mesh solid = roofed(&face, roof_of(ROOF_GABLE, 45, NAN));
            assert_near(tagged_area(&solid, "Gable"), plans[i].gables * 9, 1e-3);
            assert_near(plan_area(&solid, "Gable"), 0, 1e-6);
            assert_near(tagged_area(&solid, "Slope"), face_area(&face) * sqrt(2), 1e-5);
        }
}

static void each_form_has_its_volume(void **state)
{
    Face lot = rectangle(10, 6), circle = star_outline(0, 360, 5, 0);
    static const struct {
        RoofForm form;
        double volume;
    } forms[] = {{ROOF_HIP, 36 + 36},
                 {ROOF_GABLE, 90},
                 {ROOF_SHED, 90},
                 {ROOF_PYRAMID, 60},
                 {ROOF_GAMBREL, 10 * (0.9 * 1.8 + 2.1 * 4.8)},
                 {ROOF_HALF_HIP, 90 - 2 * 1.2 * 1.2 * 1.2 / 3}};
    for (int i = 0; i < COUNT_OF(forms); i++) {
        Mesh solid = roofed(&lot, roof_of(forms[i].form, NAN, 3));
        assert_near(mesh_volume(&solid), forms[i].volume, 1e-6);
    }
    Mesh vault = roofed(&lot, roof_of(ROOF_VAULT, NAN, NAN)),
         dome = roofed(&circle, roof_of(ROOF_DOME, NAN, NAN));
    assert_near(mesh_volume(&vault), 10 * 10 * 4.5 * sin(M_PI / 10), 1e-6);
    assert_near(mesh_volume(&dome) / (2 * M_PI * 125 / 3), 0.983, 0.001); /* cos^2 of half a tier's angle */

    Roof steep = roof_of(ROOF_MANSARD, to_degrees(atan(2)), NAN);
    steep.knee = 2, steep.upper_degrees = 45;
    Mesh mansard = roofed(&lot, steep);
    assert_near(mesh_volume(&mansard), 2 * (60 + 4 * 45 + 32) / 6.0 + 16 * 2 / 3.0 + 4 * 4, 1e-6);
}

static void an_angle_and_a_height_both_limit(void **state)
{
    Face lot = rectangle(10, 6);
    Mesh low = roofed(&lot, roof_of(ROOF_HIP, 45, 2)), high = roofed(&lot, roof_of(ROOF_HIP, 45, 9));
    assert_near(mesh_bounds(&low).high.z, 2, 1e-7);
    assert_near(mesh_bounds(&high).high.z, 3, 1e-7);
    assert_int_equal(roofed(&lot, roof_of(ROOF_DOME, NAN, 0)).count, 2);
}

static void a_direction_turns_the_roof_to_the_nearest_wall(void **state)
{
    Face lot = rectangle(10, 6);
    Roof shed = roof_of(ROOF_SHED, 45, NAN), gable = roof_of(ROOF_GABLE, 45, NAN);
    shed.direction = gable.direction = 100;
    Mesh east = roofed(&lot, shed), across = roofed(&lot, gable);
    assert_near(east.faces[0].normal.x, sqrt(0.5), 1e-9);
    assert_near(mesh_bounds(&east).high.z, 10, 1e-9);
    assert_near(tagged_area(&across, "Gable"), 2 * 25, 1e-9);
    shed.direction = 45;
    assert_near(roofed(&lot, shed).faces[0].normal.y, 0.5, 1e-9);
}

static void a_hip_turns_to_its_direction(void **state)
{
    Face lot = rectangle(12, 9);
    Roof hip = roof_of(ROOF_HIP, NAN, 3);
    hip.direction = 90;
    Mesh solid = roofed(&lot, hip);
    assert_int_equal(count_tagged(&solid, "Slope"), 4);
    assert_near(mesh_volume(&solid), 12 * 3 * (2 * 9 + 3) / 6.0, 1e-6); /* a wedge with a ridge of 3 m */
}

static void an_end_with_a_bay_keeps_its_gable(void **state)
{
    static const char *const plans[] = {"POLYGON((0 0,20 0,20 3,21 4,21 6,20 7,20 10,0 10,0 0))",
                                        "POLYGON((0 0,20 0,20 3,21 3,21 7,20 7,20 10,0 10,0 0))",
                                        "POLYGON((0 0,20 0,21 5,20 10,0 10,0 0))"};
    for (int i = 0; i < COUNT_OF(plans); i++)
        for (int turn = 0; turn < 20; turn++) {
            Face plain = outline_of(plans[i]), face = on_the_map(&plain, turn);
            Mesh solid = roofed(&face, roof_of(ROOF_GABLE, 45, NAN));
            assert_int_equal(count_tagged(&solid, "Slope"), 2);
        }
}

static void an_onion_swells_beyond_its_drum(void **state)
{
    Face drum = star_outline(0, 16, 5, 0);
    Mesh solid = roofed(&drum, roof_of(ROOF_ONION, NAN, 14));
    assert_near(mesh_bounds(&solid).high.x, 1.28 * face_bounds(&drum).high.x, 1e-6);
    assert_near(mesh_bounds(&solid).high.z, 14, 1e-6);
}

static void dormers_and_chimneys_close_on_their_slope(void **state)
{
    Face cell = outline_of("POLYGON((0 0,2 0,2 3,0 3,0 0))");
    Mesh shed = roofed(&cell, (Roof){ROOF_SHED, 45, NAN, .direction = 180}), dormer = {0}, chimney = {0},
         mended = {0};
    Face under = face_reversed(shed.faces);
    add_dormer(&dormer, shed.faces, 45, "R");
    assert_near(tagged_area(&dormer, "Front"), 2 * 2 + 1, 1e-9);
    assert_near(plan_area(&dormer, "Slope"), 6, 1e-9);
    mesh_add(&dormer, &under);
    Solid solid = solid_of(&dormer, EPSILON);
    solid_mesh(&mended, &solid);
    assert_near(mesh_volume(&mended), 4 + 2 + 1 / 3.0, 1e-9);
    extrude_to(&chimney, shed.faces, 5, "R");
    assert_watertight(&chimney);
    assert_near(mesh_volume(&chimney), 6 * 3.5, 1e-9);
}

static void build_dormer(void *cell)
{
    add_dormer(&(Mesh){0}, cell, 45, "R");
}

static void a_dormer_refuses_a_cell_that_lacks_a_corner(void **state)
{
    Face cell = outline_of("POLYGON((0 0,2 0,2 2.99,1.99 3,0 3,0 0))");
    Mesh shed = roofed(&cell, (Roof){ROOF_SHED, 45, NAN, .direction = 180});
    assert_refused(build_dormer, shed.faces, FAULT_VALUE, "rectangle");
}

static void an_overhang_has_a_soffit(void **state)
{
    Face lot = outline_of("POLYGON((0 0,16 0,16 6,6 6,6 14,0 14,0 0))");
    for (RoofForm form = ROOF_HIP; form <= ROOF_HALF_HIP; form++) {
        Roof roof = roof_of(form, 30, NAN);
        roof.overhang = 0.5;
        Mesh solid = roofed(&lot, roof);
        assert_near(plan_area(&solid, "Soffit"), -(60 * 0.5 + 1), 1e-6);
        assert_near(plan_area(&solid, "Slope"), 144 + 31, 1e-6);
    }
}

static void a_gable_stays_on_its_wall(void **state)
{
    Face plain = rectangle(10, 6);
    for (int turn = 0; turn < 20; turn++) {
        Face lot = on_the_map(&plain, turn);
        Roof roof = roof_of(ROOF_GABLE, 45, NAN);
        roof.overhang = 0.5;
        Mesh solid = roofed(&lot, roof);
        assert_near(tagged_area(&solid, "Gable"), 2 * 9, 1e-6);
        assert_near(tagged_area(&solid, "Verge"), 2 * (3.5 * 3.5 - 9), 1e-6);
        assert_near(mesh_volume(&solid), 11 * 3.5 * 3.5 - 9, 1e-6);
    }
}

static void assert_every_form_covers(const Face *face, double overhang)
{
    for (RoofForm form = ROOF_HIP; form <= ROOF_HALF_HIP; form++) {
        Roof roof = roof_of(form, NAN, 4);
        roof.overhang = overhang;
        Mesh solid = roofed(face, roof);
        assert_near(plan_area(&solid, "Slope") + plan_area(&solid, "Soffit"), face_area(face), 1e-4);
        if (form != ROOF_HALF_HIP) /* whose ridge may cross a winding plan only where it is hipped */
            assert_near(mesh_bounds(&solid).high.z, 4, 1e-3);
        each_face (slope, &solid)
            assert_true(!has_tag(slope, "Slope") || area_along(slope, UP) > -1e-6);
    }
}

static void every_form_covers_every_outline(void **state)
{
    for (uint64_t seed = 1, round = 0; round < 150; round++) {
        Face plain = random_outline(&seed), face = on_the_map(&plain, (double)round);
        assert_every_form_covers(&face, round % 2 ? 0.4 : 0);
        Mesh outlines = grid_outlines(round * 1000003, 3 + (int)(round % 5), round / 5 % 2);
        each_face (outline, &outlines)
            assert_every_form_covers(outline, round % 2 ? 0.4 : 0);
        arena_reset(current_arena);
    }
}

/* A layer that is one shape may take 16 kB a row. */
static void a_roof_keeps_its_faces_and_not_its_work(void **state)
{
    enum { ROOFS = 200 };
    Face lot = outline_of("POLYGON((0 0,16 0,16 6,6 6,6 14,0 14,0 0))");
    Color red = {255, 0, 0, 255};
    face_edit_corners(&lot)->colors = (Color[]){red, red, red, red, red, red};
    face_edit_look(&lot)->texture = "tiles";
    Roof roof = roof_of(ROOF_GABLE, 30, NAN);
    roof.overhang = 0.4;
    Mesh roofs = {0};
    mesh_reserve(&roofs, 30 * ROOFS);
    size_t before = current_arena->held;
    for (int i = 0; i < ROOFS; i++)
        roof_build(&roofs, &lot, &roof, "R");
    assert_in_range((current_arena->held - before) / ROOFS, 1000, 8000);
    each_face (face, &roofs) {
        assert_int_equal(face->look->color.g, 0);
        assert_true(!face->mapping || face->mapping->size.x > 0);
    }
    assert_int_equal(count_tagged(&roofs, "Gable"), 2 * ROOFS);
}

static void build(void *roof)
{
    Face lot = rectangle(10, 6);
    roof_build(&(Mesh){0}, &lot, roof, "R");
}

static void senseless_roofs_are_refused(void **state)
{
    Roof upright = roof_of(ROOF_HIP, 90, NAN), sunken = roof_of(ROOF_GABLE, NAN, -1);
    assert_refused(build, &upright, FAULT_VALUE, "not 90");
    assert_refused(build, &sunken, FAULT_VALUE, "height");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(gables_stand_at_the_end_of_each_wing),
        ARENA_TEST(each_form_has_its_volume),
        ARENA_TEST(an_angle_and_a_height_both_limit),
        ARENA_TEST(a_direction_turns_the_roof_to_the_nearest_wall),
        ARENA_TEST(a_hip_turns_to_its_direction),
        ARENA_TEST(an_end_with_a_bay_keeps_its_gable),
        ARENA_TEST(an_onion_swells_beyond_its_drum),
        ARENA_TEST(dormers_and_chimneys_close_on_their_slope),
        ARENA_TEST(a_dormer_refuses_a_cell_that_lacks_a_corner),
        ARENA_TEST(an_overhang_has_a_soffit),
        ARENA_TEST(a_gable_stays_on_its_wall),
        ARENA_TEST(every_form_covers_every_outline),
        ARENA_TEST(a_roof_keeps_its_faces_and_not_its_work),
        ARENA_TEST(senseless_roofs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
