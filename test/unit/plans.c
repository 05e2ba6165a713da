/* Setbacks, figures, lots, strips and points. */
#include "outlines.h"

#include "modelling/faces/points.h"
#include "modelling/plans/setback.h"
#include "modelling/faces/slice.h"
#include "modelling/plans/subdivide.h"
#include "geometry/planar/tidy.h"
#include "modelling/streets/widen.h"

#define SQUARE_WITH_YARD "POLYGON((0 0,20 0,20 20,0 20,0 0),(6 6,6 14,14 14,14 6,6 6))"
#define H_PLAN "POLYGON((0 0,6 0,6 6,12 6,12 0,18 0,18 18,12 18,12 12,6 12,6 18,0 18,0 0))"
#define L_PLAN "POLYGON((0 0,20 0,20 8,8 8,8 16,0 16,0 0))"

static Parting tags_for(const Face *face)
{
    return parting_for(face, "R", "Inside", "Border");
}

static Mesh offset_of(const Face *face, double distance)
{
    Mesh out = {0};
    offset(&out, face, distance, tags_for(face));
    return out;
}

/* The pieces are valid, face the polygon's way, and add up to it. */
static void assert_parts(const Mesh *pieces, const Face *face)
{
    Scope scope = face_scope(face);
    double area = 0;
    each_face (piece, pieces) {
        assert_true(area_along(piece, face->normal) > 0);
        assert_true(planar_is_valid(planar_of_face(piece, &scope)));
        area += area_along(piece, face->normal);
    }
    assert_near(area, face_area(face), 1e-4);
}

static void offsets_are_the_same_at_any_turn(void **state)
{
    static const struct {
        const char *wkt;
        double distance, inside, border;
        int islands;
    } cases[] = {
        {L_PLAN, -1, 156, 68, 1},
        {L_PLAN, 1, 224, 76, 1},
        {L_PLAN, -4, 0, 224, 0},
        {SQUARE_WITH_YARD, -1, 224, 112, 1},
        {SQUARE_WITH_YARD, 5, 336, 564, 1},
        {SQUARE_WITH_YARD, -3, 0, 336, 0},
        {H_PLAN, -2, 76, 176, 1},
        {H_PLAN, -3, 0, 252, 0},
        {"POLYGON((0 0,10 0,10 4,20 4,20 0,30 0,30 10,20 10,20 6,10 6,10 10,0 10,0 0))", -1, 128, 92, 2}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        for (int turn = 0; turn < 60; turn++) {
            Face outline = outline_of(cases[i].wkt), face = on_the_map(&outline, turn * 0.11);
            Mesh out = offset_of(&face, cases[i].distance);
            assert_near(tagged_area(&out, "Inside"), cases[i].inside, 1e-5);
            assert_near(tagged_area(&out, "Border"), cases[i].border, 1e-5);
            assert_int_equal(count_tagged(&out, "Inside"), cases[i].islands);
        }
}

static void a_side_without_a_setback_leaves_no_sliver(void **state)
{
    for (int turn = 0; turn < 200; turn++) {
        Face lot = rectangle(20, 30), face = on_the_map(&lot, turn * 0.037);
        Mesh out = {0};
        setback(&out, &face, depths_by_side(&face, (double[4]){[SIDE_FRONT] = 5, [SIDE_LEFT] = 2}),
                tags_for(&face));
        assert_int_equal(out.count, 2);
        assert_int_equal(out.faces[0].count, 4);
        assert_int_equal(out.faces[1].count, 6);
        assert_near(tagged_area(&out, "Inside"), 18 * 25, 1e-5);
    }
}

static void the_inside_keeps_its_distance_from_every_edge(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 200; i++) {
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        Scope scope = face_scope(&face);
        double *depths = NEW_ARRAY(double, face.count), even = between(&seed, 0.1, 4);
        for (int k = 0; k < face.count; k++)
            depths[k] = i % 2 ? even : floor(between(&seed, 0, 3));
        Mesh out = {0};
        setback(&out, &face, depths, tags_for(&face));
        assert_parts(&out, &face);
        const Planar *rim = planar_own(GEOSBoundary_r(geos(), planar_of_face(&face, &scope)));
        each_face (piece, &out) {
            double distance = 0;
            GEOSDistance_r(geos(), rim, planar_of_face(piece, &scope), &distance);
            if (i % 2 && has_tag(piece, "Inside"))
                assert_true(distance > even - 1e-5);
        }
    }
}

static void a_setback_can_be_asked_for_by_area(void **state)
{
    uint64_t seed = 4;
    for (int i = 0; i < 45; i++) {
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        double share = i % 9 / 7.0;
        Mesh out = {0};
        setback_to_area(&out, &face, share * face_area(&face), tags_for(&face));
        assert_near(tagged_area(&out, "Inside"), lesser(share, 1) * face_area(&face), 1e-4);
    }
}

static void figures_and_lots_part_any_outline(void **state)
{
    uint64_t seed = 2;
    for (int i = 0; i < 150; i++) {
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        Mesh figure = {0}, inner = {0}, lots = {0}, bays = {0};
        cut_out(&figure, &face, 3 + i % 7, (Vec2){between(&seed, 1, 30), between(&seed, 1, 30)},
                tags_for(&face));
        inner_rectangle(&inner, &face, tags_for(&face));
        subdivide(&lots, &face, (Subdivision){40, 0.5, 0.5, seed}, "R");
        slice_evenly(&bays, &face, i % 2, 1 + i % 3, "Bay", "R");
        assert_parts(&figure, &face);
        assert_parts(&inner, &face);
        assert_parts(&lots, &face);
        assert_parts(&bays, &face);
        Vec3 size = face_scope(inner.faces).size;
        assert_true(has_tag(inner.faces, "Inside"));
        assert_near(face_area(inner.faces), size.x * size.y, 1e-4);
        each_face (lot, &lots)
            assert_true(face_area(lot) <= 40 + 1e-4);
    }
}

static void the_inner_rectangle_is_the_largest(void **state)
{
    static const struct {
        const char *wkt;
        double area, shortfall;
    } cases[] = {{L_PLAN, 160, 0}, {SQUARE_WITH_YARD, 120, 0}, {"POLYGON((0 0,30 0,11 20,0 0))", 150, 1}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Face outline = outline_of(cases[i].wkt), face = on_the_map(&outline, 0.7);
        Mesh out = {0};
        inner_rectangle(&out, &face, tags_for(&face));
        assert_near(tagged_area(&out, "Inside"), cases[i].area, cases[i].shortfall + 1e-5);
    }
}

static void cuts_along_edges_and_through_corners_leave_valid_pieces(void **state)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        Mesh outlines = grid_outlines(seed * 1000003, 5, seed % 3);
        each_face (outline, &outlines) {
            Face face = on_the_map(outline, 0.1 * (double)seed);
            Mesh out = {0};
            face.count = ring_end(&face, 0), face.rings = 1, face.ends = NULL;
            slice_evenly(&out, &face, seed % 2, 3, "Bay", "R");
            assert_parts(&out, &face);
        }
    }
}

static void repeats_come_nearest_to_their_size(void **state)
{
    assert_int_equal(even_count(10, 3), 3);
    assert_int_equal(even_count(10, 4), 3); /* 3.33 is nearer to 4 than 5 is */
    assert_int_equal(even_count(1, 3), 1);
    assert_int_equal(even_count(9 - 1e-9, 3), 3);
    assert_int_equal(even_count(4 + 1e-9, 3), even_count(4 - 1e-9, 3));
}

static Face line_of(const Vec3 *points, int count)
{
    Face line = face_new(COPY(Vec3, points, count), count);
    line.form = FORM_LINE;
    face_orient(&line, UP);
    return line;
}

static void strips_meet_without_gap_or_overlap(void **state)
{
    static const Vec3 tee[][2] = {
        {{0, 0, 0}, {20, 0, 0}}, {{20, 0, 0}, {20, 20, 0}}, {{10, 0, 0}, {10, -20, 0}}};
    for (int turn = 0; turn < 60; turn++) {
        Mesh lines = {0}, out = {0};
        for (int i = 0; i < 3; i++) {
            Face line = line_of(tee[i], 2), moved = on_the_map(&line, turn * 0.11);
            mesh_add(&lines, &moved);
        }
        widen(&out, &lines, 4, &(Mesh){0});
        assert_int_equal(out.count, 3);
        assert_near(mesh_area(&out), 40 * 4 + 18 * 4, 1e-4);
        assert_near(planar_area(planar_cover(&out, NULL)), mesh_area(&out), 1e-4);
    }
}

static void a_long_road_gives_way_at_every_crossing(void **state)
{
    enum { POINTS = 2001, CROSSINGS = 40 };
    Vec3 *road = NEW_ARRAY(Vec3, POINTS);
    for (int i = 0; i < POINTS; i++)
        road[i] = (Vec3){i, 5 * sin(i / 30.0), 0};
    Mesh lines = {0}, out = {0};
    for (int i = 0; i <= CROSSINGS; i++) {
        Vec3 ends[] = {{48 * i + 40, -20, 0}, {48 * i + 40, 20, 0}};
        Face line = i == CROSSINGS / 2 ? line_of(road, POINTS) : line_of(ends, 2),
             moved = on_the_map(&line, 0.3);
        mesh_add(&lines, &moved);
    }
    widen(&out, &lines, 4, &(Mesh){0});
    /* The road is cut by the crossings before it, and cuts those after it in two. */
    assert_int_equal(out.count, CROSSINGS / 2 + (CROSSINGS / 2 + 1) + CROSSINGS);
    assert_near(planar_area(planar_cover(&out, NULL)), mesh_area(&out), 1e-4);
}

static void a_tangled_line_is_covered_once(void **state)
{
    uint64_t seed = 3;
    for (int i = 0; i < 100; i++) {
        Vec3 points[12] = {{0}};
        for (int k = 1; k < 12; k++)
            points[k] = vec3_add(points[k - 1], (Vec3){between(&seed, -6, 8), between(&seed, -6, 6), 0});
        points[0] = points[11]; /* closed, so that it has no flat ends */
        Face line = line_of(points, 12);
        Mesh own = mesh_of(&line), out = {0};
        widen(&out, &own, 3, &(Mesh){0});
        const Planar *cover = planar_cover(&out, NULL), *centre = planar_of_face(&line, NULL);
        assert_near(planar_area(cover), mesh_area(&out), 1e-5);
        assert_near(planar_area(planar_difference(planar_own(GEOSBuffer_r(geos(), centre, 1.45, 8)), cover)),
                    0, 1e-5);
        assert_near(planar_area(planar_difference(cover, planar_own(GEOSBuffer_r(geos(), centre, 2.3, 8)))),
                    0, 1e-5);
    }
}

static void scattered_points_are_even_inside_and_apart(void **state)
{
    Face face = outline_of(SQUARE_WITH_YARD);
    Mesh many = {0}, spaced = {0};
    points_scattered(&many, &face, 5000, 0, 7);
    points_scattered(&spaced, &face, 5000, 2, 7);
    int south = 0;
    each_face (point, &many) {
        Vec3 p = point->points[0];
        double reach = greater(fabs(p.x - 10), fabs(p.y - 10));
        assert_true(reach >= 4 && reach <= 10);
        south += p.y < 6;
    }
    assert_int_equal(many.count, 5000);
    assert_near(south, 5000 * 120.0 / 336, 120);
    assert_in_range(spaced.count, 50, 110);
    each_face (a, &spaced)
        for (const Face *b = spaced.faces; b < a; b++)
            assert_true(vec3_distance(a->points[0], b->points[0]) >= 2);
}

static void cleanup_drops_what_is_too_small_to_matter(void **state)
{
    Face face = outline_of("POLYGON((5 0.002,10 0,10 7.999,9.999 8,0 8,0 0,5 0.002),(2 2,2 2.004,6 2,2 2))");
    Face sliver = rectangle(30, 0.005);
    Mesh out = {0};
    cleanup(&out, &face, 0.01);
    cleanup(&out, &sliver, 0.01);
    assert_int_equal(out.count, 1);
    assert_int_equal(out.faces[0].count, 4);
    assert_near(mesh_area(&out), 80, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(offsets_are_the_same_at_any_turn),
        ARENA_TEST(a_side_without_a_setback_leaves_no_sliver),
        ARENA_TEST(the_inside_keeps_its_distance_from_every_edge),
        ARENA_TEST(a_setback_can_be_asked_for_by_area),
        ARENA_TEST(figures_and_lots_part_any_outline),
        ARENA_TEST(the_inner_rectangle_is_the_largest),
        ARENA_TEST(cuts_along_edges_and_through_corners_leave_valid_pieces),
        ARENA_TEST(repeats_come_nearest_to_their_size),
        ARENA_TEST(strips_meet_without_gap_or_overlap),
        ARENA_TEST(a_long_road_gives_way_at_every_crossing),
        ARENA_TEST(a_tangled_line_is_covered_once),
        ARENA_TEST(scattered_points_are_even_inside_and_apart),
        ARENA_TEST(cleanup_drops_what_is_too_small_to_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
