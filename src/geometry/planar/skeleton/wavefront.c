/*
 * Moves the sides and follows the corners between them. The points are shaken first, so events come one at a
 * time and are of two kinds only: the piece of front between two corners shrinks to nothing, or a reflex
 * corner runs into a piece and splits it. Sides that were parallel then meet in a very fast corner.
 *
 * Large outlines look for splits a span of time ahead, in a tree of the boxes that the pieces sweep in it.
 */
#include "geometry/planar/skeleton/parts.h"

#include "geometry/box_tree.h"
#include "base/hash.h"

enum { FEW_CORNERS = 64, MAX_WORK = 100000000, POLL_WORK = 1 << 20 };

/* At time t it is where normal . point = offset + speed t. */
typedef struct Line {
    Vec2 way, normal;
    double offset, speed;
} Line;

/* A fast corner's events may be too close for `time` to tell apart; `delay` then orders them. */
typedef struct Moment {
    double time, delay;
} Moment;

/* Corner i draws arc i, and stands for the piece of front from it to the next. */
typedef struct Corner {
    Vec2 start, velocity;
    double born;
    int before, after; /* lines */
    int previous, next;
    bool alive, reflex;
    Moment collapse, split;
    int target, target_end; /* the corners of the piece that it will split */
    int rank;               /* in the queue */
    int box, box_mate;      /* its piece's box in the tree, and the next piece in that box */
} Corner;

typedef struct Wave {
    Trace *trace;
    Trial *trial;
    Line *lines;
    Corner *corners;
    int capacity, reflexes;
    int *queue, queued; /* a binary heap of the living corners */
    double now, horizon, slack;
    int64_t next_poll;
    BoxTree tree; /* of no height for a small outline */
    int *box_first;
    int subject; /* of the search at hand */
} Wave;

static const Moment never = {INFINITY, INFINITY};

static bool sooner(Moment a, Moment b)
{
    return a.time < b.time || (a.time == b.time && a.delay < b.delay);
}

static Moment due(const Corner *corner)
{
    return sooner(corner->split, corner->collapse) ? corner->split : corner->collapse;
}

static Vec2 place_at(const Corner *corner, double time)
{
    return vec2_add(corner->start, vec2_scale(corner->velocity, time - corner->born));
}

static void requeue(Wave *wave, int number)
{
    Corner *all = wave->corners;
    int *queue = wave->queue, rank = all[number].rank;
    Moment moment = due(&all[number]);
    for (; rank > 0 && sooner(moment, due(&all[queue[(rank - 1) / 2]])); rank = (rank - 1) / 2)
        all[queue[rank] = queue[(rank - 1) / 2]].rank = rank;
    for (int child = 0; (child = 2 * rank + 1) < wave->queued; rank = child) {
        child += child + 1 < wave->queued && sooner(due(&all[queue[child + 1]]), due(&all[queue[child]]));
        if (!sooner(due(&all[queue[child]]), moment))
            break;
        all[queue[rank] = queue[child]].rank = rank;
    }
    all[queue[rank] = number].rank = rank;
}

static int add_node(Trace *trace, Vec2 place, double time)
{
    trace->nodes[trace->node_count] = (Vec3){place.x, place.y, time};
    return trace->node_count++;
}

static int add_corner(Wave *wave, int node, int before, int after)
{
    const Line *in = &wave->lines[before], *out = &wave->lines[after];
    double sine = vec2_cross(in->way, out->way), cosine = vec2_dot(in->way, out->way);
    /* Fronts that have met face to face close up, even if rounding says that they have just passed. */
    if (wave->now > 0 && cosine < 0 && sine > -1e-5)
        sine = fabs(sine);
    double slide = in->speed == out->speed && cosine > 0
                       ? -in->speed * sine / (1 + cosine)
                       : (in->speed * cosine - out->speed) / (sine == 0 ? 1e-30 : sine);
    int number = wave->trace->arc_count++;
    wave->trace->arcs[number] = (Arc){node, node, {-1, -1}, -1};
    wave->corners[number] = (Corner){
        .start = plan_of(wave->trace->nodes[node]),
        .velocity = vec2_add(vec2_scale(in->normal, in->speed), vec2_scale(in->way, slide)),
        .born = wave->now,
        .before = before,
        .after = after,
        .previous = -1,
        .alive = true,
        .reflex = sine < 0,
        .collapse = never,
        .split = never,
        .rank = wave->queued,
    };
    wave->queue[wave->queued++] = number;
    wave->reflexes += sine < 0;
    return number;
}

static void end_corner(Wave *wave, int number, int node)
{
    Corner *corner = &wave->corners[number];
    corner->alive = false;
    wave->reflexes -= corner->reflex;
    wave->trace->arcs[number].to = node;
    int last = wave->queue[--wave->queued];
    if (last != number) {
        wave->corners[last].rank = corner->rank;
        requeue(wave, last);
    }
}

static void join(Wave *wave, int first, int second)
{
    Corner *a = &wave->corners[first], *b = &wave->corners[second];
    a->next = second, b->previous = first;
    Vec2 way = wave->lines[a->after].way;
    double length = vec2_dot(way, vec2_sub(place_at(b, wave->now), place_at(a, wave->now)));
    double shrinking = vec2_dot(way, vec2_sub(a->velocity, b->velocity));
    double delay = length / shrinking;
    a->collapse = shrinking > 0 ? (Moment){wave->now + greater(delay, 0), delay} : never;
    requeue(wave, first);
}

/* Notes it if a reflex corner will split that piece before any other that it knows of. */
static void aim(Wave *wave, int number, int piece)
{
    Corner *corner = &wave->corners[number];
    const Corner *a = &wave->corners[piece], *b = &wave->corners[a->next];
    const Line *line = &wave->lines[a->after];
    double closing = line->speed - vec2_dot(line->normal, corner->velocity);
    double gap = vec2_dot(line->normal, corner->start) - line->offset - line->speed * corner->born;
    if (closing <= 0 || gap < -wave->slack)
        return;
    double delay = greater(gap, 0) / closing, time = corner->born + delay;
    if (time < wave->now - wave->slack || !sooner((Moment){time, delay}, corner->split))
        return;
    double along = vec2_dot(line->way, vec2_add(corner->start, vec2_scale(corner->velocity, delay)));
    double then = greater(time, wave->now); /* a fast corner was far away an instant before it was born */
    if (along < vec2_dot(line->way, place_at(a, then)) || along > vec2_dot(line->way, place_at(b, then)))
        return;
    /* To reach the piece beyond a neighbour is to collapse the piece between. */
    const Arc *arcs = wave->trace->arcs;
    if (a->after == corner->before || a->after == corner->after || piece == corner->next ||
        a->next == corner->previous || arcs[piece].from == arcs[number].from ||
        arcs[a->next].from == arcs[number].from)
        return;
    corner->split = (Moment){time, delay};
    corner->target = piece, corner->target_end = a->next;
    requeue(wave, number);
}

static void spend(Wave *wave, int work)
{
    if ((wave->trial->work += work) < wave->next_poll)
        return;
    wave->next_poll = wave->trial->work + POLL_WORK;
    poll_host();
    if (wave->trial->work > MAX_WORK)
        refuse(FAULT_LIMIT,
               "the outline is too intricate for a straight skeleton: it passes the limit of %d steps",
               MAX_WORK);
}

static void aim_subject_at(Wave *wave, int other)
{
    aim(wave, wave->subject, other);
}

static void aim_at_subject(Wave *wave, int other)
{
    if (wave->corners[other].reflex)
        aim(wave, other, wave->subject);
}

typedef struct Visit {
    Wave *wave;
    void (*meet)(Wave *wave, int other);
} Visit;

static bool visit_box(int box, void *data)
{
    const Visit *visit = data;
    Wave *wave = visit->wave;
    int met = 1;
    for (int *link = &wave->box_first[box]; *link >= 0; met++) {
        Corner *corner = &wave->corners[*link];
        if (corner->alive) {
            visit->meet(wave, *link);
            link = &corner->box_mate;
        } else {
            *link = corner->box_mate;
        }
    }
    spend(wave, met);
    return false;
}

/* Holds the piece until the horizon. A corner that shortens it counts as keeping pace, whatever its speed. */
static Bounds swept_box(const Wave *wave, int piece)
{
    const Corner *a = &wave->corners[piece], *b = &wave->corners[a->next];
    const Line *line = &wave->lines[a->after];
    double span = wave->horizon - wave->now;
    Vec2 from = place_at(a, wave->now), to = place_at(b, wave->now);
    Vec2 step = vec2_scale(line->normal, line->speed * span);
    Vec2 back = vec2_scale(line->way, lesser(vec2_dot(a->velocity, line->way), 0) * span);
    Vec2 forth = vec2_scale(line->way, greater(vec2_dot(b->velocity, line->way), 0) * span);
    Bounds last = segment_bounds(vec2_add(vec2_add(from, step), back), vec2_add(vec2_add(to, step), forth));
    return bounds_grown(bounds_join(segment_bounds(from, to), last), wave->trial->tolerance);
}

/* Each box holds the path of its piece's first corner, if that is reflex. */
static Bounds corner_box(const Wave *wave, int number)
{
    const Corner *corner = &wave->corners[number];
    return segment_bounds(place_at(corner, wave->now), place_at(corner, wave->horizon));
}

static Bounds piece_box(const Wave *wave, int piece)
{
    Bounds box = swept_box(wave, piece);
    return wave->corners[piece].reflex ? bounds_join(box, corner_box(wave, piece)) : box;
}

static void search(Wave *wave, int subject, Bounds (*box_of)(const Wave *, int), void (*meet)(Wave *, int))
{
    wave->subject = subject;
    if (wave->tree.height) {
        box_tree_search(&wave->tree, box_of(wave, subject), visit_box, &(Visit){wave, meet});
        return;
    }
    for (int other = 0; other < wave->trace->arc_count; other++)
        if (wave->corners[other].alive)
            meet(wave, other);
}

static void find_split(Wave *wave, int number)
{
    if (!wave->corners[number].reflex)
        return;
    wave->corners[number].split = never;
    requeue(wave, number);
    search(wave, number, corner_box, aim_subject_at);
}

/* Tells the tree and the reflex corners of a piece that is new, or whose ends have changed course. */
static void announce(Wave *wave, int piece, bool may_grow)
{
    if (wave->tree.height) {
        Bounds box = piece_box(wave, piece);
        for (int level = 0, at = wave->corners[piece].box; level < wave->tree.height; level++, at /= 8)
            ((Bounds *)wave->tree.levels[level])[at] = bounds_join(wave->tree.levels[level][at], box);
    }
    if (may_grow && wave->reflexes)
        search(wave, piece, swept_box, aim_at_subject);
}

static void share_box(Wave *wave, int piece, int elder)
{
    if (!wave->tree.height)
        return;
    Corner *corner = &wave->corners[piece];
    corner->box = wave->corners[elder].box;
    corner->box_mate = wave->box_first[corner->box];
    wave->box_first[corner->box] = piece;
}

/* Whether `younger` moves along the line, in the given sense, faster than `elder` did. */
static bool outruns(const Wave *wave, int younger, int elder, int line, double sense)
{
    Vec2 change = vec2_sub(wave->corners[younger].velocity, wave->corners[elder].velocity);
    return sense * vec2_dot(change, wave->lines[line].way) > 0;
}

/* Announces the pieces beside a new corner, which used to end at `old_end` and start at `old_start`. */
static void settle(Wave *wave, int number, int old_end, int old_start)
{
    const Corner *corner = &wave->corners[number];
    announce(wave, corner->previous, corner->reflex || outruns(wave, number, old_end, corner->before, 1));
    announce(wave, number, corner->reflex || outruns(wave, number, old_start, corner->after, -1));
    find_split(wave, number);
}

static void collapse(Wave *wave, int first)
{
    Arc *arcs = wave->trace->arcs;
    const Corner *a = &wave->corners[first], *b = &wave->corners[a->next];
    int second = a->next;
    bool triangle = b->next == a->previous;
    const Corner *slowest = vec2_dot(a->velocity, a->velocity) < vec2_dot(b->velocity, b->velocity) ? a : b;
    const Corner *c = &wave->corners[b->next];
    if (triangle && vec2_dot(c->velocity, c->velocity) < vec2_dot(slowest->velocity, slowest->velocity))
        slowest = c;
    int node = add_node(wave->trace, place_at(slowest, wave->now), wave->now);
    end_corner(wave, first, node);
    end_corner(wave, second, node);
    arcs[second].after[0] = 2 * first + 1;
    if (triangle) {
        end_corner(wave, b->next, node);
        arcs[b->next].after[0] = 2 * second + 1;
        arcs[first].after[0] = 2 * b->next + 1;
        return;
    }
    int merged = add_corner(wave, node, a->before, b->after);
    arcs[first].after[0] = 2 * merged;
    arcs[merged].after[1] = 2 * second + 1;
    join(wave, a->previous, merged);
    join(wave, merged, b->next);
    share_box(wave, merged, second);
    settle(wave, merged, first, second);
}

static void split(Wave *wave, int number)
{
    Arc *arcs = wave->trace->arcs;
    const Corner *corner = &wave->corners[number];
    int piece = corner->target, line = wave->corners[piece].after;
    Vec2 place = vec2_add(corner->start, vec2_scale(corner->velocity, corner->split.delay));
    int node = add_node(wave->trace, place, wave->now);
    end_corner(wave, number, node);
    int left = add_corner(wave, node, corner->before, line),
        right = add_corner(wave, node, line, corner->after);
    arcs[number].after[0] = 2 * left;
    arcs[left].after[1] = 2 * right;
    arcs[right].after[1] = 2 * number + 1;
    join(wave, corner->previous, left);
    join(wave, left, corner->target_end);
    join(wave, piece, right);
    join(wave, right, corner->next);
    share_box(wave, left, piece);
    share_box(wave, right, number);
    settle(wave, left, number, piece);
    settle(wave, right, corner->target_end, number);
    /* These have new neighbours, and may now split pieces that were too near. */
    find_split(wave, piece);
    find_split(wave, corner->target_end);
    find_split(wave, corner->previous);
    find_split(wave, corner->next);
}

/* Plants the tree for the time up to the horizon, and finds the splits within it. */
static void look_ahead(Wave *wave)
{
    int count = wave->queued;
    const int *living = COPY(int, wave->queue, count);
    wave->tree = (BoxTree){0};
    if (count > FEW_CORNERS) {
        Bounds *boxes = NEW_ARRAY(Bounds, count);
        for (int i = 0; i < count; i++)
            boxes[i] = piece_box(wave, living[i]);
        wave->tree = box_tree_build(boxes, count, false);
        wave->box_first = NEW_ARRAY(int, count);
        for (int box = 0; box < count; box++) {
            Corner *corner = &wave->corners[wave->box_first[box] = living[wave->tree.order[box]]];
            corner->box = box, corner->box_mate = -1;
        }
        wave->tree.order = NULL;
        spend(wave, 30 * count);
    }
    for (int i = 0; i < count; i++)
        find_split(wave, living[i]);
}

static bool run_to_horizon(Wave *wave)
{
    while (wave->queued) {
        int number = wave->queue[0];
        const Corner *corner = &wave->corners[number];
        if (due(corner).time > wave->horizon)
            break;
        if (wave->trace->arc_count + 2 > wave->capacity || corner->next == corner->previous)
            return false;
        wave->now = greater(wave->now, due(corner).time);
        const Corner *target = &wave->corners[corner->target];
        if (!sooner(corner->split, corner->collapse))
            collapse(wave, number);
        else if (target->alive && target->next == corner->target_end && corner->target != corner->next &&
                 corner->target_end != corner->previous)
            split(wave, number);
        else
            find_split(wave, number);
        spend(wave, 1);
    }
    return true;
}

/* Returns the mean length of a side, or 0 if the sides do not form rings. */
static double begin(Wave *wave, const Outline *outline)
{
    const Trial *trial = wave->trial;
    const Side *sides = outline->sides.items;
    int count = outline->sides.count;
    uint64_t chance = (uint64_t)trial->seed << 32;
    for (int i = 0; i < outline->count; i++) {
        Vec2 shake = {next_chance(&chance) - 0.5, 0};
        shake.y = next_chance(&chance) - 0.5;
        add_node(wave->trace, vec2_add(outline->points[i], vec2_scale(shake, trial->noise)), 0);
    }
    int *before = memset(NEW_ARRAY(int, count), -1, count * sizeof(int));
    double perimeter = 0;
    for (int i = 0; i < count; i++) {
        Vec2 from = plan_of(wave->trace->nodes[sides[i].from]);
        Vec2 way = vec2_sub(plan_of(wave->trace->nodes[sides[i].to]), from);
        double length = vec2_length(way);
        way = vec2_scale(way, 1 / length);
        wave->lines[i] = (Line){way, {-way.y, way.x}, vec2_cross(way, from), sides[i].speed};
        perimeter += length;
        if (before[sides[i].next] >= 0)
            return 0;
        before[sides[i].next] = i;
    }
    for (int i = 0; i < count; i++)
        add_corner(wave, sides[i].from, before[i], i);
    for (int i = 0; i < count; i++)
        join(wave, i, sides[i].next);
    return perimeter / count;
}

/* Stops the corners that are left. */
static void finish(Wave *wave)
{
    Trace *trace = wave->trace;
    double reach = wave->trial->reach;
    for (int i = 0; i < trace->arc_count; i++) {
        const Corner *corner = &wave->corners[i];
        if (!corner->alive)
            continue;
        trace->arcs[i].to = add_node(trace, place_at(corner, greater(reach, corner->born)), reach);
        trace->arcs[i].ahead = corner->next;
        trace->arcs[i].after[0] = 2 * corner->previous + 1;
    }
}

bool wavefront_run(Trace *trace, const Outline *outline, Trial *trial)
{
    int count = outline->sides.count, capacity = 4 * count + 8;
    *trace = (Trace){NEW_ARRAY(Vec3, outline->count + 2 * capacity), NEW_ARRAY(Arc, capacity), 0, 0};
    Wave wave = {.trace = trace,
                 .trial = trial,
                 .lines = NEW_ARRAY(Line, count),
                 .corners = NEW_ARRAY(Corner, capacity),
                 .queue = NEW_ARRAY(int, capacity),
                 .capacity = capacity,
                 .slack = outline->extent * 1e-15,
                 .next_poll = trial->work + POLL_WORK};
    double span = begin(&wave, outline);
    if (!(span > 0))
        return false;

    /* Events that fall on the end but for the noise still happen. Nothing inward outlasts the extent. */
    double end = isfinite(trial->reach) ? trial->reach + trial->tolerance / 4 : 2 * outline->extent;
    span /= 2;
    while (wave.queued && wave.now < end) {
        int64_t work = trial->work, living = wave.queued;
        wave.horizon = living > FEW_CORNERS ? lesser(wave.now + span, end) : end;
        ArenaMark mark = arena_mark(current_arena);
        look_ahead(&wave);
        bool sound = run_to_horizon(&wave);
        arena_release(current_arena, mark);
        if (!sound)
            return false;
        /* A longer span saves planting trees, and makes each search find more. */
        work = trial->work - work;
        span *= work < 90 * living ? 2 : work > 300 * living ? 0.7 : 1.1;
        wave.now = wave.horizon;
    }
    if (wave.queued && !isfinite(trial->reach))
        return false;
    finish(&wave);
    return true;
}
