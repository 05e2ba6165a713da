/* The algorithms that look at other shapes. Here each face of a mesh is a shape. */
#include "outlines.h"

#include "analysis/distance/distance.h"
#include "analysis/overlap/overlap.h"
#include "analysis/overlap/walls.h"
#include "analysis/sight/looking.h"
#include "modelling/plans/outlines.h"
#include "modelling/plans/subtract.h"
#include "modelling/streets/kerb.h"
#include "modelling/water/coast.h"
#include "modelling/water/water.h"

static bool search_mesh(const Others *others, Bounds bounds, OtherVisit visit, void *data)
{
    const Mesh *mesh = others->finder;
    each_face (face, mesh)
        if (bounds_meet(bounds, face_bounds(face)) &&
            visit(&(Other){.face = face, .shape = face - mesh->faces}, data))
            return true;
    return false;
}

static bool never_kin(const Face *face, const Other *other)
{
    return false;
}

static Others others_in(Mesh *mesh)
{
    return (Others){.search = search_mesh, .is_kin = never_kin, .finder = mesh};
}

static Mesh plot(double width, double depth, Vec3 corner)
{
    Face face = rectangle(width, depth), moved = placed(&face, 0, 0, corner);
    return mesh_of(COPY(Face, &moved, 1));
}

/* 3 m high. It faces south, unless it is turned. */
static Mesh wall(double width, double turn, Vec3 corner)
{
    Face face = rectangle(width, 3), stood = placed(&face, M_PI / 2, turn, corner);
    return mesh_of(COPY(Face, &stood, 1));
}

static void plans_are_cut_and_measured_by_what_covers_them(void **state)
{
    Mesh lot = plot(10, 6, (Vec3){0, 0, 2}), park = plot(10, 10, (Vec3){7, -2, 0}), rest = {0}, kept = {0};
    subtract_plans(&rest, lot.faces, &park);
    clip_to_plans(&kept, lot.faces, &park);
    assert_near(mesh_area(&rest), 42, 1e-9);
    assert_near(mesh_area(&kept), 18, 1e-9);
    assert_near(mesh_bounds(&rest).low.z, 2, 0);
    assert_near(mesh_bounds(&kept).low.z, 2, 0);
    assert_near(share_covered(&lot, planar_cover(&lot, NULL), &park), 0.3, 1e-9);
    assert_true(lies_within(&kept, &park));
    assert_false(lies_within(&lot, &park));
    Others parks = others_in(&park);
    assert_true(intrudes(&lot, &parks));
    assert_false(intrudes(&rest, &parks));
    assert_near(shared_wall_direction(&rest, &park, 0.5), 90, 1e-9);
}

static void a_sliver_is_removed(void **state)
{
    Face outline = outline_of("POLYGON((0 0,20 0,20 0.5,10 0.5,10 6,0 6,0 0))");
    Mesh wide = {0};
    remove_slivers(&wide, &outline, 1);
    assert_near(mesh_area(&wide), 60, 1e-6);
}

static void distances_are_taken_in_space_or_in_plan(void **state)
{
    Mesh lot = plot(10, 6, (Vec3){0}), near = plot(2, 2, (Vec3){13, 0, 4}),
         far = plot(2, 2, (Vec3){30, 0, 0}), both = {0};
    mesh_append(&both, &near);
    mesh_append(&both, &far);
    Others others = others_in(&both);
    assert_near(distance_to_nearest(&lot, &others, 100, false), 5, 1e-9);
    assert_near(distance_to_nearest(&lot, &others, 100, true), 3, 1e-9);
    assert_false(any_within(&lot, &others, 4.9));
    assert_int_equal(count_within(&lot, &others, 5), 1);
    assert_int_equal(count_within(&lot, &others, 20), 2);
}

static void a_wall_is_hidden_by_what_faces_it_or_lies_flush(void **state)
{
    Mesh own = wall(10, 0, (Vec3){0}), opposite = wall(4, M_PI, (Vec3){6, -0.1, 0}),
         flush = wall(5, 0, (Vec3){8, 0.01, 0});
    Mesh faced = {0}, shared = {0};
    Others others = others_in(&opposite);
    assert_true(sees_in_front(&own, &others, 0.2));
    assert_false(sees_in_front(&own, &others, 0.05));
    cut_facing(&faced, own.faces, &others, 0.2, "R");
    cut_flush(&shared, own.faces, &flush, "R");
    assert_near(tagged_area(&faced, "Hidden"), 12, 1e-6);
    assert_near(tagged_area(&shared, "Hidden"), 6, 1e-6);
    assert_near(tagged_area(&shared, "Exposed"), 24, 1e-6);
}

static void a_point_steps_off_the_street(void **state)
{
    Mesh street = plot(20, 6, (Vec3){0});
    Face point = face_new(&(Vec3){10, 5, 0}, 1);
    point.form = FORM_POINT;
    Face stood = stand_beside(&point, &street, 0.5, 20);
    assert_near(vec3_distance(*stood.points, (Vec3){10, 6.5, 0}), 0, 0.002);
    assert_near(stood.x.x, 1, 1e-9);
}

static void water_has_a_bank_only_towards_land(void **state)
{
    Mesh lake = plot(10, 6, (Vec3){0}), shore = plot(10, 6, (Vec3){0, 6, 0}), none = {0}, filled = {0};
    Others water = others_in(&none), land = others_in(&shore);
    fill_water(&filled, lake.faces, &(Filling){.water = &water, .land = &land, .level = 0, .depth = 2}, "R");
    assert_near(tagged_area(&filled, "Surface"), 60, 1e-9);
    assert_near(filled.faces->points->z, -2, 0);
    assert_near(tagged_area(&filled, "Bank"), 10 * 2.3, 1e-9);
}

static void the_sea_lies_right_of_the_coast(void **state)
{
    Mesh area = plot(10, 6, (Vec3){0}), sea = {0};
    Face coast = face_new((Vec3[]){{-5, 2, 0}, {15, 2, 0}}, 2);
    coast.form = FORM_LINE;
    Mesh lines = mesh_of(&coast);
    keep_right_of(&sea, area.faces, &lines);
    assert_near(mesh_area(&sea), 20, 1e-9);
    assert_near(mesh_bounds(&sea).high.y, 2, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(plans_are_cut_and_measured_by_what_covers_them),
        ARENA_TEST(a_sliver_is_removed),
        ARENA_TEST(distances_are_taken_in_space_or_in_plan),
        ARENA_TEST(a_wall_is_hidden_by_what_faces_it_or_lies_flush),
        ARENA_TEST(a_point_steps_off_the_street),
        ARENA_TEST(water_has_a_bank_only_towards_land),
        ARENA_TEST(the_sea_lies_right_of_the_coast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
