#include "geometry/planar/skeleton/parts.h"

enum { TRIALS = 12 /* in each of two series */ };

/* A convex ring whose edges all outlast the reach just moves its corners. */
static bool move_corners(Skeleton *skeleton, const Vec2 *p, int count, double reach)
{
    Vec3 *nodes = NEW_ARRAY(Vec3, 2 * count);
    Vec2 in = vec2_sub(p[0], p[count - 1]);
    in = vec2_scale(in, 1 / vec2_length(in));
    for (int i = 0; i < count; i++) {
        Vec2 out = vec2_sub(p[(i + 1) % count], p[i]);
        out = vec2_scale(out, 1 / vec2_length(out));
        if (!(vec2_cross(in, out) > -1e-9 && vec2_dot(in, out) > -0.9999))
            return false;
        Vec2 step = vec2_scale(vec2_add(in, out), reach / (1 + vec2_dot(in, out)));
        nodes[i] = (Vec3){p[i].x, p[i].y, 0};
        nodes[count + i] = (Vec3){p[i].x - step.y, p[i].y + step.x, fabs(reach)};
        in = out;
    }
    int *numbers = NEW_ARRAY(int, 5 * count), *front = numbers + (size_t)4 * count;
    Loop *loops = NEW_ARRAY(Loop, count + 1);
    for (int a = 0; a < count; a++, numbers += 4) {
        int b = (a + 1) % count;
        Vec2 way = vec2_sub(p[b], p[a]), moved = plan_of(vec3_sub(nodes[count + b], nodes[count + a]));
        if (!(vec2_dot(way, moved) > 4 * EPSILON * vec2_length(way)))
            return false;
        numbers[0] = a, numbers[1] = b, numbers[2] = count + b, numbers[3] = front[a] = count + a;
        loops[a] = (Loop){numbers, 4, a};
    }
    static const int home = 0;
    loops[count] = (Loop){front, count, 0};
    skeleton->nodes = nodes, skeleton->node_count = 2 * count, skeleton->depth = fabs(reach);
    skeleton->sweeps = (Loops){loops, count, count};
    skeleton->fronts = (Loops){loops + count, 1, 1};
    skeleton->home = &home;
    return true;
}

/* The first two nodes of a sweep stay first. */
static void turn_round(Loops *loops)
{
    each_item (loop, *loops) {
        int *nodes = NEW_ARRAY(int, loop->count);
        for (int i = 0; i < loop->count; i++)
            nodes[i] = loop->nodes[(loop->count + 1 - i) % loop->count];
        loop->nodes = nodes;
    }
}

static bool try_once(Skeleton *skeleton, const Outline *outline, Trial *trial, bool outward)
{
    Trace trace;
    if (outline->sides.count < 3 || !wavefront_run(&trace, outline, trial) ||
        !loops_collect(skeleton, outline, &trace, trial->tolerance) ||
        !sweeps_are_sound(skeleton, outline, trial->tolerance))
        return false;
    if (outward) {
        turn_round(&skeleton->sweeps);
        turn_round(&skeleton->fronts);
    }
    skeleton->depth = 0;
    for (Vec3 *node = trace.nodes; node < trace.nodes + trace.node_count; node++) {
        node->z = node->z > trial->reach - trial->tolerance && node->z > 0 ? trial->reach : node->z;
        skeleton->depth = greater(skeleton->depth, node->z);
    }
    return fronts_nest(skeleton, trial->tolerance);
}

bool skeleton_build(Skeleton *skeleton, const Face *face, double reach, const bool *still)
{
    if (face->count > MAX_SKELETON_POINTS)
        refuse(FAULT_LIMIT, "an outline of %d points passes the straight skeleton's limit of %d", face->count,
               MAX_SKELETON_POINTS);
    Scope frame = face_scope(face);
    /* From the middle, for precision; and from the highest point of an outline that is not flat. */
    frame.origin = scope_to_world(&frame, (Vec3){frame.size.x / 2, frame.size.y / 2, frame.size.z});
    *skeleton = (Skeleton){.face = face, .frame = frame};
    Outline outline = {.points = face_flat_points(face, &frame),
                       .count = face->count,
                       .extent = frame.size.x + frame.size.y + 2 * greater(-reach, 0)};
    if (face->rings == 1 && !still && isfinite(reach) &&
        move_corners(skeleton, outline.points, face->count, reach))
        return true;

    /*
     * Rounding may still put two events in the wrong order. Another shake, and then a harder one, will not.
     * At the centre of an arc the events form a cloud that merging tangles, so a second series merges less.
     */
    bool outward = reach < 0;
    Trial trial = {.reach = fabs(reach)};
    for (; trial.seed < 2 * TRIALS; trial.seed++) {
        ArenaMark mark = arena_mark(current_arena);
        if (trial.seed % TRIALS == 0)
            trial.noise = outline.extent * 2e-11;
        trial.tolerance = greater(EPSILON, (trial.seed < TRIALS ? 40 : 1) * trial.noise);
        outline_link(&outline, face, outward, still, face->rings > 1 || trial.seed % 2);
        if (try_once(skeleton, &outline, &trial, outward))
            return true;
        arena_release(current_arena, mark);
        trial.noise *= trial.seed % 2 ? 6 : 1;
    }
    return false;
}

static Vec3 *place_loop(const Skeleton *skeleton, const Loop *loop, double pitch, Vec3 *points)
{
    for (int i = 0; i < loop->count; i++) {
        Vec3 node = skeleton->nodes[loop->nodes[i]];
        points[i] = loop->nodes[i] < skeleton->face->count
                        ? skeleton->face->points[loop->nodes[i]]
                        : scope_to_world(&skeleton->frame, (Vec3){node.x, node.y, node.z * pitch});
    }
    return points;
}

static void raise_fronts(const Skeleton *skeleton, double pitch, Mesh *out)
{
    const Loop *loops = skeleton->fronts.items;
    int count = skeleton->fronts.count;
    int *next_ring = NEW_ZEROED(int, count); /* its number plus one */
    for (int i = count - 1; i >= 0; i--)
        if (skeleton->home[i] != i)
            next_ring[i] = next_ring[skeleton->home[i]], next_ring[skeleton->home[i]] = i + 1;
    for (int shell = 0; shell < count; shell++) {
        if (skeleton->home[shell] != shell)
            continue;
        int total = 0, rings = 0;
        for (int ring = shell; ring >= 0; ring = next_ring[ring] - 1)
            total += loops[ring].count, rings++;
        Vec3 *points = NEW_ARRAY(Vec3, total);
        int *ends = NEW_ARRAY(int, rings);
        for (int ring = shell, i = 0, at = 0; ring >= 0; ring = next_ring[ring] - 1) {
            place_loop(skeleton, &loops[ring], pitch, points + at);
            ends[i++] = at += loops[ring].count;
        }
        Face front = face_piece(skeleton->face, points, total);
        front.rings = rings, front.ends = rings > 1 ? ends : NULL;
        mesh_add(out, &front);
    }
}

void skeleton_raise(const Skeleton *skeleton, double pitch, Mesh *sweeps, Mesh *fronts)
{
    if (skeleton->fronts.count)
        raise_fronts(skeleton, pitch, fronts);
    mesh_reserve(sweeps, skeleton->sweeps.count + 1);
    each_item (loop, skeleton->sweeps) {
        if (loop->count < 3)
            continue;
        const Vec3 *points = place_loop(skeleton, loop, pitch, NEW_ARRAY(Vec3, loop->count));
        Face sweep = face_offshoot(skeleton->face, points, loop->count);
        sweep.index = loop->edge;
        mesh_add(sweeps, &sweep);
    }
}
