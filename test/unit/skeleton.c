#include "outlines.h"

#include "geometry/planar/skeleton.h"
#include "modelling/faces/taper.h"

static Mesh tapered(const Face *face, double height, double inset)
{
    Mesh solid = {0};
    assert_true(extrude_taper(&solid, face, height, inset, "R"));
    return solid;
}

/* At 45 degrees every side has the same pitch, none overlaps another, and the solid is closed. */
static void assert_sound(const Face *face, double inset)
{
    Mesh solid = tapered(face, fabs(inset), inset);
    assert_watertight(&solid);
    double swept = face_area(face) - plan_area(&solid, "Top");
    assert_near(tagged_area(&solid, "Side"), fabs(swept) * sqrt(2), 1e-4 + 1e-7 * fabs(swept));
    each_face (side, &solid)
        if (has_tag(side, "Side") && face_area(side) > 1e-3)
            assert_near(side->normal.z, copysign(sqrt(0.5), inset), 1e-4);
}

static void a_convex_outline_makes_a_frustum(void **state)
{
    Face lot = rectangle(10, 6);
    Mesh in = tapered(&lot, 3, 1), out = tapered(&lot, 3, -1), recess = tapered(&lot, -3, 1);
    assert_int_equal(in.count, 6);
    assert_near(tagged_area(&in, "Top"), 8 * 4, 1e-9);
    assert_near(mesh_volume(&in), 3 * (60 + 4 * 9 * 5 + 32) / 6.0, 1e-9);
    assert_near(tagged_area(&out, "Top"), 12 * 8, 1e-9);
    assert_int_equal(count_tagged(&recess, "Bottom"), 0);
    assert_near(plan_area(&recess, "Side"), 60 - 32, 1e-9);
}

static void an_outline_that_closes_up_ends_in_a_ridge(void **state)
{
    Face lot = rectangle(10, 6);
    for (int inset = 3; inset <= 6; inset += 3) {
        Mesh solid = tapered(&lot, inset, inset);
        assert_int_equal(solid.count, 5);
        assert_near(mesh_bounds(&solid).high.z, 3, 1e-7);
        assert_near(mesh_volume(&solid), 6 * 6 * 3 / 3.0 + 4 * 9, 1e-6);
    }
}

static void tops_part_and_courtyards_close(void **state)
{
    Face dumbbell = outline_of("POLYGON((0 0,8 0,8 3,12 3,12 0,20 0,20 8,12 8,12 5,8 5,8 8,0 8,0 0))");
    Mesh parted = tapered(&dumbbell, 1, 2);
    assert_int_equal(count_tagged(&parted, "Top"), 2);
    assert_near(tagged_area(&parted, "Top"), 2 * 16, 1e-6);

    Face court = outline_of("POLYGON((0 0,20 0,20 20,0 20,0 0),(8 8,8 12,12 12,12 8,8 8))");
    Mesh open = tapered(&court, 1, -1), closed = tapered(&court, 1, -3);
    assert_near(tagged_area(&open, "Top"), 22 * 22 - 4, 1e-6);
    assert_near(tagged_area(&closed, "Top"), 26 * 26, 1e-6);

    Face hook = outline_of("POLYGON((0 0,20 0,20 9,16 9,16 4,4 4,4 16,16 16,16 10,20 10,20 20,0 20,0 0))");
    Mesh ring = tapered(&hook, 1, -1);
    assert_int_equal(ring.faces[0].rings, 2);
    assert_near(tagged_area(&ring, "Top"), 22 * 22 - 10 * 10, 1e-6);
}

static void awkward_outlines_are_sound_at_any_turn(void **state)
{
    static const char *const outlines[] = {
        "POLYGON((0 0,20 0,20 20,0 20,0 0),(0 0,2 6,6 2,0 0))",
        "POLYGON((0 0,10 0,20 0,20 20,0 20,0 0),(10 0,8 6,12 6,10 0),(12 6,12 12,16 9,12 6))",
        "POLYGON((0 0,10 0,10 7.999,9.999 8,0 8,0 0))",
        "POLYGON((0 0,5 0,5 0.001,10 0.001,10 8,0 8,0 0))",
        "POLYGON((0 0,30 0,30 0.05,0 0.05,0 0))",
        "POLYGON((0 0,10 0,10 8,5.01 8,5 2,4.99 8,0 8,0 0))",
        "POLYGON((6 0,12 0,12 6,18 6,18 12,12 12,12 18,6 18,6 12,0 12,0 6,6 6,6 0))"};
    for (int i = 0; i < COUNT_OF(outlines); i++)
        for (int turn = 0; turn < 40; turn++) {
            Face plain = outline_of(outlines[i]), face = turn ? on_the_map(&plain, turn) : plain;
            assert_sound(&face, 50);
            assert_sound(&face, 1);
            assert_sound(&face, -1);
        }
}

static void a_hole_may_touch_the_middle_of_an_edge(void **state)
{
    Face plain = outline_of("POLYGON((0 0,20 0,20 20,0 20,0 0),(10 0,8 6,12 6,10 0))");
    for (int turn = 0; turn < 20; turn++) {
        Face face = on_the_map(&plain, turn);
        Mesh solid = tapered(&face, 50, 50);
        assert_near(tagged_area(&solid, "Side"), (400 - 12) * sqrt(2), 1e-5);
    }
}

static void outlines_full_of_ties_are_sound(void **state)
{
    for (uint64_t seed = 0; seed < 400; seed++) {
        Mesh outlines = grid_outlines(seed * 1000003, 3 + (int)(seed % 10), seed / 10 % 2);
        each_face (outline, &outlines) {
            Face face = seed / 20 % 2 ? on_the_map(outline, (double)seed) : *outline;
            assert_sound(&face, 100);
            assert_sound(&face, 1.5); /* just when corridors close */
            assert_sound(&face, -1.5);
            assert_sound(&face, 0.7);
        }
        arena_reset(current_arena);
    }
}

static void random_outlines_are_sound(void **state)
{
    for (uint64_t seed = 1, round = 0; round < 500; round++) {
        Face plain = random_outline(&seed), face = on_the_map(&plain, (double)round);
        assert_sound(&face, 100);
        assert_sound(&face, between(&seed, -4, 4));
        arena_reset(current_arena);
    }
}

/* These once lost a split: its piece had been cut from one that was shrinking faster. */
static void splits_are_found_on_pieces_that_were_split(void **state)
{
    static const uint64_t seeds[] = {61, 62, 87, 329, 1534, 1627};
    for (int i = 0; i < COUNT_OF(seeds); i++) {
        Face star = star_outline(seeds[i] * 7777, 5 + (int)(seeds[i] % 100), 20, 0.7);
        assert_sound(&star, 100);
    }
}

/* All of an arc's sides close up at one point. */
static void round_towers_and_apses_are_sound(void **state)
{
    static const int counts[] = {100, 200, 360, 1000};
    for (int i = 0; i < 8 * COUNT_OF(counts); i++) {
        Face tower = star_outline(0, counts[i / 8], i % 2 ? 20 : 2000, 0), apse = tower;
        apse.count = tower.count * 3 / 4;
        for (int whole = 0; whole < 2; whole++) {
            Face face = on_the_map(whole ? &tower : &apse, i);
            Mesh solid = tapered(&face, 3000, 3000);
            assert_near(plan_area(&solid, "Side") / face_area(&face), 1, 1e-6);
        }
    }
}

static void a_large_outline_stays_within_the_limit_of_work(void **state)
{
    Face coast = star_outline(1, 50000, 5000, 0.001);
    Mesh solid = tapered(&coast, 6000, 6000);
    assert_int_equal(solid.count, 50001);
    assert_near(tagged_area(&solid, "Side") / face_area(&coast), sqrt(2), 1e-6);
}

static void build(void *face)
{
    skeleton_build(&(Skeleton){0}, face, INFINITY, NULL);
}

static void what_cannot_be_done_is_said(void **state)
{
    Face huge = star_outline(1, MAX_SKELETON_POINTS + 1, 5000, 0);
    assert_refused(build, &huge, FAULT_LIMIT, "limit of 100000");

    Face spiky = star_outline(1, 12000, 2000, 0.5);
    assert_refused(build, &spiky, FAULT_LIMIT, "too intricate");

    Face crossed =
        face_new((Vec3[]){{0, 0, 0}, {20, 0, 0}, {20, 10, 0}, {8, 10, 0}, {8, -4, 0}, {0, -4, 0}}, 6);
    Mesh solid = {0};
    assert_false(extrude_taper(&solid, &crossed, 2, 1, "R"));
    assert_int_equal(count_tagged(&solid, "Side"), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_convex_outline_makes_a_frustum),
        ARENA_TEST(an_outline_that_closes_up_ends_in_a_ridge),
        ARENA_TEST(tops_part_and_courtyards_close),
        ARENA_TEST(awkward_outlines_are_sound_at_any_turn),
        ARENA_TEST(a_hole_may_touch_the_middle_of_an_edge),
        ARENA_TEST(outlines_full_of_ties_are_sound),
        ARENA_TEST(random_outlines_are_sound),
        ARENA_TEST(splits_are_found_on_pieces_that_were_split),
        ARENA_TEST(round_towers_and_apses_are_sound),
        ARENA_TEST(a_large_outline_stays_within_the_limit_of_work),
        ARENA_TEST(what_cannot_be_done_is_said),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
