/* What must hold for any outline, at any rotation and easting. The seeds are fixed, so a failure repeats. */
#include "spine.h"

#include "geometry/box_tree.h"
#include "modelling/faces/extrude.h"
#include "geometry/measure.h"
#include "geometry/planar/planar.h"
#include "modelling/faces/slice.h"
#include "geometry/transform.h"
#include "geometry/triangulate.h"
#include "geometry/weld.h"

enum { ROUNDS = 300, PIECES = 4 };

static const char *const names[PIECES] = {"A", "B", "C", "D"};

static uint64_t hash_edge(Vec3 from, Vec3 to)
{
    return mix_bytes(0, (Vec3[]){from, to}, 2 * sizeof(Vec3));
}

/* Every edge is met once in each direction, so the edges' hashes cancel. */
static bool is_closed(const Mesh *mesh)
{
    uint64_t sum = 0;
    each_face (face, mesh)
        each_edge (a, b, face)
            sum += hash_edge(face->points[a], face->points[b]) - hash_edge(face->points[b], face->points[a]);
    return sum == 0;
}

static void assert_wound_as_they_face(const Mesh *mesh)
{
    each_face (face, mesh) {
        assert_true(area_along(face, face->normal) > 0);
        assert_near(area_along(face, face->normal), face_area(face), 1e-6);
        assert_near(face->x.z, 0, 1e-9);
        assert_near(vec3_dot(face->x, face->normal), 0, 1e-6);
    }
}

static void extrusions_are_closed_and_face_outward(void **state)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round << 20;
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        double height = between(&seed, 0.1, 100), lean = round % 2 ? between(&seed, -5, 5) : 0;
        Mesh solid = {0};
        extrude(&solid, &face, vec3_step(vec3_scale(face.normal, height), face.x, lean), "Lot");
        assert_int_equal(solid.count, face.count + 2);
        assert_true(is_closed(&solid));
        assert_wound_as_they_face(&solid);
        assert_near(mesh_volume(&solid), area_along(&outline, UP) * height, 1e-3);

        solid.count--;
        assert_false(is_closed(&solid));
    }
}

static void a_recess_is_closed_by_the_polygon_it_replaced(void **state)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round << 20;
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        Mesh recess = {0};
        extrude(&recess, &face, vec3_scale(face.normal, -2), "Wall");
        assert_near(tagged_area(&recess, "Bottom"), 0, 0);
        assert_wound_as_they_face(&recess);
        Face lid = face_reversed(&face);
        mesh_add(&recess, &lid);
        assert_true(is_closed(&recess));
        assert_near(mesh_volume(&recess), -2 * area_along(&outline, UP), 1e-3);
    }
}

/* Whole metres in every other round, so that cuts fall on a comb's edges. */
static void choose_pieces(Piece *pieces, uint64_t *seed, bool whole)
{
    for (int i = 0; i < PIECES; i++) {
        double size = whole ? floor(between(seed, 0, 13)) : between(seed, 0, 12);
        pieces[i] = next_chance(seed) < 0.2 ? (Piece){0, 1 + i} : (Piece){size, 0};
    }
}

static void slices_conserve_area_and_stay_in_their_strips(void **state)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round << 20;
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        Piece pieces[PIECES];
        choose_pieces(pieces, &seed, round % 2);
        Axis axis = round % 4 < 2 ? AXIS_X : AXIS_Y;
        Mesh cut = {0};
        slice(&cut, &face, axis, pieces, names, PIECES, "Lot");
        assert_wound_as_they_face(&cut);
        assert_near(mesh_area(&cut), area_along(&outline, UP), 1e-4);

        Scope scope = face_scope(&face);
        double spare = axis == AXIS_X ? scope.size.x : scope.size.y, shares = 0, start = 0;
        for (int i = 0; i < PIECES; i++)
            spare -= pieces[i].size, shares += pieces[i].share;
        for (int i = 0; i < PIECES; i++) {
            double end =
                start + pieces[i].size + (pieces[i].share ? greater(spare, 0) * pieces[i].share / shares : 0);
            each_face (piece, &cut)
                for (int j = 0; j < piece->count && has_tag(piece, names[i]); j++) {
                    Vec3 local = scope_to_local(&scope, piece->points[j]);
                    assert_near(axis == AXIS_X ? local.x : local.y, (start + end) / 2,
                                (end - start) / 2 + 1e-5);
                    assert_near(local.z, 0, 1e-6);
                }
            start = end;
        }
    }
}

static void slices_are_the_same_at_any_rotation_and_easting(void **state)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round << 20;
        Face here = random_outline(&seed), there = placed_by_chance(&here, &seed);
        Piece pieces[PIECES];
        choose_pieces(pieces, &seed, true);
        Mesh near = {0}, far = {0};
        slice(&near, &here, round % 2, pieces, names, PIECES, "Lot");
        slice(&far, &there, round % 2, pieces, names, PIECES, "Lot");
        assert_int_equal(far.count, near.count);
        for (int i = 0; i < PIECES; i++)
            assert_near(tagged_area(&far, names[i]), tagged_area(&near, names[i]), 1e-4);
    }
}

static void triangles_cover_the_polygon_exactly(void **state)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round << 20;
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        Triangles triangles = triangulate(&face);
        Mesh cover = {0};
        double area = 0;
        each_item (triangle, triangles) {
            Vec3 *points = NEW_ARRAY(Vec3, 3);
            for (int i = 0; i < 3; i++)
                points[i] = outline.points[triangle->corners[i]];
            Face piece = face_piece(&outline, points, 3);
            assert_true(area_along(&piece, UP) > -1e-6);
            area += area_along(&piece, UP);
            mesh_add(&cover, &piece);
        }
        assert_near(area, area_along(&outline, UP), 1e-5);
        assert_near(
            planar_area(planar_difference(planar_of_face(&outline, NULL), planar_cover(&cover, NULL))), 0,
            1e-5);
    }
}

static void a_scope_is_the_same_at_any_rotation_and_easting(void **state)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round << 20;
        Face here = random_outline(&seed), there = placed_by_chance(&here, &seed);
        Bounds bounds = face_bounds(&here);
        Scope scope = face_scope(&there);
        assert_near(vec3_distance(scope.size, vec3_sub(bounds.high, bounds.low)), 0, 1e-7);
        Vec3 local = scope_to_local(&scope, there.points[0]);
        assert_near(vec3_distance(local, vec3_sub(here.points[0], bounds.low)), 0, 1e-7);
    }
}

static void transformed_solids_stay_closed_and_face_outward(void **state)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round << 20;
        Face outline = random_outline(&seed), face = placed_by_chance(&outline, &seed);
        Mesh solid = {0}, turned = {0}, scaled = {0};
        extrude(&solid, &face, vec3_scale(face.normal, 3), "Lot");
        Scope scope = mesh_scope(&solid);
        double degrees = between(&seed, -360, 360);
        Vec3 factors = {round % 2 ? 2 : -2, 0, round % 3 ? 0.75 : -0.75};
        Transform rotation = transform_rotation(&scope, (Vec3){1, 2, 3}, (Vec3){degrees, 2 * degrees, 30});
        Transform scaling = transform_scaling(&scope, (Vec3){1, 2, 3}, factors);
        each_face (each, &solid) {
            Face moved[] = {face_transformed(each, &rotation), face_transformed(each, &scaling)};
            mesh_add(&turned, &moved[0]);
            mesh_add(&scaled, &moved[1]);
        }
        assert_true(is_closed(&turned) && is_closed(&scaled));
        assert_wound_as_they_face(&turned);
        assert_wound_as_they_face(&scaled);
        assert_near(mesh_volume(&turned), 3 * area_along(&outline, UP), 1e-3);
        assert_near(mesh_volume(&scaled), 4.5 * area_along(&outline, UP), 1e-3);
    }
}

static void welding_joins_points_within_a_micrometre(void **state)
{
    uint64_t seed = 1;
    Weld weld = weld_begin(1, EPSILON);
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < 5000; i++) {
            double noise = between(&seed, -0.4, 0.4) * EPSILON;
            int row = i / 70;
            Vec3 point = {500000 + i % 70 * 0.125 + noise, 4000000 + row * 0.001 - noise, noise};
            assert_int_equal(weld_add(&weld, point), i);
        }
}

static bool count_item(int item, void *sum)
{
    *(uint64_t *)sum += mix(0, item);
    return false;
}

static void a_box_tree_finds_what_a_full_search_finds(void **state)
{
    uint64_t seed = 1;
    for (int count = 0; count < 700; count += 1 + count / 4) {
        Bounds *boxes = NEW_ARRAY(Bounds, count + 1);
        for (int i = 0; i <= count; i++) {
            Vec3 centre = {between(&seed, 0, 100), between(&seed, 0, 100), between(&seed, 0, 20)};
            boxes[i] = bounds_grown((Bounds){centre, centre}, i < count ? between(&seed, 0, 5) : 25);
        }
        uint64_t found = 0, wanted = 0;
        BoxTree tree = box_tree_build(boxes, count, false);
        box_tree_search(&tree, boxes[count], count_item, &found);
        for (int i = 0; i < count; i++)
            wanted += bounds_meet(boxes[i], boxes[count]) ? mix(0, i) : 0;
        assert_int_equal(found, wanted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(extrusions_are_closed_and_face_outward),
        ARENA_TEST(a_recess_is_closed_by_the_polygon_it_replaced),
        ARENA_TEST(slices_conserve_area_and_stay_in_their_strips),
        ARENA_TEST(slices_are_the_same_at_any_rotation_and_easting),
        ARENA_TEST(triangles_cover_the_polygon_exactly),
        ARENA_TEST(a_scope_is_the_same_at_any_rotation_and_easting),
        ARENA_TEST(transformed_solids_stay_closed_and_face_outward),
        ARENA_TEST(welding_joins_points_within_a_micrometre),
        ARENA_TEST(a_box_tree_finds_what_a_full_search_finds),
    };
    return cmocka_run_group_tests_name("properties", tests, NULL, NULL);
}
