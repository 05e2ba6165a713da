#include "modelling/faces/sweep.h"

#include "modelling/faces/edges.h"
#include "modelling/faces/skin.h"

/* How much wider a mitre may be than its profile: a road's hairpin is blunted, a pediment's corner is not. */
#define LOADED_MITRE 2.0
#define DRAWN_MITRE 10.0
#define STEEP 0.866 /* the sine of 60 degrees */

/* A stretch from one station to the next. */
typedef struct Leg {
    Vec3 way, right, up;
} Leg;

static Vec3 without(Vec3 v, Vec3 axis)
{
    return vec3_step(v, axis, -vec3_dot(v, axis));
}

/* The line's points, less those that are no step from the last when seen along `seen`, which may be zero. */
static Stations places_of(const Face *line, Vec3 seen)
{
    if (line->form != FORM_LINE)
        refuse(FAULT_VALUE, "it works on lines only; outline() or edges() makes them of a polygon");
    Stations stations = {0};
    seq_push(stations, (Station){.at = line->points[0]});
    for (int i = 1; i < line->count; i++) {
        Station last = stations.items[stations.count - 1];
        double step = vec3_length(without(vec3_sub(line->points[i], last.at), seen));
        if (step >= EPSILON)
            seq_push(stations, (Station){.at = line->points[i], .gone = last.gone + step});
    }
    if (stations.count < 2)
        refuse(FAULT_VALUE, vec3_length(seen) > 0 ? "the line is upright" : "the line has no length");
    return stations;
}

static Leg *legs_between(const Stations *stations, Vec3 seen)
{
    Leg *legs = NEW_ARRAY(Leg, stations->count - 1);
    for (int i = 0; i + 1 < stations->count; i++)
        legs[i].way =
            vec3_unit(without(vec3_sub(stations->items[i + 1].at, stations->items[i].at), seen), EAST);
    return legs;
}

/* Where a step of the profile meets its like on the next leg. */
static Vec3 mitred(Vec3 before, Vec3 after, const Leg *from, const Leg *to, double limit)
{
    double cosine = vec3_length(vec3_add(from->way, to->way)) / 2;
    if (cosine < EPSILON)
        return after;
    Vec3 mean = vec3_lerp(before, after, 0.5), bend = vec3_unit(vec3_sub(to->way, from->way), (Vec3){0});
    return vec3_step(mean, bend, vec3_dot(mean, bend) * (1 / (cosine * greater(cosine, 1 / limit)) - 1));
}

static void mitre_all(Stations *stations, const Leg *legs, const Face *line)
{
    bool closed = line_is_closed(line);
    int last = stations->count - 2;
    double limit = line->bearing ? DRAWN_MITRE : LOADED_MITRE;
    for (int i = 0; i < stations->count; i++) {
        const Leg *from = &legs[i > 0    ? i - 1
                                : closed ? last
                                         : 0],
                  *to = &legs[i <= last ? i
                              : closed  ? 0
                                        : last];
        stations->items[i].right = mitred(from->right, to->right, from, to, limit);
        stations->items[i].up = mitred(from->up, to->up, from, to, limit);
    }
}

Stations stations_upright(const Face *line)
{
    Stations stations = places_of(line, line->normal);
    Leg *legs = legs_between(&stations, line->normal);
    for (int i = 0; i + 1 < stations.count; i++)
        legs[i].right = vec3_cross(legs[i].way, line->normal), legs[i].up = line->normal;
    mitre_all(&stations, legs, line);
    return stations;
}

/* Mirroring in the plane of the mitre turns a profile round a bend without twisting it. */
static void carry(const Leg *from, Leg *to)
{
    Vec3 mirror = vec3_unit(vec3_add(from->way, to->way), from->right);
    to->right = vec3_step(from->right, mirror, -2 * vec3_dot(from->right, mirror));
    to->up = vec3_cross(to->right, to->way);
}

/* The profile is upright on the first leg that is not. */
static Stations stations_turning(const Face *line)
{
    Stations stations = places_of(line, (Vec3){0});
    Leg *legs = legs_between(&stations, (Vec3){0});
    int count = stations.count - 1, first = 0;
    while (first < count && vec3_length(vec3_cross(legs[first].way, line->normal)) < 1e-3)
        first++;
    if (first == count)
        legs[first = 0].right = vec3_unit(without(line->x, legs[0].way), EAST);
    else
        legs[first].right = vec3_unit(vec3_cross(legs[first].way, line->normal), EAST);
    legs[first].up = vec3_cross(legs[first].right, legs[first].way);
    for (int i = first + 1; i < count; i++)
        carry(&legs[i - 1], &legs[i]);
    for (int i = first - 1; i >= 0; i--)
        carry(&legs[i + 1], &legs[i]);
    mitre_all(&stations, legs, line);
    return stations;
}

/* Whether it climbs steeply, or turns back over or under itself. */
static bool climbs(const Face *line)
{
    Vec3 before = {0};
    for (int i = 1; i < line->count; i++) {
        Vec3 step = vec3_sub(line->points[i], line->points[i - 1]), way = vec3_unit(step, before);
        if (vec3_length(step) < 100 * EPSILON)
            continue;
        double rise = vec3_dot(way, line->normal), earlier = vec3_dot(before, line->normal);
        double onward = vec3_dot(vec3_unit(without(way, line->normal), way),
                                 vec3_unit(without(before, line->normal), before));
        if (fabs(rise) > STEEP || (onward < -0.9999 && fabs(rise + earlier) > 0.1))
            return true;
        before = way;
    }
    return false;
}

Vec3 *station_ring(const Station *station, const Vec2 *profile, int count)
{
    Vec3 *ring = NEW_ARRAY(Vec3, count);
    for (int i = 0; i < count; i++)
        ring[i] = vec3_step(vec3_step(station->at, station->right, profile[i].x), station->up, profile[i].y);
    return ring;
}

void sweep(Mesh *out, const Face *line, const Vec2 *profile, int count, const char *rule)
{
    Stations stations = climbs(line) ? stations_turning(line) : stations_upright(line);
    Tagger tagger = TAGGER(line->tags, rule, "Side", "End");
    Face parent = *line;
    parent.tags = tagger_give(&tagger, "Side");
    bool closed = line_is_closed(line);
    const Vec3 *first = station_ring(stations.items, profile, count), *last = first;
    for (int i = 1; i < stations.count; i++) {
        poll_host();
        const Vec3 *next =
            closed && i == stations.count - 1 ? first : station_ring(&stations.items[i], profile, count);
        join_rings(out, parent, last, next, count);
        last = next;
    }
    parent.tags = tagger_give(&tagger, "End");
    parent.index = count - 1, parent.siblings = count - 1;
    if (!closed && vec2_length(vec2_sub(profile[0], profile[count - 1])) < EPSILON)
        add_ends(out, &parent, first, last, count);
}
