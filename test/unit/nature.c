/* The properties of plants, cracks and patterns. */
#include "outlines.h"

#include "modelling/cracks/cracks.h"
#include "modelling/plants/lsystem.h"
#include "modelling/textures/pattern.h"

static const char *const presets[] = {"mud", "concrete", "glass"};

static Figure figure_of(const char *source, int iterations, double angle, bool merge)
{
    return turtle_walk(lsystem_word(source, iterations, 5),
                       &(Walk){.angle = angle, .step = 1, .shrink = 1, .merge = merge});
}

static void the_turtle_turns_as_documented(void **state)
{
    static const struct {
        const char *word;
        Vec3 end;
    } walks[] = {{"F", {0, 0, 1}},     {"+F", {-1, 0, 0}},   {"-F", {1, 0, 0}},   {"&F", {0, 1, 0}},
                 {"^F", {0, -1, 0}},   {"|F", {0, 0, -1}},   {">+F", {0, -1, 0}}, {"<+F", {0, 1, 0}},
                 {"[+F]F", {0, 0, 1}}, {"&>$^F", {0, 0, 1}}, {"$+F", {-1, 0, 0}}, {"fXF", {0, 0, 2}}};
    for (int i = 0; i < COUNT_OF(walks); i++) {
        Figure figure = figure_of(walks[i].word, 0, 90, true);
        if (vec3_distance(figure.segments.items[figure.segments.count - 1].ends[1], walks[i].end) > 1e-12)
            fail_msg("%s ends in the wrong place", walks[i].word);
    }
}

static void straight_runs_merge(void **state)
{
    static const struct {
        const char *word;
        int segments;
    } words[] = {{"FFF", 1}, {"F+-F", 1}, {"F++++F", 1}, {"F>F", 1},   {"F||F", 1},
                 {"F+F", 2}, {"F|F", 2},  {"FfF", 2},    {"F[F]F", 2}, {"F[+F]F[-F]F", 3}};
    for (int i = 0; i < COUNT_OF(words); i++)
        assert_int_equal(figure_of(words[i].word, 0, 90, true).segments.count, words[i].segments);
}

/* Cutting the merged segments back into steps must give exactly the plain ones, each once. */
static void merging_leaves_the_figure_unchanged(void **state)
{
    static const char *const sources[] = {"F; F = F[+F]F[-F]F", "X; X = F[+X][-X]FX; F = FF",
                                          "F; F(0.5) = F[&F]>F+-F; F(0.5) = F[^F][F]$F",
                                          "A; A = [&FA]>>>>>[&FA]F|F|FA; F = F<F"};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        Figure plain = figure_of(sources[i], 4, 22.5, false), merged = figure_of(sources[i], 4, 22.5, true);
        assert_int_equal(merged.strokes, plain.segments.count);
        assert_true(merged.segments.count < 0.7 * plain.segments.count);
        each_item (run, merged.segments) {
            int steps = (int)lround(vec3_distance(run->ends[0], run->ends[1]));
            for (int step = 0; step < steps; step++) {
                Vec3 from = vec3_lerp(run->ends[0], run->ends[1], (double)step / steps);
                Vec3 to = vec3_lerp(run->ends[0], run->ends[1], (step + 1.0) / steps);
                int match = plain.segments.count - 1;
                while (match >= 0 && vec3_distance(plain.segments.items[match].ends[0], from) +
                                             vec3_distance(plain.segments.items[match].ends[1], to) >
                                         1e-9)
                    match--;
                assert_true(match >= 0);
                plain.segments.items[match] = plain.segments.items[--plain.segments.count];
            }
        }
        assert_int_equal(plain.segments.count, 0);
    }
}

static void productions_keep_their_probabilities(void **state)
{
    const char *source = "A; A = AAX; X(0.2) = B; X(0.5) = C; B = b; C = c";
    const char *word = lsystem_word(source, 14, 1);
    int counts[128] = {0};
    for (const char *symbol = word; *symbol; symbol++)
        counts[(int)*symbol]++;
    assert_near((double)(counts['B'] + counts['b']) / (counts['C'] + counts['c']), 0.4, 0.04);
    assert_true(counts['X'] > 1 << 13); /* the last iteration's, and some that stayed */
    assert_string_equal(word, lsystem_word(source, 14, 1));
    assert_string_not_equal(word, lsystem_word(source, 14, 2));
}

static void foliage_is_closed_and_branches_taper(void **state)
{
    Figure figure = figure_of("FF[&FL]>>>>[&FL]FL", 0, 30, true);
    for (Foliage foliage = FOLIAGE_LEAVES; foliage <= FOLIAGE_CONES; foliage++) {
        Mesh mesh = {0}, leaves = {0};
        Plant plant = {.height = 6, .trunk = 0.2, .foliage = foliage, .leaf_size = 1};
        plant_mesh(&mesh, &figure, &plant, (Vec3){0, 0, 0}, &(Face){0}, "Tree");
        each_face (face, &mesh)
            if (tags_match(face->tags, tag_pattern("Tree.Leaf")))
                mesh_add(&leaves, face);
        assert_true(leaves.count > 0);
        assert_near(vec3_length(mesh_area_vector(&leaves)), 0, 1e-9);
        assert_true(mesh_volume(&leaves) > (foliage == FOLIAGE_LEAVES ? -1e-9 : 0.05));
        const Vec3 *trunk = mesh.faces->points;
        assert_near(hypot(trunk[0].x, trunk[0].y), 0.2, 1e-9);
        assert_near(trunk[3].z, 6, 1e-9);
        assert_true(hypot(trunk[3].x, trunk[3].y) < 0.1 && vec3_dot(mesh.faces->normal, trunk[0]) > 0);
    }
}

static Mesh fragments_of(const Face *face, const char *preset, uint64_t seed)
{
    Mesh fragments = {0};
    crack_face(&fragments, face, crack_preset(preset), NULL, seed, "Lot");
    return fragments;
}

static void fragments_make_up_their_polygon(void **state)
{
    static const char *const outlines[] = {
        "POLYGON((0 0,10 0,10 10,0 10,0 0))", "POLYGON((0 0,80 0,80 0.5,0 0.5,0 0))",
        "POLYGON((0 0,0.02 0,0 0.02,0 0))", "POLYGON((0 0,9 0,9 9,7 9,7 2,2 2,2 9,0 9,0 0))",
        "POLYGON((0 0,10 0,10 6,0 6,0 0),(2 2,8 2,8 4,2 4,2 2))"};
    for (int seed = 0; seed < 300; seed++) {
        ArenaMark mark = arena_mark(current_arena);
        Face face =
            seed % 7 ? outline_of(outlines[seed % COUNT_OF(outlines)]) : star_outline(seed, 30, 8, 0.7);
        Mesh fragments = fragments_of(&face, presets[seed % 3], seed);
        assert_true(fragments.count > 1);
        assert_near(mesh_area(&fragments) / face_area(&face), 1, 1e-6);
        assert_near(planar_area(planar_cover(&fragments, NULL)) / face_area(&face), 1, 1e-6);
        each_face (fragment, &fragments) {
            assert_true(planar_is_valid(planar_of_face(fragment, NULL)));
            assert_true(face_area_vector(fragment).z > 0 &&
                        tags_match(fragment->tags, tag_pattern("Fragment")));
        }
        arena_release(current_arena, mark);
    }
}

static void cracks_depend_on_the_seed_alone(void **state)
{
    Face face = outline_of("POLYGON((0 0,10 0,10 4,4 4,4 7,0 7,0 0))"), moved = on_the_map(&face, 33);
    for (int i = 0; i < COUNT_OF(presets); i++) {
        Mesh here = fragments_of(&face, presets[i], 1), there = fragments_of(&moved, presets[i], 1);
        assert_int_equal(here.count, there.count);
        assert_near(face_area(here.faces), face_area(there.faces), 1e-6);
        assert_true(face_area(here.faces) != face_area(fragments_of(&face, presets[i], 2).faces));
    }
}

static void cracks_widen_towards_their_origin(void **state)
{
    Face face = outline_of("POLYGON((0 0,10 0,10 10,0 10,0 0))");
    CrackStyle style = crack_preset("concrete");
    CrackLines lines = crack_lines(&face, &style, &(Vec3){3, 4, 0}, 1);
    assert_near(vec3_distance(lines.items->ends[0], (Vec3){3, 4, 0}), 0, 0.01);
    int forks = 0;
    each_item (line, lines)
        each_item (child, lines)
            if (child->width > 1 && vec3_distance(line->ends[1], child->ends[0]) == 0) {
                assert_true(line->width >= child->width || line->width == 1);
                forks += line->width > child->width;
            }
    assert_true(forks > 20);
}

/* The step across the border is no larger than the largest inside. */
static void assert_tiles(const float *field, int size)
{
    double inside = 0, border = 0;
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++) {
            double *most = x + 1 < size ? &inside : &border;
            *most = greater(*most, fabsf(field[y * size + x] - field[y * size + (x + 1) % size]));
            *most = greater(*most, fabsf(field[x * size + y] - field[(x + 1) % size * size + y]));
        }
    assert_true(border <= inside && inside > 0 && inside < 0.8);
}

static void patterns_tile_and_keep_their_cover(void **state)
{
    enum { SIZE = 400 };
    static const char *const names[] = {"stripes", "spots", "maze"};
    assert_tiles(pattern_noise(&(Fractal){1, 4, 0.5}, 3, 5, SIZE), SIZE);
    for (int i = 0; i < COUNT_OF(names); i++) {
        Pigment pigment = pigment_preset(names[i]);
        pigment.cells = 32;
        const float *field = pattern_pigment(&pigment, SIZE);
        assert_tiles(field, SIZE);
        assert_memory_equal(field, pattern_pigment(&pigment, SIZE), sizeof(float) * SIZE * SIZE);
        double cover = 0, across = 0, down = 0;
        for (int pixel = 0; pixel < SIZE * (SIZE - 1); pixel++) {
            cover += field[pixel] > 0.5;
            across += fabsf(field[pixel] - field[pixel + 1]),
                down += fabsf(field[pixel] - field[pixel + SIZE]);
        }
        assert_near(cover / SIZE / SIZE, pigment.cover, 0.03);
        assert_int_equal(across > 2 * down, i == 0);
    }
}

int main(void)
{
    arena_switch(arena_create());
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_turtle_turns_as_documented),
                                       cmocka_unit_test(straight_runs_merge),
                                       cmocka_unit_test(merging_leaves_the_figure_unchanged),
                                       cmocka_unit_test(productions_keep_their_probabilities),
                                       cmocka_unit_test(foliage_is_closed_and_branches_taper),
                                       cmocka_unit_test(fragments_make_up_their_polygon),
                                       cmocka_unit_test(cracks_depend_on_the_seed_alone),
                                       cmocka_unit_test(cracks_widen_towards_their_origin),
                                       cmocka_unit_test(patterns_tile_and_keep_their_cover)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_destroy(current_arena);
    return failed;
}
