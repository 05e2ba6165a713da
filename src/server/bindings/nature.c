#include "server/bindings/binding.h"

#include "geometry/measure.h"
#include "modelling/cracks/cracks.h"
#include "modelling/plants/lsystem.h"
#include "modelling/textures/pattern.h"
#include "modelling/terrain/terrain.h"

enum { PATTERN_PIXELS = 256, MAX_PATTERNS = 64, MAX_RULE_TERRAIN_CELLS = 4000000 };

/* Too large a number stays too large. */
static int narrowed(const Val *value)
{
    return (int)clamped((double)value->integer, -1, INT32_MAX);
}

BIND_POLYGON_OP(crack)
{
    CrackStyle style = crack_preset(a[0].text);
    if (!a[1].null) {
        double finer = (double)style.columns / greater((double)a[1].integer, 1);
        style.rows = style.columns = narrowed(&a[1]);
        style.kill_distance *= lesser(finer, 2), style.step *= lesser(finer, 2), style.radius *= finer;
        style.iterations = MAX_CRACK_ITERATIONS;
    }
    crack_face(out, face, style, a[2].null ? NULL : &a[2].vector, call_chance(call), call->rule);
}

BIND_POLYGON_OP(plant)
{
    Plant plant = {.height = a[3].number,
                   .foliage = foliage_named(a[4].text),
                   .leaf_size = a[5].number,
                   .trunk = a[6].number,
                   .leaf = {0x5c, 0x8a, 0x3c, 255},
                   .bark = {0x6b, 0x56, 0x44, 255},
                   .seed = call_chance(call)};
    Walk walk = {a[2].number, 1, a[7].number, a[8].number, plant.seed, .merge = true};
    Figure figure = turtle_walk(lsystem_word(a[0].text, narrowed(&a[1]), plant.seed), &walk);
    plant_mesh(out, &figure, &plant, face_centre(face), face, call->rule);
}

BIND_POLYGON_OP(terrain)
{
    if (face->form != FORM_POLYGON) {
        mesh_add(out, face);
        return;
    }
    Bounds bounds = face_bounds(face);
    Relief relief = {.cell = a[0].number,
                     .base = bounds.low.z,
                     .relief = a[1].number,
                     .size = a[2].number,
                     .seed = a[3].integer,
                     .method = relief_method(a[4].text),
                     .roughness = a[5].number};
    Vec3 size = vec3_sub(bounds.high, bounds.low);
    if (relief.cell > 0 && size.x * size.y > MAX_RULE_TERRAIN_CELLS * relief.cell * relief.cell)
        refuse(FAULT_LIMIT, "the polygon passes the limit of %d cells", MAX_RULE_TERRAIN_CELLS);
    Raster raster = relief_raster(&relief, bounds_grown(bounds, relief.cell));
    if (a[7].number != 0)
        terrain_erode(&raster, a[7].number, relief.seed);
    terrain_mesh_within(out, &raster, a[6].number, face);
}

BIND_POLYGON_OP(terrain_cover)
{
    Face *covered = mesh_add(out, face);
    if (face->form != FORM_POLYGON)
        return;
    const Cover *cover = terrain_cover(face, a[0].number, a[1].null ? INFINITY : a[1].number);
    Tagger tagger = TAGGER(face->tags, call->rule, "Grass", "Rock", "Snow");
    covered->tags = tagger_give(&tagger, cover->name);
    face_edit_look(covered)->color = cover->color;
    if (face->corners)
        face_edit_corners(covered)->colors = NULL;
}

/* A position in units of `size`. */
static Vec2 scaled_place(Vec3 position, double size)
{
    if (!(size >= 0.001) || !vec3_in_range(position))
        refuse(FAULT_VALUE, "size must be at least a millimetre, and the position in range");
    return (Vec2){position.x / size, position.y / size};
}

BIND_FUNCTION(noise)
{
    Fractal fractal = {a[2].integer, narrowed(&a[3]), a[4].number};
    noise_check(&fractal);
    return val_measure((1 + noise_fractal(&fractal, NOISE_SIMPLEX, scaled_place(a[0].vector, a[1].number))) /
                       2);
}

/* The patterns that a run has used lately. */
typedef struct Pattern {
    uint64 key;
    float field[PATTERN_PIXELS * PATTERN_PIXELS];
} Pattern;

BIND_FUNCTION(pattern)
{
    Vec2 at = scaled_place(a[0].vector, a[2].number);
    uint64 key = mix_text(a[3].integer, a[1].text);
    Pattern *kept = run_cache(call->run, text_printf("pattern %d", (int)(key % MAX_PATTERNS)), sizeof *kept);
    if (kept->key != key) {
        Pigment pigment = pigment_preset(a[1].text);
        pigment.seed = a[3].integer;
        memcpy(kept->field, pattern_pigment(&pigment, PATTERN_PIXELS), sizeof kept->field);
        kept->key = key;
    }
    int64 column = (int64)floor(at.x * PATTERN_PIXELS) & (PATTERN_PIXELS - 1);
    int64 row = (int64)floor(-at.y * PATTERN_PIXELS) & (PATTERN_PIXELS - 1);
    return val_measure(kept->field[row * PATTERN_PIXELS + column]);
}
