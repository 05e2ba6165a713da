#include "modelling/streets/rigging.h"

#include "modelling/streets/arches.h"

#define TOWER 0.2    /* the share of the length from each end to its tower */
#define HEADROOM 5.5 /* nothing lower crosses the deck */
enum { MOST_PANELS = 60 };

typedef struct Frame {
    Mesh *out;
    const Face *line;
    Stations stations;
    double length, width;
} Frame;

/* `place` has the share of the length as x, and the height over the deck as y. */
static Vec3 point_of(const Frame *frame, Vec2 place, int side)
{
    Station station = station_at(&frame->stations, place.x * frame->length);
    return vec3_step(vec3_step(station.at, station.right, side * frame->width / 2), UP, place.y);
}

static void add_bar(const Frame *frame, Vec3 from, Vec3 to, double thick)
{
    Vec3 along = vec3_sub(to, from), x = vec3_scale(vec3_unit(vec3_cross(UP, along), EAST), thick);
    Vec3 y = vec3_scale(vec3_unit(vec3_cross(along, x), UP), thick);
    if (vec3_length(along) > thick)
        mesh_add_box(frame->out, frame->line, vec3_step(from, vec3_add(x, y), -0.5), (Vec3[]){along, x, y});
}

static void add_pair(const Frame *frame, Vec2 from, Vec2 to, double thick)
{
    for (int side = -1; side <= 1; side += 2)
        add_bar(frame, point_of(frame, from, side), point_of(frame, to, side), thick);
}

static void add_brace(const Frame *frame, Vec2 place, double thick)
{
    if (place.y >= HEADROOM)
        add_bar(frame, point_of(frame, place, -1), point_of(frame, place, 1), thick);
}

/* The share of its full height that the top chord, arch or cable has. */
static double profile(Rigging rigging, double t)
{
    double out = fabs(2 * t - 1), inner = 1 - 2 * TOWER;
    if (rigging == RIGGING_TRUSS)
        return out < 1 - EPSILON;
    if (rigging == RIGGING_BOW)
        return 1 - out * out;
    return out > inner ? (1 - out) / (1 - inner) : 0.05 + 0.95 * (out / inner) * (out / inner);
}

void add_rigging(Mesh *out, const Face *line, Rigging rigging, double width, double foot)
{
    static const double slenderness[RIGGINGS] = {9, 6, 6, 10};
    Frame frame = {out, line, stations_upright(line), 0, width};
    frame.length = frame.stations.items[frame.stations.count - 1].gone;
    double tall = clamped(frame.length / slenderness[rigging], 2, rigging == RIGGING_TRUSS ? 12 : 160);
    double thick = clamped(tall / 20, 0.15, 1.2), wire = clamped(thick / 4, 0.06, 0.25);
    int panels = 10 * (int)clamped(round(frame.length / lesser(tall, 12) / 10), 1, MOST_PANELS / 10.0);
    for (int i = 0; i < panels; i++) {
        double t = (double)i / panels, next = (i + 1.0) / panels;
        Vec2 top = {t, tall * profile(rigging, t)}, next_top = {next, tall * profile(rigging, next)};
        if (rigging == RIGGING_STAYS) {
            add_pair(&frame, (Vec2){(t + next) / 2, 0}, (Vec2){t < 0.5 ? TOWER : 1 - TOWER, tall * 0.95},
                     wire);
            continue;
        }
        add_pair(&frame, top, next_top, rigging == RIGGING_SUSPENSION ? 2 * wire : thick);
        add_pair(&frame, (Vec2){t, 0}, top, rigging == RIGGING_TRUSS ? thick * 0.7 : wire);
        if (rigging != RIGGING_SUSPENSION)
            add_brace(&frame, top, thick * 0.7);
        if (rigging == RIGGING_TRUSS && i > 0 && i < panels - 1)
            add_pair(&frame, t < 0.5 ? top : next_top, (Vec2){t < 0.5 ? next : t, 0}, thick * 0.7);
    }
    for (int i = 0; i < 2 && rigging >= RIGGING_STAYS; i++) {
        double t = i ? 1 - TOWER : TOWER, deck = point_of(&frame, (Vec2){t, 0}, 0).z;
        add_pair(&frame, (Vec2){t, lesser(foot - deck, 0)}, (Vec2){t, tall}, 3 * thick);
        add_brace(&frame, (Vec2){t, tall - 2 * thick}, 2 * thick);
    }
}
