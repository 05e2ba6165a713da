#include "outlines.h"

#include "analysis/roofs/fit.h"
#include "geometry/clip.h"
#include "geometry/raster_cover.h"
#include "geometry/solid/validity.h"

typedef double Relief(Vec2 at);

static bool within(Vec2 at, double width, double depth)
{
    return at.x > 0 && at.x < width && at.y > 0 && at.y < depth;
}

static double gabled(Vec2 at)
{
    return within(at, 20, 12) ? 10 - 0.7 * fabs(at.y - 6) : 0;
}

static double hipped(Vec2 at)
{
    return within(at, 20, 12) ? 6 + 0.6 * lesser(6 - fabs(at.y - 6), 10 - fabs(at.x - 10)) : 0;
}

static double stepped(Vec2 at)
{
    return within(at, 20, 12) && at.x > 12 ? 3.5 : gabled(at);
}

/* Four walls would share an edge at its middle. */
static double chequered(Vec2 at)
{
    return !within(at, 20, 12) ? 0 : (at.x > 10) == (at.y > 6) ? 9 + at.x / 100 : 5;
}

static double under_a_tree(Vec2 at)
{
    double crown = 16 - pow(vec2_length(vec2_sub(at, (Vec2){19, 0})), 2) / 4;
    return crown > 12 ? crown + sin(at.x * 37) * sin(at.y * 23) / 2 : gabled(at);
}

static double with_a_hole(Vec2 at)
{
    return fabs(at.x - 7) < 2.5 && fabs(at.y - 5) < 2.5 ? NAN : gabled(at);
}

static double a_metre_off(Vec2 at)
{
    return gabled((Vec2){at.x - 1, at.y});
}

static double bare(Vec2 at)
{
    return 0.1;
}

static double unknown(Vec2 at)
{
    return NAN;
}

/* North up, with 3 cm of noise, over a building that on_the_map() has turned. */
static RoofFit fitted(Mesh *solid, const Face *plain, Relief *relief, double cell, double turn)
{
    Face outline = on_the_map(plain, turn);
    Bounds box = bounds_grown(face_bounds(&outline), 2 * cell + ROOF_MARGIN);
    Raster surface = {(int)((box.high.x - box.low.x) / cell),
                      (int)((box.high.y - box.low.y) / cell),
                      0,
                      {box.low.x, box.high.y},
                      {cell, 0},
                      {0, -cell}};
    surface.values = NEW_ARRAY(float, raster_cells(&surface));
    uint64_t seed = 1;
    for (int row = 0; row < surface.height; row++)
        for (int column = 0; column < surface.width; column++) {
            Vec2 at = raster_to_world(&surface, (Vec2){column + 0.5, row + 0.5});
            Vec3 own = vec3_rotate((Vec3){at.x - 532000, at.y - 4555000, 0}, UP, -turn);
            surface.values[row * surface.width + column] =
                (float)(relief((Vec2){own.x, own.y}) + between(&seed, -0.03, 0.03));
        }
    *solid = (Mesh){0};
    RoofFit fit = roof_fit(solid, &outline, &(RoofSurvey){&surface, NULL, 4}, "R");
    Solid welded = solid_of(solid, SNAP);
    assert_int_equal(solid_check(&welded).flaw, FLAW_NONE);
    assert_near(plan_area(solid, "Top"), face_area(plain), 0.01);
    assert_int_equal(count_tagged(solid, "Side"), plain->count);
    return fit;
}

static void roofs_come_back_at_any_cell_size_and_turn(void **state)
{
    static const struct {
        Relief *relief;
        int faces;
        double volume, height;
    } roofs[] = {{gabled, 2, 1896, 10},       {hipped, 4, 1785.6, 9.6},   {stepped, 3, 1473.6, 10},
                 {under_a_tree, 2, 1896, 10}, {with_a_hole, 2, 1896, 10}, {a_metre_off, 2, 1896, 10}};
    Face lot = rectangle(20, 12);
    for (int i = 0; i < COUNT_OF(roofs); i++)
        for (int size = 0; size < 4; size++)
            for (int turn = 0; turn < 7; turn++) {
                Mesh solid;
                RoofFit fit = fitted(&solid, &lot, roofs[i].relief, 0.25 * (1 << size), turn);
                assert_int_equal(count_tagged(&solid, "Top"), roofs[i].faces);
                assert_near(mesh_volume(&solid) / roofs[i].volume, 1, 0.02);
                assert_int_equal(fit.result, FIT_MEASURED);
                assert_near(fit.height, roofs[i].height, 0.15);
            }
}

static double cottage(Vec2 at)
{
    return within(at, 6, 4) ? 5 - 0.8 * fabs(at.y - 2) : 0;
}

static double shed(Vec2 at)
{
    return within(at, 4, 3) ? 2.5 : 0;
}

static void small_houses_are_measured_in_coarse_cells(void **state)
{
    Face small = rectangle(6, 4), smaller = rectangle(4, 3);
    for (int turn = 0; turn < 7; turn++) {
        Mesh solid;
        assert_near(fitted(&solid, &small, cottage, 1, turn).height, 5, 0.1);
        assert_int_equal(fitted(&solid, &small, cottage, 2, turn).result, FIT_MEASURED);
        assert_near(mesh_volume(&solid), 24 * 4.2, 15);
        assert_int_equal(fitted(&solid, &smaller, shed, 2, turn).result, FIT_MEASURED);
        assert_near(mesh_volume(&solid), 30, 0.5);
    }
}

static void it_tells_its_error_and_slope(void **state)
{
    Mesh solid;
    Face lot = rectangle(20, 12);
    RoofFit fit = fitted(&solid, &lot, gabled, 0.5, 1);
    assert_near(fit.error, 0.03 / sqrt(3), 0.003);
    assert_near(fit.slope, to_degrees(atan(0.7)), 0.2);
    assert_int_equal(count_tagged(&solid, "Step"), 0);
    fitted(&solid, &lot, stepped, 0.5, 1);
    assert_near(tagged_area(&solid, "Step"), 12 * 4.4, 0.5);
}

static void steps_that_cross_stay_a_manifold(void **state)
{
    Face lot = rectangle(20, 12);
    for (int turn = 0; turn < 7; turn++) {
        Mesh solid;
        assert_int_equal(fitted(&solid, &lot, chequered, 0.5, turn).result, FIT_MEASURED);
        assert_near(mesh_volume(&solid), 240 * 7.05, 25);
    }
}

static void a_block_stands_in_for_what_was_not_seen(void **state)
{
    Mesh solid;
    Face lot = rectangle(20, 12);
    assert_int_equal(fitted(&solid, &lot, bare, 0.5, 1).result, FIT_NOT_THERE);
    assert_near(mesh_volume(&solid), 240 * 4, 1e-4);
    assert_int_equal(fitted(&solid, &lot, unknown, 0.5, 1).result, FIT_NO_DATA);
}

static double jumbled(Vec2 at)
{
    uint64_t seed = mix((uint64_t)(at.x / 5 + 1000), (uint64_t)(at.y / 4 + 1000));
    return between(&seed, 6, 9) + between(&seed, -0.8, 0.8) * remainder(at.x, 5) +
           between(&seed, -0.8, 0.8) * remainder(at.y, 4);
}

static void any_outline_over_any_planes_is_closed(void **state)
{
    uint64_t seed = 7;
    int measured = 0;
    for (int i = 0; i < 150; i++) {
        ArenaMark mark = arena_mark(current_arena);
        Face outline = i % 2 ? random_outline(&seed) : star_outline(i, 5 + i % 20, 12, 0.4);
        Mesh solid;
        measured += fitted(&solid, &outline, jumbled, i % 3 ? 0.5 : 1, i).result == FIT_MEASURED;
        assert_true(mesh_volume(&solid) > face_area(&outline));
        arena_release(current_arena, mark);
    }
    assert_in_range(measured, 145, 150);
}

static void cells_are_covered_by_their_centres(void **state)
{
    Face ring = outline_of("POLYGON((-5 -5,9.4 -5,9.4 6.6,-5 6.6,-5 -5),(2 2,2 4,5 4,5 2,2 2))");
    const bool *covered = raster_cover(&(Raster){12, 10, 0, {0, 10}, {1, 0}, {0, -1}, NULL}, &ring);
    int count = 0;
    for (int i = 0; i < 120; i++)
        count += covered[i];
    assert_int_equal(count, 9 * 7 - 6);
    assert_near(percentile_of((float[]){4, 1, 3, 2}, 4, 50), 2.5, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(roofs_come_back_at_any_cell_size_and_turn),
        ARENA_TEST(small_houses_are_measured_in_coarse_cells),
        ARENA_TEST(it_tells_its_error_and_slope),
        ARENA_TEST(steps_that_cross_stay_a_manifold),
        ARENA_TEST(a_block_stands_in_for_what_was_not_seen),
        ARENA_TEST(any_outline_over_any_planes_is_closed),
        ARENA_TEST(cells_are_covered_by_their_centres),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
