#include "modelling/streets/widen.h"

#include "geometry/box_tree.h"
#include "geometry/planar/band.h"
#include "geometry/planar/parts.h"
#include "geometry/planar/prepared.h"
#include "geometry/planar/tidy.h"

/* Limits of mitres. Another shape's strip may be narrower, and a mitre would stick out from it like a thorn.
 */
#define BEND_LIMIT 1.5
#define STRANGER_LIMIT 1.1

/* Every segment of every line, to find those that meet at a point. */
typedef struct Network {
    SEQ(const Vec3 *) segments; /* each one's first point; the second follows it */
    BoxTree tree;
    bool has_strangers;
} Network;

typedef struct Junction {
    const Network *network;
    Vec3 at;
    Vec2 arriving;
    double turns[2]; /* to the branches that lie furthest right and furthest left; left is positive */
    Vec2 branches[2];
} Junction;

static Vec2 plan_step(Vec3 from, Vec3 to)
{
    return (Vec2){to.x - from.x, to.y - from.y};
}

static Vec2 heading(Vec3 from, Vec3 to)
{
    Vec2 step = plan_step(from, to);
    return vec2_scale(step, 1 / vec2_length(step));
}

static Network network_of(const Mesh *in, const Mesh *others)
{
    Network network = {.has_strangers = others->count > 0};
    SEQ(Bounds) boxes = {0};
    for (int pass = 0; pass < 2; pass++)
        each_face (line, pass ? others : in)
            for (int i = 0; line->form == FORM_LINE && i + 1 < line->count; i++) {
                seq_push(network.segments, line->points + i);
                seq_push(boxes, bounds_with(bounds_with(NO_BOUNDS, line->points[i]), line->points[i + 1]));
            }
    network.tree = box_tree_build(boxes.items, boxes.count, false);
    return network;
}

static bool note_branches(int number, void *data)
{
    Junction *junction = data;
    const Vec3 *ends = junction->network->segments.items[number];
    Vec2 along = plan_step(ends[0], ends[1]), to_point = plan_step(ends[0], junction->at);
    double length = vec2_length(along);
    if (length < EPSILON)
        return false;
    double place = clamped(vec2_dot(to_point, along) / (length * length), 0, 1);
    if (vec2_length(vec2_sub(to_point, vec2_scale(along, place))) > SAME_END)
        return false;
    for (int end = 0; end < 2; end++) {
        Vec2 branch = vec2_scale(along, (end ? 1 : -1) / length);
        double turn = atan2(vec2_cross(junction->arriving, branch), vec2_dot(junction->arriving, branch));
        if ((end ? 1 - place : place) * length <= SAME_END || fabs(turn) > M_PI - 1e-3)
            continue; /* nothing of it lies that way, or it is the arriving line itself */
        if (turn < junction->turns[0])
            junction->turns[0] = turn, junction->branches[0] = branch;
        if (turn > junction->turns[1])
            junction->turns[1] = turn, junction->branches[1] = branch;
    }
    return false;
}

/* The headings that a line's right and left sides go on with after its end: 0 where the side just stops. */
static void find_onward(const Network *network, Vec3 before, Vec3 end, Vec2 onward[2])
{
    Junction junction = {network, end, heading(before, end), {INFINITY, -INFINITY}, {{0, 0}, {0, 0}}};
    Vec3 reach = {SAME_END, SAME_END, SAME_LEVEL};
    box_tree_search(&network->tree, (Bounds){vec3_sub(end, reach), vec3_add(end, reach)}, note_branches,
                    &junction);
    /* Only the outside of a bend has a gap to fill. */
    onward[0] = junction.turns[0] > EPSILON ? junction.branches[0] : (Vec2){0};
    onward[1] = junction.turns[1] < -EPSILON ? junction.branches[1] : (Vec2){0};
}

/* One side of a line: the points in order, with that side to their left. */
typedef struct Kerb {
    const Vec3 *points;
    const Vec2 *headings; /* into each point, and last out of the end */
    int count;
    double depth, end_limit;
} Kerb;

static Kerb kerb_of(const Vec3 *points, int count, double depth, Vec2 before, Vec2 after)
{
    Vec2 *headings = NEW_ARRAY(Vec2, count + 1);
    headings[0] = vec2_scale(before, -1), headings[count] = after;
    for (int i = 1; i < count; i++)
        headings[i] = heading(points[i - 1], points[i]);
    return (Kerb){points, headings, count, depth, BEND_LIMIT};
}

static int kerb_corner(Vec3 *points, const Kerb *kerb, int at, bool ending)
{
    Flank in = {kerb->headings[at], kerb->depth}, out = {kerb->headings[at + 1], kerb->depth};
    if (vec2_length(ending ? out.along : in.along) > 0)
        return band_end(points, kerb->points[at], in, out,
                        at % (kerb->count - 1) ? BEND_LIMIT : kerb->end_limit, ending);
    Vec2 side = vec2_scale(vec2_left(ending ? in.along : out.along), kerb->depth);
    points[0] = vec3_add(kerb->points[at], (Vec3){side.x, side.y, 0});
    return 1;
}

/* Writes the kerb from point `last` back to `first`, mitred between. Returns how many points, or 0 if it
 * folds. */
static int trace_kerb(Vec3 *points, const Kerb *kerb, int first, int last)
{
    Vec3 start[2];
    int count = kerb_corner(points + 1, kerb, last, true) + 1;
    points[0] = kerb->points[last];
    for (int at = last - 1; at >= first; at--) {
        Vec2 mitre = {0};
        int starts = at == first ? kerb_corner(start, kerb, first, false) : 1;
        if (at > first && !band_mitre((Flank){kerb->headings[at], kerb->depth},
                                      (Flank){kerb->headings[at + 1], kerb->depth}, BEND_LIMIT, &mitre))
            return 0;
        if (at > first)
            start[0] = vec3_add(kerb->points[at], (Vec3){mitre.x, mitre.y, 0});
        if (last - first > 1 &&
            vec2_dot(plan_step(start[starts - 1], points[count - 1]), kerb->headings[at + 1]) < EPSILON)
            return 0;
        while (starts > 0)
            points[count++] = start[--starts];
    }
    return count;
}

/* Around the line from `first` to `last`, anticlockwise. 0 points if a side folds. */
static int trace_strip(Vec3 *points, const Kerb kerbs[2], int first, int last)
{
    int end = kerbs[0].count - 1;
    int left = trace_kerb(points, &kerbs[0], first, last);
    int right = trace_kerb(points + left, &kerbs[1], end - last, end - first);
    return left && right ? left + right : 0;
}

static const Planar *strip_of(const Face *line, double width, const Network *network)
{
    Vec3 *forward = NEW_ARRAY(Vec3, line->count), *backward = NEW_ARRAY(Vec3, line->count);
    int count = 0;
    for (int i = 0; i < line->count; i++)
        if (count == 0 || vec2_length(plan_step(forward[count - 1], line->points[i])) > EPSILON)
            forward[count++] = line->points[i];
    if (count < 2)
        refuse(FAULT_VALUE, "an upright line cannot be widened");
    for (int i = 0; i < count; i++)
        backward[i] = forward[count - 1 - i];
    Vec2 after[2], before[2];
    find_onward(network, forward[count - 2], forward[count - 1], after);
    find_onward(network, forward[1], forward[0], before);
    Kerb kerbs[] = {kerb_of(forward, count, width / 2, before[0], after[1]),
                    kerb_of(backward, count, width / 2, after[0], before[1])};
    if (network->has_strangers && vec3_distance(forward[0], backward[0]) > SAME_END)
        kerbs[0].end_limit = kerbs[1].end_limit = STRANGER_LIMIT;

    Vec3 *points = NEW_ARRAY(Vec3, 2 * count + 8);
    Face outline = {.points = points, .count = trace_strip(points, kerbs, 0, count - 1), .rings = 1};
    const Planar *whole = outline.count ? planar_of_face(&outline, NULL) : NULL;
    if (whole && planar_is_valid(whole))
        return whole;
    Patches patches = {0};
    for (int i = 0; i + 1 < count; i++)
        patches_add(&patches, points, trace_strip(points, kerbs, i, i + 1));
    return patches_join(&patches);
}

/* A long strip is cut into tiles, so that each line that crosses it pays only for the part nearby. */
typedef struct Tile {
    const Planar *region;
    int strip;
    int seen_by; /* the last strip to have asked */
} Tile;

typedef struct Paving {
    SEQ(Tile) tiles; /* in the order of their strips */
    SEQ(Bounds) boxes;
    int own;
    const Prepared *prepared;
    Patches earlier;
} Paving;

/* `box` gives the heights. */
static void add_tiles(Paving *paving, const Planar *region, int strip, Bounds box)
{
    enum { TILE_POINTS = 200 };
    if (planar_is_multiple(region)) {
        for (int i = 0; i < planar_part_count(region); i++)
            add_tiles(paving, planar_part(region, i), strip, box);
        return;
    }
    if (planar_area(region) == 0)
        return;
    box = planar_extent(region, box);
    Vec2 size = plan_step(box.low, box.high);
    if (planar_point_count(region) <= TILE_POINTS || greater(size.x, size.y) < 1) {
        seq_push(paving->tiles, (Tile){region, strip, strip});
        seq_push(paving->boxes, box);
        return;
    }
    Vec2 low = {box.low.x - 1, box.low.y - 1}, high = {box.high.x + 1, box.high.y + 1};
    Vec2 middle = vec2_scale(vec2_add(low, high), 0.5);
    Vec2 before = size.x > size.y ? (Vec2){middle.x, high.y} : (Vec2){high.x, middle.y};
    Vec2 after = size.x > size.y ? (Vec2){middle.x, low.y} : (Vec2){low.x, middle.y};
    add_tiles(paving, planar_intersection(region, planar_rectangle(low, before)), strip, box);
    add_tiles(paving, planar_intersection(region, planar_rectangle(after, high)), strip, box);
}

static bool note_overlap(int number, void *data)
{
    Paving *paving = data;
    Tile *tile = &paving->tiles.items[number];
    if (tile->seen_by < paving->own) {
        tile->seen_by = paving->own;
        if (planar_prepared_intersects(paving->prepared, tile->region))
            seq_push(paving->earlier, tile->region);
    }
    return false;
}

/* The next strip, less what earlier ones cover. Moves `tile` past its own. */
static const Planar *uncovered(Paving *paving, const BoxTree *tree, const Planar *strip, int *tile)
{
    paving->prepared = planar_prepare(strip);
    paving->earlier.count = 0;
    for (; *tile < paving->tiles.count && paving->tiles.items[*tile].strip == paving->own; ++*tile)
        box_tree_search(tree, paving->boxes.items[*tile], note_overlap, paving);
    return paving->earlier.count ? planar_difference(strip, patches_join(&paving->earlier)) : strip;
}

void widen(Mesh *out, const Mesh *in, double width, const Mesh *others)
{
    if (width < 10 * EPSILON || width > MAX_COORDINATE)
        refuse(FAULT_VALUE, "the width must be above 0, and at most %g m", MAX_COORDINATE);
    Network network = network_of(in, others);
    const Planar **strips = NEW_ZEROED(const Planar *, in->count);
    Paving paving = {0};
    for (int i = 0; i < in->count; i++) {
        const Face *line = &in->faces[i];
        strips[i] = line->form == FORM_LINE ? strip_of(line, width, &network) : NULL;
        if (strips[i] && in->count > 1)
            add_tiles(&paving, strips[i], i, bounds_grown(face_bounds(line), SAME_LEVEL / 2));
    }
    BoxTree tree = box_tree_build(paving.boxes.items, paving.boxes.count, false);
    for (int tile = 0; paving.own < in->count; paving.own++) {
        Face parent = in->faces[paving.own];
        if (strips[paving.own]) {
            face_orient(&parent, UP);
            add_tidied(out, uncovered(&paving, &tree, strips[paving.own], &tile), NULL, &parent);
        } else {
            mesh_add(out, &parent);
        }
    }
}
