/* Terrain's properties: seams, mass, the mesh's error, and repeatability. */
#include "outlines.h"

#include "formats/raster/wkb.h"
#include "modelling/textures/noise.h"
#include "modelling/terrain/terrain.h"

static const Relief hills = {.seed = 7, .cell = 5, .relief = 100, .size = 200, .roughness = 0.5};

static Raster block(Relief relief, double x, double y, double width, double height)
{
    return relief_raster(&relief, (Bounds){{x, y, 0}, {x + width, y + height, 0}});
}

static float *cell_at(const Raster *raster, double x, double y)
{
    Vec2 cell = raster_to_cell(raster, (Vec2){x, y});
    return raster->values + (ptrdiff_t)cell.y * raster->width + (ptrdiff_t)cell.x;
}

static double mass(const Raster *raster)
{
    double sum = 0;
    for (size_t i = 0; i < raster_cells(raster); i++)
        sum += isnan(raster->values[i]) ? 0 : raster->values[i];
    return sum;
}

static double highest(const Raster *raster)
{
    double most = -INFINITY;
    for (size_t i = 0; i < raster_cells(raster); i++)
        most = greater(raster->values[i], most);
    return most;
}

/* The share of cells that slope by less than 1 in 25. */
static double plains(const Raster *raster)
{
    int flat = 0;
    for (size_t i = 0; i + raster->width < raster_cells(raster); i++) {
        const float *at = raster->values + i;
        flat += hypotf(at[1] - at[0], at[raster->width] - at[0]) < hills.cell / 25;
    }
    return flat / (double)raster_cells(raster);
}

static Raster with_gaps(Raster raster)
{
    for (int y = 10; y < 20; y++)
        for (int x = 0; x < y; x++)
            raster.values[y * raster.width + x] = NAN;
    raster.values[30 * raster.width + 30] = NAN;
    return raster;
}

static void tiles_are_parts_of_the_whole(void **state)
{
    const Vec3 controls[] = {{-52, 13, 180}, {140, -60, -20}, {150, -60, 5}};
    for (int method = 0; method <= RELIEF_DIAMOND_SQUARE; method++) {
        Relief relief = hills;
        relief.method = method, relief.controls = controls, relief.control_count = COUNT_OF(controls);
        Raster whole = block(relief, -200, -200, 400, 400);
        for (int i = 0; i < COUNT_OF(controls); i++)
            assert_near(*cell_at(&whole, controls[i].x + 0.1, controls[i].y - 0.1), controls[i].z, 1e-4);
        for (int i = 0; i < 40; i++) {
            Raster tile = block(relief, -195 + i * 7, 70 - i * 6, 5 + i * 2, 90 - i * 2);
            for (int y = 0; y < tile.height; y++) {
                Vec2 first = raster_to_world(&tile, (Vec2){0.5, y + 0.5});
                assert_memory_equal(cell_at(&tile, first.x, first.y), cell_at(&whole, first.x, first.y),
                                    tile.width * sizeof(float));
            }
        }
    }
}

static void heights_follow_their_arguments(void **state)
{
    for (int method = 0; method <= RELIEF_DIAMOND_SQUARE; method++) {
        Relief relief = hills;
        relief.method = method, relief.base = 50;
        Raster first = block(relief, 532000, 4555000, 600, 600);
        for (size_t i = 0; i < raster_cells(&first); i++)
            assert_near(first.values[i], 100, 50);
        assert_true(highest(&first) > 110);
        relief.roughness = 0.2;
        Raster smoother = block(relief, 532000, 4555000, 600, 600);
        assert_true(plains(&smoother) > plains(&first));
        relief.seed++;
        Raster other = block(relief, 532000, 4555000, 600, 600);
        assert_true(mass(&other) != mass(&smoother));
    }
}

static void erosion_keeps_the_mass(void **state)
{
    for (int hydraulic = 0; hydraulic < 2; hydraulic++) {
        Raster before = with_gaps(block(hills, 0, 0, 400, 300)), after[2] = {before, before};
        for (int i = 0; i < 2; i++) {
            after[i].values = COPY(float, before.values, raster_cells(&before));
            if (hydraulic)
                terrain_erode(&after[i], 3, 1);
            else
                terrain_erode_peaks(&after[i], 2000, 0.01);
        }
        assert_memory_equal(after[0].values, after[1].values, raster_cells(&before) * sizeof(float));
        assert_near(mass(after) / mass(&before), 1, 1e-8);
        assert_true(highest(after) < highest(&before));
        assert_true(plains(after) > 3 * plains(&before));
        for (size_t i = 0; i < raster_cells(&before); i++)
            assert_int_equal(!isnan(after->values[i]), !isnan(before.values[i]));
    }
}

static void single_steps_are_as_described(void **state)
{
    Raster raster = {3, 3, .across = {1, 0}, .down = {0, 1}, .values = (float[]){1, 2, 3, 4, 20, 4, 3, 2, 1}};
    terrain_smooth(&raster, (Brush){0}, 1);
    assert_near(raster.values[4], (20 + 2.5) / 2, 0);
    raster.values = (float[]){0, 0, 0, 0, 100, 0, 0, 0, 0};
    terrain_erode_peaks(&raster, 1, 0.01);
    assert_memory_equal(raster.values, ((float[]){0, 0.25F, 0, 0.25F, 99, 0.25F, 0, 0.25F, 0}),
                        9 * sizeof(float));
}

static void brushes_fade_over_their_edge(void **state)
{
    Face outline =
        outline_of("POLYGON((50 50,250 50,250 250,50 250,50 50),(100 100,200 100,200 200,100 200,100 100))");
    Brush brush = {planar_of_face(&outline, NULL), 25};
    Raster raster = block((Relief){.cell = 5, .size = 1}, 0, 0, 300, 300);
    terrain_raise(&raster, brush, 8);
    assert_near(*cell_at(&raster, 72, 152), 8, 0);
    assert_near(*cell_at(&raster, 37.5, 152), 4, 1e-6);
    assert_near(*cell_at(&raster, 112.5, 152), 4, 1e-6);
    assert_near(*cell_at(&raster, 22, 152) + *cell_at(&raster, 152, 152), 0, 0);
    raster = block(hills, 0, 0, 300, 300);
    double before = mass(&raster);
    terrain_level(&raster, (Brush){brush.area, 0}, NAN);
    assert_near(*cell_at(&raster, 72, 152), *cell_at(&raster, 240, 60), 0);
    assert_near(mass(&raster) / before, 1, 1e-6);
}

static void meshes_stay_within_their_error(void **state)
{
    const double errors[] = {0, 0.5, 4};
    int fewer_than = INT32_MAX;
    for (int i = 0; i < 2 * COUNT_OF(errors); i++) {
        Raster raster = block(hills, 0, 0, 250, 200);
        raster = i % 2 ? with_gaps(raster) : raster;
        Mesh mesh = {0};
        Face blank = face_new(NULL, 0);
        terrain_mesh(&mesh, &raster, errors[i / 2], &blank);
        each_face (face, &mesh) {
            assert_true(face->normal.z > 0);
            Bounds box = face_bounds(face);
            for (int cell = 0; cell < (int)raster_cells(&raster); cell++) {
                int row = cell / raster.width;
                Vec2 at = raster_to_world(&raster, (Vec2){cell % raster.width + 0.5, row + 0.5});
                bool inside = at.x >= box.low.x && at.x <= box.high.x;
                each_edge (a, b, face)
                    inside = inside && vec2_turn((Vec2){face->points[a].x, face->points[a].y},
                                                 (Vec2){face->points[b].x, face->points[b].y}, at) >= 0;
                Vec3 offset = vec3_sub((Vec3){at.x, at.y, raster.values[cell]}, face->points[0]);
                if (inside)
                    assert_near(vec3_dot(offset, face->normal) / face->normal.z, 0, errors[i / 2] + 1e-6);
            }
        }
        if (i % 2 == 0) {
            assert_near(mesh_area_vector(&mesh).z, 245 * 195, 1e-6);
            assert_true(mesh.count < fewer_than);
            fewer_than = mesh.count;
        }
    }
}

static void a_plane_needs_two_triangles(void **state)
{
    Raster raster = block(hills, 0, 0, 250, 200);
    terrain_flood(&raster, 1000);
    Mesh mesh = {0};
    Face blank = face_new(NULL, 0);
    terrain_mesh(&mesh, &raster, 0, &blank);
    assert_int_equal(mesh.count, 2);
}

static void rasters_survive_their_binary_form(void **state)
{
    Raster raster = with_gaps(block(hills, -30, 10, 250, 200));
    Bytes wkb = {0};
    raster_write(&wkb, &raster, 1);
    Raster read = raster_read(wkb.data, wkb.size);
    assert_memory_equal(read.values, raster.values, raster_cells(&raster) * sizeof(float));
    assert_memory_equal(&read.origin, &raster.origin, 3 * sizeof(Vec2));
}

static void noise_is_bounded_and_tiles(void **state)
{
    Fractal fractal = {3, 4, 0.5}, octave = {1, 1, 0.5};
    for (uint64_t chance = 0; chance < 40000;) {
        Vec2 at = {next_chance(&chance) * 99 - 50, next_chance(&chance) * 99 - 50};
        assert_near(noise_fractal(&octave, NOISE_PERLIN, at), 0, 1);
        assert_near(noise_fractal(&octave, NOISE_SIMPLEX, at), 0, 1);
        assert_near(noise_fractal(&octave, NOISE_SIMPLEX, at),
                    noise_fractal(&octave, NOISE_SIMPLEX, (Vec2){at.x + 1e-4, at.y}), 1e-3);
        assert_near(noise_tileable(&fractal, 3, 5, at),
                    noise_tileable(&fractal, 3, 5, (Vec2){at.x + 1, at.y - 2}), 1e-9);
    }
}

int main(void)
{
    arena_switch(arena_create());
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_are_parts_of_the_whole), cmocka_unit_test(heights_follow_their_arguments),
        cmocka_unit_test(erosion_keeps_the_mass),       cmocka_unit_test(single_steps_are_as_described),
        cmocka_unit_test(brushes_fade_over_their_edge), cmocka_unit_test(meshes_stay_within_their_error),
        cmocka_unit_test(a_plane_needs_two_triangles),  cmocka_unit_test(rasters_survive_their_binary_form),
        cmocka_unit_test(noise_is_bounded_and_tiles)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_destroy(current_arena);
    return failed;
}
