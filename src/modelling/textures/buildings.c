#include "modelling/textures/buildings.h"

#include "geometry/color.h"
#include "modelling/textures/noise.h"

/* Each painter takes a place in the unit square: x to the right, y up. */

static Color grey(double light)
{
    return color_of_numbers(255 * light, 255 * light, 255 * light, 255);
}

static Color lit(Color color, double light)
{
    return color_of_numbers(color.r * light, color.g * light, color.b * light, color.a);
}

static double grain(Vec2 at, int columns, int rows)
{
    return noise_tileable(&(Fractal){7, 3, 0.6}, columns, rows, at);
}

static double fraction(double value)
{
    return value - floor(value);
}

static bool within(Vec2 at, double left, double bottom, double right, double top)
{
    return at.x >= left && at.x < right && at.y >= bottom && at.y < top;
}

/* Units laid in rows, each row moved along by `stagger` of a unit. */
typedef struct Unit {
    Vec2 inside;
    double chance;
} Unit;

static Unit unit_at(Vec2 at, int columns, int rows, double stagger)
{
    int row = (int)(at.y * rows);
    double along = at.x * columns + row % 2 * stagger;
    return (Unit){{fraction(along), fraction(at.y * rows)},
                  unit_chance(lattice_hash(11, (int)along % columns, row))};
}

static Color plaster(Vec2 at)
{
    return grey(0.96 + 0.04 * grain(at, 4, 2));
}

static Color brick(Vec2 at)
{
    Unit unit = unit_at(at, 4, 16, 0.5);
    return grey(unit.inside.x < 0.04 || unit.inside.y < 0.13 ? 1 : 0.8 + 0.16 * unit.chance);
}

static Color stone(Vec2 at)
{
    Unit unit = unit_at(at, 4, 8, 0.5);
    bool joint = unit.inside.x < 0.04 || unit.inside.y < 0.07;
    return grey((joint ? 0.74 : 0.87 + 0.1 * unit.chance) + 0.04 * grain(at, 8, 8));
}

static Color boards(Vec2 at)
{
    Unit unit = unit_at(at, 8, 1, 0);
    return grey((unit.inside.x < 0.1 ? 0.7 : 0.87 + 0.1 * unit.chance) + 0.05 * grain(at, 16, 2));
}

static Color roof_tiles(Vec2 at)
{
    Unit unit = unit_at(at, 16, 8, 0);
    double roll = sin(M_PI * unit.inside.x), lap = unit.inside.y > 0.87 ? 0.82 : 1;
    return grey((0.7 + 0.17 * roll + 0.12 * unit.chance + 0.06 * grain(at, 2, 2)) * lap);
}

static Color roof_felt(Vec2 at)
{
    return grey((fraction(at.x * 4) < 0.03 ? 0.86 : 0.93) + 0.07 * grain(at, 3, 3));
}

/* Darker below, where it mirrors the street and not the sky. */
static Color glass(Vec2 at)
{
    double sky = 0.75 * at.y + 0.25 * grain(at, 1, 1);
    return color_of_numbers(44 + 52 * sky, 56 + 66 * sky, 68 + 82 * sky, 255);
}

static const Color frame = {236, 234, 228, 255}, surround = {186, 180, 168, 255}, metal = {52, 54, 58, 255};

/* The reveal's shadow is painted in, as the window is flush with its wall. */
static Color window(Vec2 at)
{
    if (!within(at, 0.08, 0.07, 0.92, 0.94))
        return lit(surround, at.y < 0.02 ? 0.7 : at.y < 0.07 ? 1.12 : 1);
    double light = at.y > 0.9 || at.x < 0.115 ? 0.62 : 1;
    bool bar = !within(at, 0.14, 0.11, 0.86, 0.9) || fabs(at.x - 0.5) < 0.025 || fabs(at.y - 0.68) < 0.015;
    return lit(bar ? frame : glass(at), light);
}

static Color window_blind(Vec2 at)
{
    if (!within(at, 0.12, 0.5, 0.88, 0.9))
        return window(at);
    return lit((Color){214, 206, 186, 255}, fraction(at.y * 16) < 0.3 ? 0.82 : 1);
}

static Color window_plain(Vec2 at)
{
    if (at.y < 0.04)
        return surround;
    bool bar = !within(at, 0.05, 0.08, 0.95, 0.96) || fabs(at.x - 0.62) < 0.025;
    return lit(bar ? frame : glass(at), at.y > 0.92 ? 0.65 : 1);
}

static Color window_shutters(Vec2 at)
{
    double aside = fabs(at.x - 0.5);
    if (aside < 0.27)
        return window((Vec2){(at.x - 0.23) / 0.54, at.y});
    bool slats = within((Vec2){aside, at.y}, 0.3, 0.05, 0.47, 0.95) && fabs(at.y - 0.5) > 0.025;
    return lit((Color){70, 102, 84, 255}, slats && fraction(at.y * 21) < 0.4 ? 0.66 : 1);
}

/* Two sashes, one over the other, between a sill and a lintel of stone. */
static Color window_sash(Vec2 at)
{
    if (at.y < 0.06 || at.y > 0.89)
        return lit(surround, at.y < 0.015 ? 0.7 : 1.08);
    bool bar = !within(at, 0.07, 0.1, 0.93, 0.86) || fabs(at.y - 0.48) < 0.018;
    return lit(bar ? frame : glass(at), at.y > 0.85 ? 0.6 : at.y < 0.48 ? 0.9 : 1);
}

/* A wide pane and a narrow one, in dark metal. */
static Color window_metal(Vec2 at)
{
    bool bar = !within(at, 0.025, 0.035, 0.975, 0.965) || fabs(at.x - 0.68) < 0.018;
    return bar ? metal : lit(glass(at), 1.2);
}

/* A lancet of leaded glass in a slab of stone. */
static Color window_arched(Vec2 at)
{
    double aside = fabs(at.x - 0.5), up = greater(at.y - 0.75, 0) * 3;
    double inside = lesser(0.72 - hypot(aside + 0.32, up), (at.y - 0.03) * 3);
    if (inside < 0 || aside < 0.025)
        return lit(surround, inside > -0.05 ? 0.75 : 1);
    Unit pane = unit_at(at, 8, 32, 0.5);
    return lit(glass(at), pane.inside.x < 0.13 || pane.inside.y < 0.25 ? 0.55 : 0.7 + 0.6 * pane.chance);
}

/* Doors are grey, to be tinted. */
static Color door(Vec2 at)
{
    if (within(at, 0.08, 0.84, 0.92, 0.96))
        return grey(0.3);
    Vec2 leaf = {fabs(at.x - 0.5), at.y};
    if (leaf.x < 0.012 || within(leaf, 0.03, 0.38, 0.06, 0.44))
        return grey(0.4);
    bool panel = within(leaf, 0.1, 0.07, 0.4, 0.33) || within(leaf, 0.1, 0.45, 0.4, 0.76);
    return grey((panel ? 0.76 : 0.93) + 0.06 * grain(at, 16, 2));
}

static Color garage_door(Vec2 at)
{
    return grey(within(at, 0.45, 0.3, 0.55, 0.34) ? 0.3 : fraction(at.y * 8) < 0.13 ? 0.68 : 0.95);
}

static Color shopfront(Vec2 at)
{
    if (!within(at, 0.02, 0.08, 0.98, 0.98) || fabs(at.y - 0.8) < 0.012 || fabs(at.x - 0.66) < 0.012)
        return metal;
    Unit goods = unit_at(at, 8, 8, 0.5);
    Color pane = glass(at);
    if (at.y < 0.5 && at.x < 0.64 && goods.chance > 0.55 && within(goods.inside, 0.15, 0, 0.85, 0.7))
        return color_of_numbers(pane.r + 110 * goods.chance, pane.g + 60 * fraction(9 * goods.chance) + 20,
                                pane.b + 20, 255);
    return pane;
}

/* Four bays of a curtain wall, grey to be tinted. */
static Color glazing(Vec2 at)
{
    Unit pane = unit_at(at, 8, 1, 0);
    return grey(within(pane.inside, 0.07, 0.04, 1, 0.96) ? 0.55 + 0.2 * at.y + 0.17 * pane.chance : 1);
}

/* Four windows between piers, for walls too large to cut each window out of. */
static Color window_row(Vec2 at)
{
    Unit bay = unit_at(at, 4, 1, 0);
    if (!within(bay.inside, 0.2, 0, 0.8, 1))
        return grey(0.94);
    return fabs(bay.inside.x - 0.5) < 0.02 ? grey(0.6)
                                           : lit(glass(at), at.y > 0.92 ? 0.5 : 0.8 + 0.7 * bay.chance);
}

static Color railing(Vec2 at)
{
    bool iron = at.y > 0.92 || fabs(at.y - 0.1) < 0.03 || fraction(at.x * 8) < 0.25;
    return (Color){46, 50, 52, iron ? 255 : 0};
}

/* Reliefs give a height, as a share of the texture's width. */

/* 0 in a joint of that width before the unit, rising to 1 over its edges. */
static double proud(double inside, double joint)
{
    return clamped(lesser(inside - joint, 1 - inside) / joint + 0.5, 0, 1);
}

static double plaster_relief(Vec2 at)
{
    return 0.002 * grain(at, 8, 8);
}

static double brick_relief(Vec2 at)
{
    Unit unit = unit_at(at, 4, 16, 0.5);
    return lesser(proud(unit.inside.x, 0.04), proud(unit.inside.y, 0.13)) * (0.006 + 0.003 * unit.chance);
}

static double stone_relief(Vec2 at)
{
    Unit unit = unit_at(at, 4, 8, 0.5);
    return lesser(proud(unit.inside.x, 0.04), proud(unit.inside.y, 0.07)) * (0.007 + 0.004 * unit.chance) +
           0.002 * grain(at, 8, 8);
}

static double boards_relief(Vec2 at)
{
    return 0.008 * proud(unit_at(at, 8, 1, 0).inside.x, 0.1) + 0.001 * grain(at, 16, 2);
}

static double roof_tiles_relief(Vec2 at)
{
    Unit unit = unit_at(at, 16, 8, 0);
    return 0.014 * sin(M_PI * unit.inside.x) + 0.01 * (1 - unit.inside.y);
}

static double roof_felt_relief(Vec2 at)
{
    return (fraction(at.x * 4) < 0.06 ? 0.002 : 0) + 0.003 * grain(at, 3, 3);
}

/* As glTF has it: red is to the right, green up, and blue out of the surface. */
static Color normal_at(double (*relief)(Vec2 at), Vec2 at, Vec2 pixel)
{
    double across =
        relief((Vec2){fraction(at.x + pixel.x), at.y}) - relief((Vec2){fraction(at.x - pixel.x), at.y});
    double up =
        relief((Vec2){at.x, fraction(at.y + pixel.y)}) - relief((Vec2){at.x, fraction(at.y - pixel.y)});
    Vec3 normal = vec3_unit((Vec3){-across / pixel.x, -up / pixel.y, 2}, UP);
    return color_of_numbers(127.5 * (normal.x + 1), 127.5 * (normal.y + 1), 127.5 * (normal.z + 1), 255);
}

BuildingTexture building_texture(int number)
{
    static const struct {
        const char *name;
        Color (*paint)(Vec2 at);
        int width, height;
        double (*relief)(Vec2 at); /* for a normal map, in place of a painter */
    } textures[] = {{"plaster", plaster, 64, 64},
                    {"brick", brick, 128, 128},
                    {"stone", stone, 128, 128},
                    {"boards", boards, 128, 32},
                    {"roof_tiles", roof_tiles, 128, 128},
                    {"roof_felt", roof_felt, 128, 64},
                    {"window", window, 64, 128},
                    {"window_blind", window_blind, 64, 128},
                    {"window_plain", window_plain, 64, 64},
                    {"window_shutters", window_shutters, 128, 128},
                    {"window_sash", window_sash, 64, 128},
                    {"window_metal", window_metal, 64, 64},
                    {"window_arched", window_arched, 64, 128},
                    {"door", door, 64, 128},
                    {"garage_door", garage_door, 32, 64},
                    {"shopfront", shopfront, 128, 128},
                    {"glazing", glazing, 128, 32},
                    {"window_row", window_row, 128, 32},
                    {"railing", railing, 64, 32},
                    {"plaster_normal", NULL, 64, 64, plaster_relief},
                    {"brick_normal", NULL, 128, 128, brick_relief},
                    {"stone_normal", NULL, 128, 128, stone_relief},
                    {"boards_normal", NULL, 128, 32, boards_relief},
                    {"roof_tiles_normal", NULL, 128, 128, roof_tiles_relief},
                    {"roof_felt_normal", NULL, 128, 64, roof_felt_relief}};
    if (number >= COUNT_OF(textures))
        return (BuildingTexture){0};
    int width = textures[number].width, height = textures[number].height;
    Color *pixels = NEW_ARRAY(Color, (size_t)width * height);
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++) {
            Vec2 at = {(column + 0.5) / width, 1 - (row + 0.5) / height};
            pixels[row * width + column] =
                textures[number].paint
                    ? textures[number].paint(at)
                    : normal_at(textures[number].relief, at, (Vec2){1.0 / width, 1.0 / height});
        }
    return (BuildingTexture){textures[number].name, pixels, width, height};
}
