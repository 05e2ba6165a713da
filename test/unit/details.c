/* What holds for sweeps, lofts, arches and textures on any outline, wherever it lies. */
#include "outlines.h"

#include "geometry/uv.h"
#include "modelling/faces/edges.h"
#include "modelling/faces/extrude.h"
#include "modelling/faces/loft.h"
#include "modelling/faces/slice.h"
#include "modelling/faces/sweep.h"
#include "modelling/faces/wrap.h"
#include "modelling/plans/openings.h"

enum { TRIES = 100 };

static void a_ring_is_closed_and_as_long_as_its_middle(void **state)
{
    const Vec2 bar[] = {{-0.01, 0}, {-0.01, 1}, {0.01, 1}, {0.01, 0}, {-0.01, 0}};
    for (uint64_t seed = 0, i = 0; i < TRIES; i++) {
        Face star = star_outline(i, 5 + i % 9, 20, 0.4), face = placed_by_chance(&star, &seed);
        Mesh edges = {0}, joined = {0}, ring = {0};
        add_edges(&edges, &face, "R");
        merge(&joined, &edges);
        assert_int_equal(joined.count, 1);
        sweep(&ring, joined.faces, bar, COUNT_OF(bar), "R");
        assert_watertight(&ring);
        assert_near(mesh_volume(&ring), 0.02 * face_length(&face), 1e-5);
    }
}

static void a_loft_is_closed(void **state)
{
    for (uint64_t seed = 0, i = 0; i < TRIES; i++) {
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        Mesh cone = {0}, twisted = {0};
        loft(&cone, &face, (CrossSection[]){{0, 1, 0}, {1, 0.5, 0}, {2, 0.25, 0}}, 3, "R");
        loft(&twisted, &face, (CrossSection[]){{0, 1, 0}, {9, 0.9, 0.1}}, 2, "R");
        assert_watertight(&cone);
        assert_watertight(&twisted);
        assert_near(mesh_volume(&cone), face_area(&face) * (1.75 + 0.4375) / 3, 1e-4);

        Face low = star_outline(i, 3 + i % 7, 10, 0.2), high = star_outline(i, 3 + i % 11, 6, 0.2);
        Face ends[] = {face_reversed(&low), placed(&high, 0, (double)i, (Vec3){1, 2, 8})};
        Mesh skin = {0};
        loft_through(&skin, &(Mesh){ends, 2}, "R");
        assert_watertight(&skin);
        assert_true(mesh_volume(&skin) > 0);
    }
}

static void an_arch_leaves_two_spandrels(void **state)
{
    for (uint64_t seed = 0, i = 0; i < TRIES; i++) {
        Face bay = rectangle(between(&seed, 1, 4), between(&seed, 1, 5)),
             face = placed_by_chance(&bay, &seed);
        Mesh parts = {0};
        cut_arch(&parts, &face, i % 3 ? between(&seed, 0.1, 3) : NAN, 12,
                 parting_for(&face, "R", "In", "Out"));
        assert_int_equal(count_tagged(&parts, "In"), 1);
        assert_int_equal(count_tagged(&parts, "Out"), 2);
        assert_near(mesh_area(&parts), face_area(&face), 1e-6);
    }
}

static void merging_undoes_cutting(void **state)
{
    for (uint64_t seed = 0, i = 0; i < TRIES; i++) {
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        Mesh strips = {0}, cells = {0}, whole = {0};
        slice_evenly(&strips, &face, AXIS_X, 4.3, "A", "R");
        each_face (strip, &strips)
            slice_evenly(&cells, strip, AXIS_Y, between(&seed, 3, 6), "B", "R");
        merge(&whole, &cells);
        assert_int_equal(whole.count, 1);
        assert_int_equal(whole.faces->rings, face.rings);
        assert_near(mesh_area(&whole), face_area(&face), 1e-4);
    }
}

static void a_wrapped_texture_has_no_seam(void **state)
{
    for (uint64_t i = 0; i < TRIES; i++) {
        Face star = star_outline(i, 3 + i % 30, 10, 0.5), face = on_the_map(&star, (double)i);
        Mesh prism = {0}, wrapped = {0};
        extrude(&prism, &face, UP, "R");
        wrap_uvs(&wrapped, &prism, (Vec2){1.7, 2});
        for (int side = 0; side < face.count; side++) {
            Vec2 end = face_uvs(&wrapped.faces[1 + side])[2],
                 start = face_uvs(&wrapped.faces[1 + (side + 1) % face.count])[3];
            assert_near(remainder(end.x - start.x, 1), 0, 1e-6);
            assert_near(end.y, start.y, 1e-6);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(a_ring_is_closed_and_as_long_as_its_middle),
                                       ARENA_TEST(a_loft_is_closed), ARENA_TEST(an_arch_leaves_two_spandrels),
                                       ARENA_TEST(merging_undoes_cutting),
                                       ARENA_TEST(a_wrapped_texture_has_no_seam)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
