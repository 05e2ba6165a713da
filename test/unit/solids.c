/* The solid model, its validity, and booleans on seeded pairs whose volumes must add up. */
#include "outlines.h"

#include "geometry/solid/boolean.h"
#include "geometry/solid/validity.h"
#include "geometry/transform.h"
#include "geometry/uv.h"
#include "modelling/faces/extrude.h"
#include "modelling/roofs/roof.h"
#include "modelling/solids/inside.h"
#include "modelling/solids/storeys.h"

static Mesh box(Vec3 corner, Vec3 size)
{
    Mesh mesh = {0};
    Face blank = face_new(NULL, 0);
    mesh_add_box(&mesh, &blank, corner, (Vec3[]){{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}});
    return mesh;
}

static Mesh cube(double x, double y, double z, double side)
{
    return box((Vec3){x, y, z}, (Vec3){side, side, side});
}

static Mesh both(Mesh a, Mesh b)
{
    Mesh all = {0};
    mesh_append(&all, &a);
    mesh_append(&all, &b);
    return all;
}

static Mesh inside_out(Mesh mesh)
{
    Mesh turned = {0};
    each_face (face, &mesh) {
        Face back = face_reversed(face);
        mesh_add(&turned, &back);
    }
    return turned;
}

static Mesh moved(const Mesh *mesh, double tilt, double turn, Vec3 offset)
{
    Mesh out = {0};
    each_face (face, mesh) {
        Face there = placed(face, tilt, turn, offset);
        face_orient(&there, there.normal);
        mesh_add(&out, &there);
    }
    return out;
}

static Mesh prism(const Face *outline, double height)
{
    Mesh mesh = {0};
    extrude(&mesh, outline, (Vec3){0, 0, height}, "R");
    return mesh;
}

static Flaw flaw_of(Mesh mesh)
{
    Solid solid = solid_of(&mesh, SNAP);
    return solid_check(&solid).flaw;
}

/* Moves a corner of every face that has it. */
static Mesh bent(Mesh mesh, Vec3 from, Vec3 to)
{
    Mesh out = {0};
    each_face (face, &mesh) {
        Vec3 *points = COPY(Vec3, face->points, face->count);
        for (int i = 0; i < face->count; i++)
            points[i] = vec3_distance(points[i], from) < EPSILON ? to : points[i];
        mesh_add(&out, face)->points = points;
    }
    return out;
}

static void names_each_flaw(void **state)
{
    Mesh whole = cube(0, 0, 0, 10), open = {whole.faces, 5}, turned = both(whole, (Mesh){0});
    turned.faces[0] = face_reversed(turned.faces);
    assert_int_equal(flaw_of(whole), FLAW_NONE);
    assert_int_equal(flaw_of((Mesh){0}), FLAW_TOO_FEW_POLYGONS);
    assert_int_equal(flaw_of(open), FLAW_NOT_CLOSED);
    assert_int_equal(flaw_of(turned), FLAW_POLYGON_WRONG_WAY);
    assert_int_equal(flaw_of(inside_out(whole)), FLAW_SHELL_WRONG_WAY);
    assert_int_equal(flaw_of(bent(whole, (Vec3){10, 10, 10}, (Vec3){10, 10, 10.005})), FLAW_NONE);
    assert_int_equal(flaw_of(bent(whole, (Vec3){10, 10, 10}, (Vec3){10, 10, 10.5})), FLAW_NON_PLANAR);
    assert_int_equal(flaw_of(both(whole, inside_out(cube(2, 2, 2, 3)))), FLAW_NONE);
    assert_int_equal(flaw_of(both(whole, inside_out(cube(20, 2, 2, 3)))), FLAW_INNER_SHELL_OUTSIDE);
    assert_int_equal(flaw_of(both(whole, cube(2, 2, 2, 3))), FLAW_INTERSECTION_SOLIDS);
    assert_int_equal(flaw_of(both(whole, cube(5, 5, 5, 10))), FLAW_INTERSECTION_SOLIDS);
    assert_int_equal(flaw_of(both(whole, cube(9, 0, 0, 10))), FLAW_INTERSECTION_SOLIDS);
    assert_int_equal(
        flaw_of(both(box((Vec3){0, 1, 0}, (Vec3){30, 1, 3}), box((Vec3){1, 0, 0}, (Vec3){1, 30, 3}))),
        FLAW_INTERSECTION_SOLIDS);
    assert_int_equal(flaw_of(both(whole, cube(10, 0, 0, 10))), FLAW_NONE);
    assert_int_equal(flaw_of(both(whole, cube(10, 10, 0, 10))), FLAW_NONE);

    Face bow = face_new((Vec3[]){{0, 0, 0}, {10, 0, 0}, {0, 4, 0}, {4, 4, 0}}, 4);
    assert_int_equal(flaw_of(prism(&bow, 3)), FLAW_RING_SELF_INTERSECTION);
    Face pinched = outline_of("POLYGON((0 0,10 0,10 10,0 10,0 0),(0 0,2 4,4 2,0 0))");
    assert_int_equal(flaw_of(prism(&pinched, 3)), FLAW_NON_MANIFOLD);

    Mesh dented = {0};
    Face square = rectangle(10, 10), lid = placed(&square, 0, 0, (Vec3){0, 0, 10});
    roof_build(&dented, &lid, &(Roof){ROOF_PYRAMID, NAN, 5, 0, NAN, NAN, 20}, "R");
    dented = both(dented, (Mesh){whole.faces + 1, 5});
    assert_int_equal(flaw_of(dented), FLAW_NONE);
    assert_int_equal(flaw_of(bent(dented, (Vec3){5, 5, 15}, (Vec3){5, 5, -1})), FLAW_SELF_INTERSECTION);
}

static void mends_and_merges_a_sliced_solid(void **state)
{
    Face outline = outline_of("POLYGON((0 0,10 0,10 4,4 4,4 8,0 8,0 0))"), far = on_the_map(&outline, 0.7);
    Mesh whole = prism(&far, 6), sliced = {0}, merged = {0};
    each_face (face, &whole)
        slice_evenly(&sliced, face, (face - whole.faces) % 2 ? AXIS_X : AXIS_Y, 2, "", "R");
    Solid solid = solid_of(&sliced, SNAP);
    assert_int_equal(solid_check(&solid).flaw, FLAW_NONE);
    assert_near(solid_volume(&solid), 336, 1e-6);
    solid_merge(&solid, faces_merge_unseen);
    solid_mesh(&merged, &solid);
    assert_watertight(&merged);
    assert_int_equal(merged.count, 8);
    assert_int_equal(solid.topology->edge_count, 18);
}

static void a_cut_through_a_corner_leaves_no_junction(void **state)
{
    Face outline = outline_of("POLYGON((0 0,10 0,10 4,4 4,4 8,0 8,0 0))"), far = on_the_map(&outline, 0);
    far.x = EAST;
    Mesh pieces = {0};
    slice(&pieces, &far, AXIS_X, (Piece[]){{4, 0}, {0, 1}}, (const char *[]){"A", "B"}, 2, "R");
    assert_int_equal(pieces.count, 2);
    assert_int_equal(pieces.faces[0].count, 5);
    assert_int_equal(pieces.faces[1].count, 4);
}

/* Checks that the result is valid as it would be read again, and returns its volume. */
static double volume_of(const Mesh *a, const Mesh *b, BooleanKind kind)
{
    Solid first = meshes_united(a, 1), second = meshes_united(b, 1),
          result = solid_boolean(&first, &second, kind);
    Mesh mesh = {0};
    solid_mesh(&mesh, &result);
    if (mesh.count)
        assert_int_equal(flaw_of(mesh), FLAW_NONE);
    return mesh_volume(&mesh);
}

/* Returns the volume that they share. */
static double assert_volumes_add_up(const Mesh *a, const Mesh *b, double slack)
{
    double shared = volume_of(a, b, BOOLEAN_INTERSECTION);
    assert_near(volume_of(a, b, BOOLEAN_UNION), mesh_volume(a) + mesh_volume(b) - shared, slack);
    assert_near(volume_of(a, b, BOOLEAN_DIFFERENCE), mesh_volume(a) - shared, slack);
    assert_near(volume_of(b, a, BOOLEAN_DIFFERENCE), mesh_volume(b) - shared, slack);
    return shared;
}

static void prisms_share_what_their_plans_do(void **state)
{
    for (uint64_t round = 0; round < 150; round++) {
        uint64_t seed = round << 20;
        Face first = random_outline(&seed), other = random_outline(&seed);
        bool aligned = round % 2;
        Vec3 shift = {floor(between(&seed, -4, 4)), floor(between(&seed, -4, 4)), 0};
        Face second = placed(&other, 0, aligned ? 0 : between(&seed, 0, 6), shift);
        double area =
            planar_area(planar_intersection(planar_of_face(&first, NULL), planar_of_face(&second, NULL)));
        double lift = 2 * (round % 3), turn = between(&seed, 0, 6),
               tilt = round % 5 ? 0 : between(&seed, 0, 3);
        second = placed(&second, 0, 0, (Vec3){0, 0, lift});
        Vec3 home = {between(&seed, 2e5, 8e5), between(&seed, 0, 1e7), 100};
        Mesh a = prism(&first, 10), b = prism(&second, 8);
        a = moved(&a, tilt, turn, home), b = moved(&b, tilt, turn, home);
        assert_near(assert_volumes_add_up(&a, &b, 0.2), area * lesser(8, 10 - lift), 0.2);
    }
}

static void boxes_that_nearly_coincide(void **state)
{
    for (uint64_t round = 0; round < 600; round++) {
        uint64_t seed = round << 20;
        double gap = pow(10, between(&seed, -9, -1.5)), place[6];
        for (int i = 0; i < 6; i++)
            place[i] = 5 * floor(between(&seed, i < 3 ? 0 : 1, 3)) + gap * floor(between(&seed, -1, 2));
        Mesh a = cube(0, 0, 0, 10),
             b = box((Vec3){place[0], place[1], place[2]}, (Vec3){place[3], place[4], place[5]});
        b = moved(&b, round % 4 == 3 ? gap / 13 : 0, round % 2 ? gap / 7 : 0, (Vec3){0});
        double turn = between(&seed, 0, 6);
        a = moved(&a, 0, turn, (Vec3){532000, 4555000, 0}),
        b = moved(&b, 0, turn, (Vec3){532000, 4555000, 0});
        assert_volumes_add_up(&a, &b, 1e-5 + lesser(1000 * gap, 1.5));
    }
}

/* Cells of a grid touch along edges and at corners in every way. */
static void unites_cells_of_a_grid(void **state)
{
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round << 20;
        SEQ(Mesh) cells = {0};
        for (int i = 0; i < 27; i++) {
            int row = i / 3 % 3, floor = i / 9;
            Mesh cell = cube(3 * (i % 3), 3 * row, 3 * floor, 3);
            if (next_chance(&seed) < 0.6)
                seq_push(cells, moved(&cell, 0, round, (Vec3){532000, 4555000, 0}));
        }
        Solid solid = solid_valid(meshes_united(cells.items, cells.count));
        assert_int_equal(solid_check(&solid).flaw, FLAW_NONE);
        assert_near(solid_volume(&solid), 27 * cells.count, 0.02);
    }
}

static void a_long_row_is_united_in_little_memory(void **state)
{
    enum { COUNT = 1000 };
    Mesh *cubes = NEW_ARRAY(Mesh, COUNT);
    for (int i = 0; i < COUNT; i++)
        cubes[i] = box((Vec3){2 * i, 0, 0}, (Vec3){3, 3, 3 + i % 2});
    Solid solid = meshes_united(cubes, COUNT);
    assert_near(solid_volume(&solid), 9 * (2 * COUNT + 1) + 9 * COUNT / 2.0, 1e-6);
    assert_in_range(current_arena->held, 0, 30 << 20);
}

static void faces_keep_tags_and_textures(void **state)
{
    Face outline = rectangle(10, 6);
    face_edit_look(&outline)->texture = "brick";
    Mesh wall = prism(&outline, 4), hole = box((Vec3){4, -1, 1}, (Vec3){7, 2, 2});
    for (int stored = 0; stored < 2; stored++) {
        for (int i = 0; stored && i < wall.count; i++) {
            const Vec2 *uvs = face_uvs(&wall.faces[i]);
            face_edit_corners(&wall.faces[i])->uvs = uvs;
        }
        Solid a = meshes_united(&wall, 1), b = meshes_united(&hole, 1),
              cut = solid_boolean(&a, &b, BOOLEAN_DIFFERENCE);
        Mesh mesh = {0};
        solid_mesh(&mesh, &cut);
        assert_int_equal(mesh.count, 10);
        assert_near(tagged_area(&mesh, "Side"), 128 - 12 - 2, 1e-9);
        const Face *front = &mesh.faces[1];
        assert_int_equal(front->count, 8);
        for (int i = 0; i < front->count; i++) {
            assert_near(face_uvs(front)[i].x, front->points[i].x / 10, 1e-9);
            assert_near(face_uvs(front)[i].y, front->points[i].z / 4, 1e-9);
        }
    }
}

static void storeys_are_solids(void **state)
{
    for (uint64_t round = 0; round < 30; round++) {
        uint64_t seed = round << 20;
        Face plan = random_outline(&seed), outline = on_the_map(&plan, round);
        Mesh walls = prism(&outline, 6), house = {0}, storeys = {0}, apart[3] = {0};
        roof_build(&house, walls.faces, &(Roof){round % 2 ? ROOF_HIP : ROOF_GABLE, NAN, 4, 0, NAN, NAN, 20},
                   "R");
        house = both(house, (Mesh){walls.faces + 1, walls.count - 1});
        cut_storeys(&storeys, &house, (Piece[]){{6, 0}, {1, 0}, {0, 1}}, (const char *[]){"A", "B", "C"}, 3,
                    "S");
        each_face (face, &storeys)
            mesh_add(&apart[face->index], face);
        for (int i = 0; i < 3; i++)
            assert_int_equal(flaw_of(apart[i]), FLAW_NONE);
        assert_near(mesh_volume(&apart[0]), 6 * face_area(&outline), 1e-4);
        assert_near(mesh_volume(&storeys), mesh_volume(&house), 0.05);
    }
}

static bool holds(const Mesh *holder, Vec3 from, Vec3 to)
{
    Face face = face_new((Vec3[]){from, to}, 2);
    face.count = vec3_distance(from, to) > 0 ? 2 : 1;
    face.form = face.count == 2 ? FORM_LINE : FORM_POINT;
    Mesh shape = mesh_of(&face);
    assert_true(take_enclosed(&shape, holder));
    return shape.count == 0;
}

static void holds_lines_and_points(void **state)
{
    Face outline = outline_of("POLYGON((0 0,10 0,10 4,4 4,4 8,0 8,0 0))");
    Mesh house = prism(&outline, 3);
    assert_true(holds(&house, (Vec3){1, 1, 1}, (Vec3){9, 3, 2}));
    assert_true(holds(&house, (Vec3){0, 0, 0}, (Vec3){10, 0, 0}));
    assert_false(holds(&house, (Vec3){1, 7, 1}, (Vec3){9, 3, 1}));
    assert_true(holds(&house, (Vec3){10, 4, 3}, (Vec3){10, 4, 3}));
    assert_false(holds(&house, (Vec3){6, 6, 1}, (Vec3){6, 6, 1}));
    assert_false(holds(&house, (Vec3){1, 1, 3.01}, (Vec3){1, 1, 3.01}));
}

static void the_copies_of_a_point_are_welded_alike(void **state)
{
    for (int others = 0; others < 100; others += 33)
        for (int step = 0; step < 64; step++) {
            Weld weld = weld_begin(0, SNAP);
            Vec3 middle = {step * SNAP, 0, 0};
            for (int i = 0; i < others; i++)
                weld_add(&weld, (Vec3){i, 5, 0});
            int first = weld_add(&weld, vec3_step(middle, EAST, 0.8 * SNAP));
            assert_int_equal(weld_add(&weld, middle), first);
            assert_int_not_equal(weld_add(&weld, vec3_step(middle, EAST, -0.8 * SNAP)), first);
            assert_int_equal(weld_add(&weld, middle), first);
        }
}

/* As a register draws them, in whole millimetres or centimetres, so that the hips just miss each other. */
static void round_towers_keep_valid_roofs(void **state)
{
    for (int i = 0; i < 96; i++) {
        int count = 16 << i % 3;
        double grid = i % 2 ? 0.001 : 0.01, radius = 3 + i / 6.0;
        Face plan = star_outline(1, count, radius, 0);
        Vec3 *points = COPY(Vec3, plan.points, count);
        for (Vec3 *p = points; p < points + count; p++)
            *p = (Vec3){532000 + rint(p->x / grid + i * 0.37) * grid, 4555000 + rint(p->y / grid) * grid, 0};
        Face outline = face_new(points, count), base = face_reversed(&outline);
        Mesh cone = {0};
        roof_build(&cone, &outline, &(Roof){ROOF_HIP, 45, NAN, 0, NAN, NAN, 20}, "R");
        mesh_add(&cone, &base);
        assert_int_equal(flaw_of(cone), FLAW_NONE);
        assert_watertight(&cone);
        assert_near(mesh_volume(&cone) / face_area(&outline), radius * cos(M_PI / count) / 3, 0.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(names_each_flaw),
                                       ARENA_TEST(mends_and_merges_a_sliced_solid),
                                       ARENA_TEST(a_cut_through_a_corner_leaves_no_junction),
                                       ARENA_TEST(prisms_share_what_their_plans_do),
                                       ARENA_TEST(boxes_that_nearly_coincide),
                                       ARENA_TEST(unites_cells_of_a_grid),
                                       ARENA_TEST(a_long_row_is_united_in_little_memory),
                                       ARENA_TEST(faces_keep_tags_and_textures),
                                       ARENA_TEST(holds_lines_and_points),
                                       ARENA_TEST(storeys_are_solids),
                                       ARENA_TEST(the_copies_of_a_point_are_welded_alike),
                                       ARENA_TEST(round_towers_keep_valid_roofs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
