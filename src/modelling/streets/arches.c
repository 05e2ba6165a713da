#include "modelling/streets/arches.h"

#include "modelling/faces/skin.h"
#include "modelling/faces/sweep.h"

#define LOWEST_ARCH 0.8 /* metres from the water to the line */
#define HIGHEST_MASONRY 14.0
#define SHORTEST_ARCH 4.0
#define PIER 0.07    /* the share of a bay that each of its piers takes */
#define FOOTING 1.0  /* how far piers reach into the water */
#define KEYSTONE 0.3 /* the masonry over an opening */
enum { ARCH_STEPS = 12, MAX_SOUNDINGS = 100000 };

/* One stretch over water. */
typedef struct Arcade {
    Mesh *out;
    const Face *line;
    Stations stations;
    double width, level;
} Arcade;

Station station_at(const Stations *stations, double gone)
{
    int low = 0, high = stations->count - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(stations->items[middle].gone <= gone ? &low : &high) = middle;
    }
    const Station *a = &stations->items[low], *b = &stations->items[high];
    double share = (gone - a->gone) / (b->gone - a->gone);
    return (Station){vec3_lerp(a->at, b->at, share), vec3_lerp(a->right, b->right, share), UP, gone};
}

/* A solid through sections whose x is the way along the line, y their foot and z their top, at most the line.
 */
static void add_band(const Arcade *arcade, double width, const Vec3 *sections, int count)
{
    const Vec3 *first = NULL, *last = NULL;
    for (const Vec3 *section = sections; section < sections + count; section++) {
        Station station = station_at(&arcade->stations, section->x);
        double half = width / 2, top = lesser(section->z - station.at.z, 0);
        double foot = lesser(section->y - station.at.z, top);
        const Vec3 *next = station_ring(
            &station, (Vec2[]){{-half, top}, {half, top}, {half, foot}, {-half, foot}, {-half, top}}, 5);
        if (last)
            join_rings(arcade->out, *arcade->line, last, next, 5);
        first = first ? first : next, last = next;
    }
    add_ends(arcade->out, arcade->line, first, last, 5);
}

static double headroom(const Arcade *arcade, double gone)
{
    return station_at(&arcade->stations, gone).at.z - arcade->level;
}

static void add_masonry(const Arcade *arcade, double from, double to)
{
    Vec3 sections[ARCH_STEPS + 5];
    double foot = arcade->level - FOOTING, middle = (from + to) / 2, reach = (to - from) * (0.5 - PIER);
    sections[0] = (Vec3){from, foot, INFINITY};
    sections[1] = (Vec3){middle - reach, foot, INFINITY};
    for (int i = 0; i <= ARCH_STEPS; i++) {
        /* A rational sweep of the half circle, as libm's sines differ between machines. */
        double t = 2.0 * i / ARCH_STEPS - 1, gone = middle + reach * 2 * t / (1 + t * t);
        double rise = greater(headroom(arcade, gone) - KEYSTONE, 0) * (1 - t * t) / (1 + t * t);
        sections[i + 2] = (Vec3){gone, arcade->level + rise, INFINITY};
    }
    sections[ARCH_STEPS + 3] = (Vec3){middle + reach, foot, INFINITY};
    sections[ARCH_STEPS + 4] = (Vec3){to, foot, INFINITY};
    add_band(arcade, arcade->width, sections, COUNT_OF(sections));
}

static void add_rib(const Arcade *arcade, double from, double to)
{
    Vec3 sections[2 * ARCH_STEPS + 1];
    double crown = headroom(arcade, (from + to) / 2), depth = clamped((to - from) / 45, 0.8, 5);
    for (int i = 0; i < COUNT_OF(sections); i++) {
        double t = (double)i / ARCH_STEPS - 1, top = arcade->level + depth + (crown - depth) * (1 - t * t);
        double gone = from + (to - from) * (t + 1) / 2, thick = depth / 4;
        sections[i] = (Vec3){gone, top - depth - FOOTING * t * t, top};
        if (i % 2 == 0 && i != ARCH_STEPS) {
            double start = clamped(gone - thick / 2, from, to - thick), foot = top - depth / 2;
            add_band(arcade, arcade->width * 0.8,
                     (Vec3[]){{start, foot, INFINITY}, {start + thick, foot, INFINITY}}, 2);
        }
    }
    add_band(arcade, arcade->width, sections, COUNT_OF(sections));
}

static void add_arcade(const Arcade *arcade, double from, double to)
{
    double height = headroom(arcade, (from + to) / 2), length = to - from;
    if (height < LOWEST_ARCH || length < SHORTEST_ARCH)
        return;
    int bays = (int)greater(round(length / greater(4 * height, 10)), 1);
    for (int i = 0; i < bays; i++)
        (height > HIGHEST_MASONRY ? add_rib : add_masonry)(arcade, from + length * i / bays,
                                                           from + length * (i + 1) / bays);
}

void arches(Mesh *out, const Face *line, const Crossing *crossing)
{
    Arcade arcade = {out, line, stations_upright(line), crossing->width, INFINITY};
    double length = arcade.stations.items[arcade.stations.count - 1].gone, shore = 0;
    int soundings = (int)lesser(ceil(length), MAX_SOUNDINGS);
    for (int i = 0; i <= soundings; i++) {
        poll_host();
        double gone = length * i / soundings;
        double level = crossing->level_at(crossing, station_at(&arcade.stations, gone).at);
        if (!isnan(level))
            arcade.level = lesser(arcade.level, level);
        if (isfinite(arcade.level) && (isnan(level) || i == soundings))
            add_arcade(&arcade, shore, gone);
        if (isnan(level))
            arcade.level = INFINITY, shore = gone;
    }
}
