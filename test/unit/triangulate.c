/* Triangles cover their polygon once, however awkward it is. */
#include "outlines.h"

#include "modelling/faces/taper.h"
#include "geometry/triangulate.h"

/* None is turned over and together they have the polygon's area, so none overlaps another. */
static void assert_covered(const Face *face)
{
    Triangles triangles = triangulate(face);
    double area = 0, slack = 1e-8 * (face_length(face) + 1);
    each_item (triangle, triangles) {
        const int *c = triangle->corners;
        Face piece = {.points = (Vec3[]){face->points[c[0]], face->points[c[1]], face->points[c[2]]},
                      .count = 3,
                      .rings = 1};
        assert_true(area_along(&piece, face->normal) > -slack);
        area += area_along(&piece, face->normal);
    }
    assert_near(area, area_along(face, face->normal), slack);
}

static void random_outlines(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 3000; i++) {
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        assert_covered(&outline);
        assert_covered(&face);
    }
}

static void holes_that_touch_and_line_up(void **state)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        Mesh outlines = grid_outlines(seed * 1000003, 11, seed % 3);
        each_face (outline, &outlines) {
            Face face = on_the_map(outline, 0.1 * (double)seed);
            Mesh solid = {0};
            assert_covered(outline);
            assert_covered(&face);
            extrude_taper(&solid, &face, 1, 0.7, "R");
            each_face (part, &solid)
                assert_covered(part);
        }
    }
}

/* Turning rounds the touching point to either side of the edge. */
static void holes_that_touch_the_middle_of_an_edge(void **state)
{
    Face outline = outline_of(
        "POLYGON((0 0,30 0,30 30,0 30,0 0),(7 0,4 9,12 9,7 0),(8 9,6 14,11 14,8 9),(19 0,17 4,22 4,19 0))");
    for (int turn = 0; turn < 500; turn++) {
        Face face = on_the_map(&outline, turn * 0.013);
        assert_covered(&face);
    }
}

static void rings_that_touch_or_retrace_themselves(void **state)
{
    const Vec3 keyhole[] = {{0, 0, 0}, {9, 0, 0}, {9, 9, 0}, {0, 9, 0}, {0, 0, 0},
                            {3, 3, 0}, {3, 6, 0}, {6, 6, 0}, {6, 3, 0}, {3, 3, 0}};
    const Vec3 spike[] = {{0, 0, 0}, {4, 0, 0}, {4, 0, 0}, {4, 4, 0}, {9, 9, 0}, {4, 4, 0}, {0, 4, 0}};
    const Vec3 flat[] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}, {1.5, 0, 0}};
    Face faces[] = {face_new(keyhole, COUNT_OF(keyhole)), face_new(spike, COUNT_OF(spike)),
                    face_new(flat, COUNT_OF(flat))};
    for (int turn = 0; turn < 100; turn++)
        for (int i = 0; i < COUNT_OF(faces); i++) {
            Face face = on_the_map(&faces[i], turn * 0.07);
            assert_covered(&face);
        }
}

static void scribbles_are_not_refused(void **state)
{
    uint64_t seed = 5;
    for (int i = 0; i < 300; i++) {
        Vec3 points[40];
        for (int k = 0; k < COUNT_OF(points); k++)
            points[k] = (Vec3){floor(between(&seed, 0, 9)), floor(between(&seed, 0, 9)), 0};
        Face face = face_new(points, COUNT_OF(points));
        assert_in_range(triangulate(&face).count, 1, 2 * COUNT_OF(points));
    }
}

enum { MANY = 50000 };

static void assert_many_covered(const Face *outline)
{
    Face face = on_the_map(outline, 0.4);
    assert_covered(&face);
}

static void large_stars_and_circles(void **state)
{
    for (int i = 0; i < 3; i++) {
        Face face = star_outline(1, MANY, 2000, i * i * 0.2);
        assert_many_covered(&face);
    }
}

/* Its straight back runs close behind all its teeth, and a second edge just in front of them. */
static void a_large_saw(void **state)
{
    Vec3 *points = NEW_ARRAY(Vec3, 2 * MANY + 2);
    int count = 0;
    for (int i = 0; i < MANY / 2; i++)
        points[count++] = (Vec3){i, -1 - i % 2, 0};
    points[count++] = (Vec3){MANY, 0, 0}, points[count++] = (Vec3){0, 0, 0};
    points[count++] = (Vec3){0, 0.1, 0}, points[count++] = (Vec3){MANY, 0.1, 0};
    for (int i = MANY / 2; i >= -1; i--)
        points[count++] = (Vec3){i, 1 + i % 3 / 2.0, 0};
    Face face = face_new(points, count);
    assert_many_covered(&face);
}

static void a_large_spiral(void **state)
{
    Vec3 *points = NEW_ARRAY(Vec3, MANY);
    for (int i = 0; i < MANY / 2; i++) {
        points[i] = vec3_rotate((Vec3){11 + i * 0.05, 0, 0}, UP, i * 0.05);
        points[MANY - 1 - i] = vec3_rotate((Vec3){10 + i * 0.05, 0, 0}, UP, i * 0.05);
    }
    Face face = face_new(points, MANY);
    assert_many_covered(&face);
}

static void a_large_sieve(void **state)
{
    Contours rings = {0};
    uint64_t seed = 1;
    add_star(&rings, &seed, (Vec2){0, 0}, 2000, 12, 1);
    for (int i = 0; i < MANY / 4; i++)
        add_star(&rings, &seed, (Vec2){between(&seed, 0, 0.1) + 4 * (i * 37 % 112), 4 * floor(i / 112.0)},
                 1.5, 4, -1);
    Face face = face_new(rings.points.items, 12);
    face.count = rings.points.count, face.rings = rings.ends.count, face.ends = rings.ends.items;
    assert_many_covered(&face);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(random_outlines),
        ARENA_TEST(holes_that_touch_and_line_up),
        ARENA_TEST(holes_that_touch_the_middle_of_an_edge),
        ARENA_TEST(rings_that_touch_or_retrace_themselves),
        ARENA_TEST(scribbles_are_not_refused),
        ARENA_TEST(large_stars_and_circles),
        ARENA_TEST(a_large_saw),
        ARENA_TEST(a_large_spiral),
        ARENA_TEST(a_large_sieve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
