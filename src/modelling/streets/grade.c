/*
 * A node rests on the smoothed ground or, within a bridge or tunnel, between that one's ends. Then each
 * crossing lifts its bridge, each portal sinks its approach, and both fade along the lines as ramps.
 */
#include "modelling/streets/grade.h"

#include "modelling/streets/network.h"
#include "modelling/terrain/earthworks.h"

#define JUNCTION 6.0   /* metres around one that are kept nearly level */
#define STIFFNESS 12.0 /* how much harder a link there holds its ends together */
#define HIGHEST_LIFT 12.0
#define CREST 0.5         /* how much of a ramp's fall is spent on a level top */
#define SPAN_REACH 2000.0 /* how far along a bridge an end still counts */
#define TUNNEL_REACH 500.0
#define STOREY 5.0     /* how high a long bridge runs for each level */
#define PATH_COVER 0.6 /* a path's tunnel is this much of the clearance deep */
#define STRAIGHT 0.04  /* a point that is this near to its neighbours' line is left out */
#define OFF_GROUND 0.75
#define DIP 1.2       /* how much deeper a tunnel runs within, since water lies below the ground */
#define DIP_FROM 20.0 /* metres from its mouth */

/* A ramp is steeper where it would be longer than that. */
static const double ramps[RANKS] = {0.03, 0.08, 0.2}, longest_ramps[RANKS] = {240, 100, 60};

typedef struct Solver {
    Network network;
    const Grading *grading;
    Dictionary lifted; /* the stretches of bridges whose crossings are done */
    int walks;
} Solver;

static const Node *explored(Solver *solver, Node *node)
{
    return node->explored ? node : node_explored(&solver->network, node);
}

static Rank rank_of(Solver *solver, Node *node)
{
    return explored(solver, node)->rank;
}

static int level_of(Solver *solver, Node *node)
{
    return explored(solver, node)->level;
}

static double ground_at(Solver *solver, Node *node)
{
    if (isnan(node->smooth[0]))
        node->smooth[0] = solver->grading->ground ? surface_height(solver->grading->ground, node->at) : 0;
    return node->smooth[0];
}

static int sign(int level)
{
    return (level > 0) - (level < 0);
}

typedef struct Walk {
    double (*cost)(Solver *solver, const struct Walk *walk, Node *from,
                   const Link *link); /* INFINITY bars it */
    double budget;
    Rank rank;
    int side;     /* the sign of the level that it is about */
    double slope; /* of a ramp, at least */
} Walk;

/* The nodes that cost less than the budget to reach, each with its least cost. */
static Nodes walk_from(Solver *solver, Node *start, const Walk *walk)
{
    Nodes reached = {0}, queue = {0};
    start->walk = ++solver->walks, start->cost = 0;
    seq_push(reached, start);
    seq_push(queue, start);
    for (int done = 0; done < queue.count; done++) {
        Node *node = queue.items[done];
        poll_host();
        for (int i = 0; i < explored(solver, node)->links.count; i++) {
            Link link = node->links.items[i];
            double cost = node->cost + walk->cost(solver, walk, node, &link);
            bool met = link.to->walk == solver->walks;
            if (cost >= (met ? link.to->cost : walk->budget))
                continue;
            link.to->walk = solver->walks, link.to->cost = cost;
            seq_push(queue, link.to);
            if (!met)
                seq_push(reached, link.to);
        }
    }
    return reached;
}

static double cost_on_ground(Solver *solver, const Walk *walk, Node *from, const Link *link)
{
    return link->level == 0 && link->rank <= walk->rank ? link->length : INFINITY;
}

static bool is_near_junction(Solver *solver, Node *node, Rank rank)
{
    if (!node->junction[rank]) {
        node->junction[rank] = -1;
        Nodes near = walk_from(solver, node, &(Walk){cost_on_ground, JUNCTION / 2, rank});
        each_item (each, near) {
            int arms = 0;
            each_item (link, (*each)->links)
                arms += link->rank <= rank;
            if (arms > 2 && rank != RANK_RAIL)
                node->junction[rank] = 1;
        }
    }
    return node->junction[rank] > 0;
}

static double rest_of(Solver *solver, Node *node);

/* Each round draws a node towards its neighbours, in a way that leaves an even slope as it is. */
static double smoothed(Solver *solver, Node *node, int round)
{
    if (round == 0)
        return ground_at(solver, node);
    if (!isnan(node->smooth[round]))
        return node->smooth[round];
    Rank rank = rank_of(solver, node);
    double sum = 0, weights = 0, own = smoothed(solver, node, round - 1);
    int arms = 0;
    for (int i = 0; i < node->links.count; i++) {
        Link link = node->links.items[i];
        if (link.rank != rank || link.level != 0)
            continue;
        bool stiff = is_near_junction(solver, node, rank) || is_near_junction(solver, link.to, rank);
        double weight = (stiff ? STIFFNESS : 1) / link.length;
        sum += weight * (rank_of(solver, link.to) < rank ? rest_of(solver, link.to)
                                                         : smoothed(solver, link.to, round - 1));
        weights += weight, arms++;
    }
    return node->smooth[round] = arms < 2 ? own : (own + 2 * sum / weights) / 3;
}

static double cover_of(const Solver *solver, Rank rank)
{
    return solver->grading->clearance * (rank == RANK_PATH ? PATH_COVER : 1);
}

/* How far a node must sink for the tunnel that starts there to lie under the ground; 0 if none does. */
static double portal_depth(Solver *solver, Node *node)
{
    Rank rank = rank_of(solver, node);
    double depth = 0, cover = cover_of(solver, rank);
    for (int i = 0; i < node->links.count && level_of(solver, node) == 0; i++) {
        Link link = node->links.items[i];
        if (link.level < 0 && link.rank == rank)
            depth = greater(depth, rest_of(solver, node) + cover - ground_at(solver, link.to));
    }
    return lesser(depth, cover);
}

static double cost_within(Solver *solver, const Walk *walk, Node *from, const Link *link)
{
    bool inside = sign(link->level) == walk->side && link->rank == walk->rank &&
                  rank_of(solver, from) == walk->rank && level_of(solver, from) != 0;
    return inside ? link->length : INFINITY;
}

/* Inverse distances make a straight slope between two ends; each fades to nothing at the reach. */
static double between_ends(Solver *solver, Node *node, int level)
{
    Rank rank = rank_of(solver, node);
    Walk walk = {cost_within, level > 0 ? SPAN_REACH : TUNNEL_REACH, rank, sign(level)};
    Nodes reached = walk_from(solver, node, &walk);
    SEQ(Link) ends = {0}; /* noted first, since finding their heights takes other walks */
    each_item (each, reached)
        if (level_of(solver, *each) == 0 || rank_of(solver, *each) < rank)
            seq_push(ends, (Link){*each, (*each)->cost});
    double sum = 0, weights = 0, nearest = walk.budget, ground = ground_at(solver, node);
    each_item (end, ends) {
        double weight = 1 / end->length - 1 / walk.budget;
        sum += weight * (rest_of(solver, end->to) - (level < 0 ? portal_depth(solver, end->to) : 0));
        weights += weight, nearest = lesser(nearest, end->length);
    }
    if (level < 0)
        return lesser(weights > 0 ? sum / weights : INFINITY,
                      ground - cover_of(solver, rank) - clamped((nearest - DIP_FROM) * ramps[rank], 0, DIP));
    double clear = ground + lesser(STOREY * level, lesser(ramps[rank], ramps[RANK_ROAD]) * nearest);
    return weights > 0 ? greater(sum / weights, clear) : clear;
}

static double rest_of(Solver *solver, Node *node)
{
    if (isnan(node->rest)) {
        int level = level_of(solver, node);
        bool flat = !solver->grading->ground && rank_of(solver, node) < RANK_PATH;
        node->rest = level  ? between_ends(solver, node, level)
                     : flat ? 0
                            : smoothed(solver, node, SMOOTHINGS);
    }
    return node->rest;
}

/* A ramp is as gentle as both its source and its way allow. A path's never carries a road with it. */
static double cost_of_ramp(Solver *solver, const Walk *walk, Node *from, const Link *link)
{
    if (sign(link->level) == -walk->side || link->level < 0 ||
        (walk->rank == RANK_PATH && rank_of(solver, link->to) < RANK_PATH))
        return INFINITY;
    double slope = greater(ramps[link->rank], walk->budget / longest_ramps[link->rank]);
    return link->length * greater(walk->slope, slope);
}

static Nodes ramp_from(Solver *solver, Node *top, double height, Rank rank, int side)
{
    double slope = greater(ramps[rank], (height + CREST) / longest_ramps[rank]);
    return walk_from(solver, top, &(Walk){cost_of_ramp, height + CREST, rank, side, slope});
}

/* Round 0 sinks, and the others lift. */
static void add_ramps(Solver *solver, Node *top, double height, Rank rank, int round)
{
    height = lesser(height, HIGHEST_LIFT);
    if (height <= 0 || (rank == RANK_PATH && rank_of(solver, top) < rank))
        return;
    Nodes reached = ramp_from(solver, top, height, rank, round ? 1 : -1);
    each_item (each, reached) {
        double *offset = round ? &(*each)->lift[round] : &(*each)->sink;
        *offset = greater(*offset, lesser(height, height + CREST - (*each)->cost));
    }
}

static Bounds at_levels(Bounds box, double low, double high)
{
    return (Bounds){{box.low.x, box.low.y, low}, {box.high.x, box.high.y, high}};
}

/* The bridges, or tunnels, whose ramps can reach a box. A railway's leaves its track by a road's ramp at
 * most. */
static Stretches structures_near(const Solver *solver, Bounds box, int side)
{
    Stretches stretches = {0};
    stretches_within(&stretches, &solver->network, RANK_RAIL,
                     bounds_column(bounds_grown(box, longest_ramps[RANK_ROAD] + 10)));
    Rank first = stretches.count ? RANK_RAIL : RANK_ROAD;
    stretches.count = 0;
    for (Rank rank = first; rank < RANKS; rank++)
        stretches_within(&stretches, &solver->network, rank,
                         at_levels(bounds_grown(box, longest_ramps[rank] + 10),
                                   side > 0 ? 0.5 : -MAX_COORDINATE, side > 0 ? MAX_COORDINATE : -0.5));
    return stretches;
}

static void sink_near(Solver *solver, Bounds box)
{
    Stretches tunnels = structures_near(solver, box, -1);
    each_item (tunnel, tunnels)
        for (int end = 0; end < 2; end++) {
            if (!(end ? tunnel->last : tunnel->first))
                continue;
            Node *node = node_at(&solver->network, end ? tunnel->to : tunnel->from);
            if (!node->sunk)
                add_ramps(solver, node, portal_depth(solver, node), rank_of(solver, node), 0);
            node->sunk = true;
        }
}

static double height_of(Solver *solver, Node *node, int round)
{
    return rest_of(solver, node) + node->lift[round] - node->sink;
}

static Nodes chain_of(Solver *solver, Vec3 from, Vec3 to)
{
    explored(solver, node_at(&solver->network, from));
    return nodes_between(&solver->network, from, to);
}

/* The height so far along a stretch, and the nodes on either side of that place. */
static double height_along(Solver *solver, const Stretch *stretch, double share, int round, Node *around[2])
{
    Nodes chain = chain_of(solver, stretch->from, stretch->to);
    double place = share * (chain.count - 1);
    int before = (int)lesser(place, chain.count - 2);
    around[0] = chain.items[before], around[1] = chain.items[before + 1];
    double first = height_of(solver, around[0], round);
    return first + (height_of(solver, around[1], round) - first) * (place - before);
}

/* Most bridges nearby only pass over the line at hand, and finding their heights is the dearest part. */
static bool can_lift_line(Solver *solver, const Stretch *bridge)
{
    Nodes chain = chain_of(solver, bridge->from, bridge->to);
    each_item (top, chain) {
        if ((*top)->graded)
            return true;
        if (top > chain.items && top < chain.items + chain.count - 1)
            continue;
        Nodes reached = ramp_from(solver, *top, HIGHEST_LIFT, bridge->rank, 1);
        each_item (each, reached)
            if ((*each)->graded)
                return true;
    }
    return false;
}

static void settle_near(Solver *solver, Bounds box, int round);

static void clear_crossings(Solver *solver, const Stretch *bridge, int round)
{
    Stretches below = {0};
    Bounds box = bounds_with((Bounds){bridge->from, bridge->from}, bridge->to);
    for (Rank rank = 0; rank < RANKS; rank++)
        stretches_within(&below, &solver->network, rank, at_levels(box, -0.5, bridge->level - 0.5));
    Vec3 along = vec3_sub(bridge->to, bridge->from);
    bool matters = round < LIFTINGS;
    each_item (way, below) {
        Vec3 across = vec3_sub(way->to, way->from), offset = vec3_sub(way->from, bridge->from);
        double turn = vec3_cross(along, across).z, share = vec3_cross(offset, across).z / turn,
               its_share = vec3_cross(offset, along).z / turn;
        bool meets = fabs(share - 0.5) > 0.5 - EPSILON && fabs(its_share - 0.5) > 0.5 - EPSILON;
        if (!(fabs(share - 0.5) < 0.5 + EPSILON && fabs(its_share - 0.5) < 0.5 + EPSILON) || meets)
            continue;
        if (!matters && !(matters = can_lift_line(solver, bridge)))
            return;
        Vec3 at = vec3_step(bridge->from, along, share);
        settle_near(solver, (Bounds){at, at}, round - 1);
        Node *around[2];
        double wanted = height_along(solver, way, its_share, round - 1, around) + solver->grading->clearance;
        double lift = wanted - height_along(solver, bridge, share, 0, around);
        for (int i = 0; i < 2; i++)
            add_ramps(solver, around[i], lift, bridge->rank, round);
    }
}

/* Makes that round's heights final within a box. Each round clears what the one before made of the ways
 * below. */
static void settle_near(Solver *solver, Bounds box, int round)
{
    sink_near(solver, box);
    Stretches bridges = round ? structures_near(solver, box, 1) : (Stretches){0};
    each_item (bridge, bridges) {
        const char *key = text_printf("%d %d %d %p %p", round, bridge->rank, bridge->level,
                                      (void *)node_at(&solver->network, bridge->from),
                                      (void *)node_at(&solver->network, bridge->to));
        if (!dictionary_get(&solver->lifted, key)) {
            dictionary_set(&solver->lifted, key, solver);
            clear_crossings(solver, bridge, round);
        }
    }
}

typedef SEQ(Vec3) Path;

/* Appends the points after `first` that matter, up to `last`. */
static void add_bends(Path *path, const Vec3 *points, int first, int last, int longest)
{
    double worst = STRAIGHT;
    int bend = last - first > longest ? (first + last) / 2 : 0;
    for (int i = first + 1; i < last; i++) {
        double off = fabs(vec3_lerp(points[first], points[last], (double)(i - first) / (last - first)).z -
                          points[i].z);
        if (off > worst)
            worst = off, bend = i;
    }
    if (bend) {
        add_bends(path, points, first, bend, longest);
        add_bends(path, points, bend, last, longest);
    } else {
        seq_push(*path, points[last]);
    }
}

static void add_line(Mesh *out, const Face *parent, const Vec3 *points, int count, const Tag *tags)
{
    Face line = face_piece(parent, points, count);
    line.form = FORM_LINE, line.tags = tags;
    mesh_add(out, &line);
}

/* The ground climbs over a tunnel within the width of a slope, so that much of it stands in the open. */
static void add_portal(Mesh *out, Solver *solver, const Face *line, Vec3 end, Vec3 next, const Tag *tags)
{
    Node *node = node_at(&solver->network, end);
    Vec3 inward = vec3_unit((Vec3){next.x - end.x, next.y - end.y, 0}, EAST);
    if (level_of(solver, node) == 0 && rank_of(solver, node) < RANKS)
        add_line(out, line, COPY(Vec3, ((Vec3[]){end, vec3_step(end, inward, SLOPE_WIDTH + 0.3)}), 2), 2,
                 tags);
}

void grade(Mesh *out, const Face *line, const Grading *grading, const char *rule)
{
    Solver solver = {.network = {grading->lines}, .grading = grading};
    for (int i = 1; i < line->count; i++) {
        Nodes chain = chain_of(&solver, line->points[i - 1], line->points[i]);
        each_item (node, chain)
            (*node)->graded = true;
    }
    settle_near(&solver, face_bounds(line), LIFTINGS);
    Path path = {0};
    bool raised = false, tunnel = false;
    for (int i = 1; i < line->count; i++) {
        Nodes chain = chain_of(&solver, line->points[i - 1], line->points[i]);
        if (chain.count < 2)
            continue;
        Vec3 *points = NEW_ARRAY(Vec3, chain.count);
        for (int j = 0; j < chain.count; j++) {
            points[j] = vec3_lerp(line->points[i - 1], line->points[i], (double)j / (chain.count - 1));
            points[j].z = height_of(&solver, chain.items[j], LIFTINGS);
            raised |= fabs(points[j].z - ground_at(&solver, chain.items[j])) > OFF_GROUND;
        }
        each_item (link, chain.items[0]->links)
            tunnel |= link->to == chain.items[1] && link->level < 0;
        if (path.count == 0)
            seq_push(path, points[0]);
        add_bends(&path, points, 0, chain.count - 1, grading->ground || raised ? 4 : chain.count);
    }
    if (path.count < 2)
        return;
    Tagger tagger = TAGGER(line->tags, rule, "Graded", "Raised", "Portal");
    const Tag *tags = tagger_give(&tagger, "Graded");
    add_line(out, line, path.items, path.count, raised ? tagger_give(&(Tagger){tags, rule}, "Raised") : tags);
    const Vec3 *last = path.items + path.count - 1;
    for (int end = 0; tunnel && end < 2; end++)
        add_portal(out, &solver, line, end ? last[0] : path.items[0], end ? last[-1] : path.items[1],
                   tagger_give(&tagger, "Portal"));
}
