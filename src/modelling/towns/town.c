#include "modelling/towns/town.h"

#include "geometry/box_tree.h"
#include "geometry/measure.h"
#include "geometry/planar/boundary.h"
#include "geometry/planar/parts.h"
#include "geometry/planar/prepared.h"
#include "geometry/segment.h"
#include "geometry/weld.h"

#define VERGE 8.0   /* metres from a street's middle to the water, or to the area's edge */
#define STRIDE 10.0 /* between the places where the slope is tried */

/* The segments of some streets, for finding the nearest. */
typedef struct Finder {
    Streets segments;
    BoxTree tree;
    Vec2 at;
    const Street *found;
    double distance;
} Finder;

static Vec2 flat(Vec3 point)
{
    return (Vec2){point.x, point.y};
}

static Finder finder_of(const Streets *streets)
{
    Finder finder = {0};
    SEQ(Bounds) boxes = {0};
    each_item (street, *streets)
        for (int i = 0; i + 1 < street->line.count; i++) {
            seq_push(finder.segments, (Street){{street->line.points + i, 2}, street->rank});
            seq_push(boxes, ring_bounds((Ring){street->line.points + i, 2}));
        }
    finder.tree = box_tree_build(boxes.items, boxes.count, false);
    return finder;
}

static double try_segment(int number, void *data)
{
    Finder *finder = data;
    const Street *segment = &finder->segments.items[number];
    double distance =
        vec2_distance_to_segment(finder->at, flat(segment->line.points[0]), flat(segment->line.points[1]));
    if (distance < finder->distance)
        finder->found = segment, finder->distance = distance;
    return distance;
}

/* NULL if none is within reach. */
static const Street *street_near(Finder *finder, Vec3 at, double reach)
{
    finder->at = flat(at), finder->found = NULL, finder->distance = reach;
    box_tree_nearest(&finder->tree, at, reach, try_segment, finder);
    return finder->found;
}

static void add_lines(Streets *streets, const Planar *plan, StreetClass rank)
{
    for (int i = 0; planar_is_multiple(plan) && i < planar_part_count(plan); i++)
        add_lines(streets, planar_part(plan, i), rank);
    int count = planar_is_multiple(plan) ? 0 : planar_point_count(plan);
    Vec3 *points = NEW_ARRAY(Vec3, count);
    for (int i = 0; i < count; i++)
        points[i] = (Vec3){planar_point_at(plan, i).x, planar_point_at(plan, i).y, 0};
    if (count > 1)
        seq_push(*streets, (Street){{points, count}, rank});
}

static const Planar *plan_of_line(Ring line)
{
    return planar_of_face(&(Face){.form = FORM_LINE, .points = line.points, .count = line.count, .rings = 1},
                          NULL);
}

static const Planar *plan_of(const Mesh *mesh)
{
    SEQ(const Planar *) parts = {0};
    each_face (face, mesh)
        seq_push(parts, planar_of_face(face, NULL));
    return planar_collect(parts.items, parts.count);
}

/* Cut wherever they meet. Their ranks are lost. */
static Streets noded(const Streets *const *lists, int count)
{
    SEQ(const Planar *) parts = {0};
    for (int i = 0; i < count; i++)
        each_item (street, *lists[i])
            seq_push(parts, plan_of_line(street->line));
    Streets pieces = {0};
    add_lines(&pieces, planar_union(parts.items, parts.count), STREET_RESIDENTIAL);
    return pieces;
}

static Vec3 middle_of(Ring line)
{
    double left =
        face_length(&(Face){.form = FORM_LINE, .points = line.points, .count = line.count, .rings = 1}) / 2;
    int i = 0;
    for (; i + 2 < line.count && left > vec3_distance(line.points[i], line.points[i + 1]); i++)
        left -= vec3_distance(line.points[i], line.points[i + 1]);
    return vec3_step(line.points[i], vec3_unit(vec3_sub(line.points[i + 1], line.points[i]), EAST), left);
}

/* Whether a street would leave only a sliver of a block between itself and one of those. */
static bool runs_beside(Finder *others, Ring line, double reach)
{
    const Street *other = street_near(others, middle_of(line), reach);
    Vec3 way = vec3_unit(vec3_sub(line.points[line.count - 1], line.points[0]), EAST);
    return other &&
           fabs(vec3_dot(way, vec3_unit(vec3_sub(other->line.points[1], other->line.points[0]), EAST))) > 0.8;
}

static bool is_steep(const Town *town, Ring line)
{
    for (int i = 0; town->ground && i + 1 < line.count; i++)
        for (int k = 0, steps = (int)(vec3_distance(line.points[i], line.points[i + 1]) / STRIDE) + 1;
             k <= steps; k++) {
            Vec3 at = vec3_lerp(line.points[i], line.points[i + 1], (double)k / steps);
            double z[4];
            ArenaMark mark = arena_mark(current_arena);
            for (int side = 0; side < 4; side++)
                z[side] = surface_height(town->ground, vec3_step(at, side < 2 ? EAST : (Vec3){0, 1, 0},
                                                                 side % 2 ? STRIDE / 2 : -STRIDE / 2));
            arena_release(current_arena, mark);
            if (hypot(z[1] - z[0], z[3] - z[2]) > STRIDE * tan(to_radians(town->max_slope)))
                return true;
        }
    return false;
}

typedef struct Network {
    Streets streets;    /* one that is taken out has no points */
    int *ends;          /* the junction of street s's start is ends[2 s], and of its end ends[2 s + 1] */
    SEQ(int) * meeting; /* for each junction, those numbers */
    int junctions;
} Network;

static Network network_of(Streets streets)
{
    Network network = {streets, NEW_ARRAY(int, 2 * streets.count),
                       allocate_zeroed(2 * streets.count, sizeof *network.meeting), 0};
    Weld junctions = weld_begin(streets.count, 0);
    for (int end = 0; end < 2 * streets.count; end++) {
        Ring line = streets.items[end / 2].line;
        network.ends[end] = weld_add(&junctions, line.points[end % 2 * (line.count - 1)]);
        seq_push(network.meeting[network.ends[end]], end);
    }
    network.junctions = junctions.points.count;
    return network;
}

static void prune_dead_ends(Network *network)
{
    for (int first = 0; first < network->junctions; first++)
        for (int at = first; network->meeting[at].count == 1;) {
            int end = network->meeting[at].items[0];
            if (network->streets.items[end / 2].rank == STREET_GIVEN)
                break;
            network->streets.items[end / 2].line.count = network->meeting[at].count = 0;
            at = network->ends[end ^ 1];
            each_item (other, network->meeting[at])
                if (*other == (end ^ 1))
                    *other = network->meeting[at].items[--network->meeting[at].count];
        }
}

/* The end by which the same street goes on from there, or -1 at a junction. */
static int going_on(const Network *network, int end)
{
    const int *both = network->meeting[network->ends[end]].items;
    if (network->meeting[network->ends[end]].count != 2 ||
        network->streets.items[both[0] / 2].rank != network->streets.items[both[1] / 2].rank)
        return -1;
    return both[both[0] == end];
}

/* From junction to junction, and then the rings that have none. */
static Streets joined_up(Network *network)
{
    Streets streets = {0};
    for (int rings = 0; rings < 2; rings++)
        for (int first = 0; first < 2 * network->streets.count; first++) {
            if (network->streets.items[first / 2].line.count == 0 ||
                (!rings && going_on(network, first) >= 0))
                continue;
            SEQ(Vec3) points = {0};
            for (int end = first; end >= 0 && network->streets.items[end / 2].line.count;
                 end = going_on(network, end ^ 1)) {
                Ring *line = &network->streets.items[end / 2].line;
                for (int i = points.count > 0; i < line->count; i++)
                    seq_push(points, line->points[end % 2 ? line->count - 1 - i : i]);
                line->count = 0;
            }
            seq_push(streets, (Street){{points.items, points.count}, network->streets.items[first / 2].rank});
        }
    return streets;
}

/* Of roads that stop short of the town, or within it: a link from each loose end to the nearest junction. */
static Streets links_from(const Streets *given, const Streets *streets, const Town *town, const Planar *water)
{
    Streets links = {0};
    Network network = network_of(*streets);
    Finder roads = finder_of(given);
    for (int end = 0; end < 2 * streets->count; end++) {
        const Street *road = &streets->items[end / 2];
        if (road->rank != STREET_GIVEN || network.meeting[network.ends[end]].count > 1)
            continue;
        Vec3 ends[2] = {road->line.points[end % 2 * (road->line.count - 1)]};
        Vec3 ahead = vec3_sub(ends[0], road->line.points[end % 2 ? road->line.count - 2 : 1]);
        double least = 1.5 * town->spacing;
        for (int other = 0; other < 2 * streets->count; other++) {
            const Street *street = &streets->items[other / 2];
            Vec3 at = street->line.points[other % 2 * (street->line.count - 1)];
            if (street->rank != STREET_GIVEN && vec3_distance(at, ends[0]) < least &&
                vec3_dot(vec3_sub(at, ends[0]), ahead) > 0 && !street_near(&roads, at, 1))
                least = vec3_distance(ends[1] = at, ends[0]);
        }
        Ring link = {COPY(Vec3, ends, 2), 2};
        if (least < 1.5 * town->spacing && !is_steep(town, link) &&
            !planar_is_near(water, plan_of_line(link), 0))
            seq_push(links, (Street){link, STREET_SECONDARY});
    }
    return links;
}

/* Gives each piece the rank of what it lies on. */
static Streets ranked(Streets pieces, const Streets *const *lists, int count)
{
    for (int i = count - 1; i >= 0; i--) {
        Finder finder = finder_of(lists[i]);
        each_item (piece, pieces) {
            const Street *under = street_near(&finder, middle_of(piece->line), 1e-4);
            piece->rank = under ? under->rank : piece->rank;
        }
    }
    return pieces;
}

static Streets without_dead_ends(Streets streets)
{
    Network network = network_of(streets);
    prune_dead_ends(&network);
    return joined_up(&network);
}

Streets town_streets(const Town *town)
{
    const Planar *water = plan_of(&town->water);
    const Planar *site = planar_difference(planar_mitred(planar_cover(&town->area, NULL), -VERGE),
                                           planar_grown(water, VERGE, 2));
    Streets given = {0}, edge = {0}, kept = {0};
    each_face (road, &town->roads)
        if (road->form == FORM_LINE)
            add_lines(&given, planar_of_face(road, NULL), STREET_GIVEN);
    if (planar_is_empty(site))
        return (Streets){0};
    add_lines(&edge, planar_boundary(site), STREET_RESIDENTIAL);
    Bounds box = planar_extent(site, (Bounds){0});
    Streets pattern =
        pattern_streets(town, vec3_lerp(box.low, box.high, 0.5), vec3_distance(box.low, box.high) / 2 + 1);

    const Streets *all[] = {&given, &edge, &pattern};
    Streets pieces = ranked(noded(all, 3), all, 3);
    Finder roads = finder_of(&given), rim = finder_of(&edge);
    const Prepared *within = planar_prepare(site);
    each_item (piece, pieces) {
        poll_host();
        Vec3 middle = middle_of(piece->line);
        Face point = {.form = FORM_POINT, .points = &middle, .count = 1, .rings = 1};
        bool on_rim = street_near(&rim, middle, 1e-4);
        bool inside = on_rim || planar_prepared_intersects(within, planar_of_face(&point, NULL));
        bool crowded = runs_beside(&roads, piece->line, on_rim ? VERGE : town->spacing * 0.4) ||
                       (!on_rim && runs_beside(&rim, piece->line, town->spacing * 0.4));
        if (piece->rank == STREET_GIVEN || (inside && !crowded && !is_steep(town, piece->line)))
            seq_push(kept, *piece);
    }
    kept = without_dead_ends(kept);
    Streets links = links_from(&given, &kept, town, water);
    const Streets *linked[] = {&kept, &links};
    return links.count ? without_dead_ends(ranked(noded(linked, 2), linked, 2)) : kept;
}
