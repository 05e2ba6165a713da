#include "modelling/faces/slice.h"

#include <stdlib.h>

#include "geometry/measure.h"
#include "geometry/planar/planar.h"

typedef struct Cut {
    Mesh *out;
    const Face *face;
    const Scope *scope;
    Axis axis;
    const double *ends;
    const Tag *const *tags;
    int count;
} Cut;

static void label(const Cut *cut, Face *piece, int strip)
{
    piece->tags = cut->tags[strip];
    piece->index = strip;
    piece->siblings = cut->count;
}

/* A point's place along the axis, moved onto a cut that it nearly lies on, so no sliver is made. */
static double snapped(const Cut *cut, double along)
{
    int low = 0, high = cut->count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (cut->ends[middle] < along - EPSILON)
            low = middle + 1;
        else
            high = middle;
    }
    return low < cut->count - 1 && cut->ends[low] <= along + EPSILON ? cut->ends[low] : along;
}

static void clip_convex(const Cut *cut, const double *along, int strip)
{
    const Face *face = cut->face;
    double low = strip ? cut->ends[strip - 1] : -INFINITY;
    double high = strip < cut->count - 1 ? cut->ends[strip] : INFINITY;
    Vec3 *points = NEW_ARRAY(Vec3, face->count * 3);
    int count = 0;
    each_edge (a, b, face) {
        if (along[a] >= low && along[a] <= high)
            points[count++] = face->points[a];
        bool rising = along[a] < along[b];
        /* Interpolating from the lower end gives neighbours along this edge the very same point. */
        int from = rising ? a : b, to = rising ? b : a;
        double levels[] = {rising ? low : high, rising ? high : low};
        for (int i = 0; i < 2; i++)
            if (along[from] < levels[i] && levels[i] < along[to])
                points[count++] = vec3_lerp(face->points[from], face->points[to],
                                            (levels[i] - along[from]) / (along[to] - along[from]));
    }
    if (count >= 3) {
        Face piece = face_piece(face, points, count);
        label(cut, mesh_add(cut->out, &piece), strip);
    }
}

/* A point of a concave ring. `along` and `across` turn as x and y do. */
typedef struct Stake {
    Vec3 point;
    double along, across;
} Stake;

/* Where a ring leaves one side of a cut, or comes back to it. */
typedef struct Gate {
    double place, slope; /* its order along the cut */
    int run;
    bool leaving;
} Gate;

/* A stretch of a ring on one side of a cut, from gate to gate. */
typedef struct Stretch {
    int first, end; /* among that side's stakes */
    int next;       /* the run that its piece goes on with; -1 once it is used */
} Stretch;

typedef struct Half {
    SEQ(Stake) stakes;
    SEQ(Stretch) runs;
    SEQ(Gate) gates;
} Half;

static int by_place(const void *left, const void *right)
{
    const Gate *a = left, *b = right;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return a->slope != b->slope ? (a->slope < b->slope ? -1 : 1) : b->leaving - a->leaving;
}

static void add_gate(Half *half, Stake within, Stake beyond, double level, bool leaving)
{
    Stake low = within.along < level ? within : beyond, high = within.along < level ? beyond : within,
          on = beyond;
    double t = (level - low.along) / (high.along - low.along), sign = within.along < level ? 1 : -1;
    if (beyond.along != level)
        on = (Stake){vec3_lerp(low.point, high.point, t), level, low.across + t * (high.across - low.across)};
    if (!leaving)
        seq_push(half->runs, (Stretch){half->stakes.count, 0, 0});
    seq_push(half->stakes, on);
    half->runs.items[half->runs.count - 1].end = half->stakes.count;
    seq_push(half->gates,
             (Gate){sign * on.across, sign * (within.across - on.across) / fabs(within.along - level),
                    half->runs.count - 1, leaving});
}

/* The corners that touch a cut from the far side become this side's too, or they would be T-junctions. */
static void add_touching(Half *half, const Stake *ring, int count, double level, double sign)
{
    SEQ(Gate) touching = {0};
    for (int i = 0; i < count; i++)
        if (ring[i].along == level)
            seq_push(touching, (Gate){sign * ring[i].across, 0, i, false});
    if (touching.count > 1)
        qsort(touching.items, touching.count, sizeof(Gate), by_place);
    for (int i = 0, next = 0; next < touching.count && i < half->gates.count; i += 2) {
        const Gate *pair = half->gates.items + i;
        Stretch run = {half->stakes.count, 0, pair[1].run};
        for (; next < touching.count && touching.items[next].place < pair[1].place - EPSILON; next++)
            if (touching.items[next].place > pair[0].place + EPSILON)
                seq_push(half->stakes, ring[touching.items[next].run]);
        run.end = half->stakes.count;
        if (run.end > run.first) {
            half->runs.items[pair[0].run].next = half->runs.count;
            seq_push(half->runs, run);
        }
    }
}

/* Finds the runs before `level`, or after it if `sign` is -1. False if their gates do not pair up. */
static bool find_runs(Half *half, const Stake *ring, int count, double level, double sign)
{
    int start = 0;
    while (start < count && sign * (ring[start].along - level) < 0)
        start++;
    if (start == count) {
        half->stakes.items = (Stake *)ring;
        seq_push(half->runs, (Stretch){0, count, 0});
        return true;
    }
    /* Room for just these: nothing is freed before the last strip is cut. */
    for (int i = 0; i < count; i++)
        half->stakes.capacity += sign * (ring[i].along - level) < 0;
    half->stakes.items = NEW_ARRAY(Stake, half->stakes.capacity += 4);
    for (int i = start; i < start + count; i++) {
        Stake a = ring[i % count], b = ring[(i + 1) % count];
        bool a_within = sign * (a.along - level) < 0, b_within = sign * (b.along - level) < 0;
        if (a_within != b_within)
            add_gate(half, a_within ? a : b, a_within ? b : a, level, a_within);
        if (b_within)
            seq_push(half->stakes, b);
    }
    if (half->gates.count > 1)
        qsort(half->gates.items, half->gates.count, sizeof(Gate), by_place);
    for (int i = 0; i < half->gates.count; i += 2) {
        const Gate *pair = half->gates.items + i;
        if (!pair[0].leaving || pair[1].leaving)
            return false;
        half->runs.items[pair[0].run].next = pair[1].run;
    }
    add_touching(half, ring, count, level, sign);
    return true;
}

static void add_ring(const Cut *cut, const Stake *ring, int count, int strip)
{
    Vec3 *points = NEW_ARRAY(Vec3, count);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (vec3_distance(ring[i].point, ring[(i + 1) % count].point) > EPSILON / 10)
            points[kept++] = ring[i].point;
    Face piece = face_piece(cut->face, points, kept);
    if (kept >= 3 && face_area(&piece) >= face_length(&piece) * EPSILON / 4)
        label(cut, mesh_add(cut->out, &piece), strip);
}

/*
 * Halving the strips keeps an outline of many points from being walked once for each. False if the ring
 * crosses itself.
 */
static bool clip_ring(const Cut *cut, const Stake *ring, int count, int first, int last)
{
    if (first == last) {
        add_ring(cut, ring, count, first);
        return true;
    }
    int middle = (first + last) / 2;
    for (int after = 0; after < 2; after++) {
        Half half = {0};
        if (!find_runs(&half, ring, count, cut->ends[middle], after ? -1 : 1))
            return false;
        each_item (start, half.runs) {
            SEQ(Stake) piece = {0};
            bool alone = start->next == start - half.runs.items;
            if (alone)
                piece.items = half.stakes.items + start->first, piece.count = start->end - start->first;
            for (Stretch *run = start; !alone && run->next >= 0;) {
                for (int i = run->first; i < run->end; i++)
                    seq_push(piece, half.stakes.items[i]);
                Stretch *next = &half.runs.items[run->next];
                run->next = -1;
                run = next;
            }
            if (piece.count &&
                !clip_ring(cut, piece.items, piece.count, after ? middle + 1 : first, after ? last : middle))
                return false;
        }
    }
    return true;
}

static bool clip_concave(const Cut *cut, const Vec3 *local)
{
    const Face *face = cut->face;
    int before = cut->out->count;
    Stake *ring = NEW_ARRAY(Stake, face->count);
    for (int i = 0; i < face->count; i++)
        ring[i] = cut->axis == AXIS_X ? (Stake){face->points[i], local[i].x, local[i].y}
                                      : (Stake){face->points[i], local[i].y, -local[i].x};
    if (clip_ring(cut, ring, face->count, 0, cut->count - 1))
        return true;
    cut->out->count = before;
    return false;
}

/* Likewise by GEOS, which knows what becomes of holes. */
static void clip_halves(const Cut *cut, const Planar *region, int first, int last)
{
    if (first == last) {
        int start = cut->out->count;
        planar_to_faces(cut->out, region, cut->scope, cut->face);
        for (int i = start; i < cut->out->count; i++)
            label(cut, &cut->out->faces[i], first);
        return;
    }
    int middle = (first + last) / 2;
    Vec2 low = {-1, -1}, high = {cut->scope->size.x + 1, cut->scope->size.y + 1};
    Vec2 before = high, after = low;
    *(cut->axis == AXIS_X ? &before.x : &before.y) = cut->ends[middle];
    *(cut->axis == AXIS_X ? &after.x : &after.y) = cut->ends[middle];
    clip_halves(cut, planar_intersection(region, planar_rectangle(low, before)), first, middle);
    clip_halves(cut, planar_intersection(region, planar_rectangle(after, high)), middle + 1, last);
}

/* The strip that a place lies in. On a cut, it is the one that a line enters there. */
static int strip_at(const Cut *cut, double along, bool rising)
{
    int low = 0, high = cut->count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (rising ? cut->ends[middle] <= along : cut->ends[middle] < along)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void clip_line(const Cut *cut)
{
    const Vec3 *p = cut->face->points, direction = cut->axis == AXIS_X ? cut->scope->x : cut->scope->y;
    SEQ(Vec3) points = {0};
    int strip = -1;
    for (int i = 0; i + 1 < cut->face->count; i++) {
        double from = snapped(cut, vec3_dot(vec3_sub(p[i], cut->scope->origin), direction));
        double to = snapped(cut, vec3_dot(vec3_sub(p[i + 1], cut->scope->origin), direction));
        bool rising = from < to;
        int first = strip_at(cut, from, rising), last = from == to ? first : strip_at(cut, to, !rising);
        Vec3 start = p[i];
        for (int next = first; rising ? next <= last : next >= last; next += rising ? 1 : -1) {
            if (next != strip) {
                points.items = NULL, points.count = points.capacity = 0;
                seq_push(points, start);
                Face piece = face_piece(cut->face, NULL, 0);
                piece.form = FORM_LINE;
                label(cut, mesh_add(cut->out, &piece), strip = next);
            }
            start = next == last
                        ? p[i + 1]
                        : vec3_lerp(p[i], p[i + 1], (cut->ends[next - !rising] - from) / (to - from));
            seq_push(points, start);
            Face *piece = &cut->out->faces[cut->out->count - 1];
            piece->points = points.items, piece->count = points.count;
        }
    }
}

void slice_at(Mesh *out, const Face *face, const Scope *scope, Axis axis, const double *ends,
              const Tag *const *tags, int count)
{
    enum { SMALL_RING = 32 };
    Cut cut = {out, face, scope, axis, ends, tags, count};
    mesh_reserve(out, count);
    if (count == 1) {
        label(&cut, mesh_add(out, face), 0);
    } else if (face->form == FORM_LINE) {
        clip_line(&cut);
    } else if (face->count <= SMALL_RING && face_is_convex(face)) {
        double along[SMALL_RING];
        Vec3 direction = axis == AXIS_X ? scope->x : scope->y;
        for (int i = 0; i < face->count; i++)
            along[i] = snapped(&cut, vec3_dot(vec3_sub(face->points[i], scope->origin), direction));
        for (int strip = 0; strip < count; strip++)
            clip_convex(&cut, along, strip);
    } else {
        Vec3 *local = NEW_ARRAY(Vec3, face->count);
        for (int i = 0; i < face->count; i++) {
            local[i] = scope_to_local(scope, face->points[i]);
            double *along = axis == AXIS_X ? &local[i].x : &local[i].y;
            *along = snapped(&cut, *along);
        }
        Face flat = *face;
        flat.points = local;
        if (face->rings > 1 || !clip_concave(&cut, local))
            clip_halves(&cut, planar_valid(planar_of_face(&flat, NULL)), 0, count - 1);
    }
}

Strips strips_along(double length, const Piece *pieces, int count, double thinnest)
{
    double spare = length, shares = 0;
    for (int i = 0; i < count; i++) {
        if (pieces[i].size < 0 || pieces[i].share < 0)
            refuse(FAULT_VALUE, "size %d is negative", i + 1);
        spare -= pieces[i].size;
        shares += pieces[i].share;
    }
    double unit = shares > 0 && spare > 0 ? spare / shares : 0;

    Strips strips = {NEW_ARRAY(double, count + 1), NEW_ARRAY(int, count + 1), 0};
    double laid = 0, cut = 0;
    for (int i = 0; i < count && cut < length - thinnest; i++) {
        laid += pieces[i].size + pieces[i].share * unit;
        if (laid - cut <= thinnest)
            continue;
        strips.ends[strips.count] = cut = laid;
        strips.pieces[strips.count++] = i;
    }
    if (strips.count == 0 || cut < length - thinnest) {
        strips.ends[strips.count] = length;
        strips.pieces[strips.count++] = -1;
    }
    return strips;
}

void slice(Mesh *out, const Face *face, Axis axis, const Piece *pieces, const char *const *names, int count,
           const char *rule)
{
    if (face->form != FORM_POLYGON && face->form != FORM_LINE)
        refuse(FAULT_VALUE, "only polygons and lines can be sliced");
    Scope scope = face_scope(face);
    Strips strips = strips_along(axis == AXIS_X ? scope.size.x : scope.size.y, pieces, count, 2 * EPSILON);
    Tagger tagger = tagger_for(face->tags, rule, names, count);
    const Tag **tags = NEW_ARRAY(const Tag *, strips.count);
    for (int i = 0; i < strips.count; i++)
        tags[i] = tagger_give(&tagger, strips.pieces[i] < 0 ? NULL : names[strips.pieces[i]]);
    slice_at(out, face, &scope, axis, strips.ends, tags, strips.count);
}

void number_pieces(Mesh *mesh, int first)
{
    for (int i = first; i < mesh->count; i++)
        mesh->faces[i].index = i - first, mesh->faces[i].siblings = mesh->count - first;
}

int even_count(double length, double size)
{
    if (size < 10 * EPSILON)
        refuse(FAULT_VALUE, "the size must be above 0");
    double fewer = greater(floor(length / size), 1);
    if (fewer >= MAX_PIECES)
        refuse(FAULT_LIMIT, "the pieces would pass the limit of %d", MAX_PIECES);
    return (int)fewer + (length / fewer - size > size - length / (fewer + 1) + EPSILON);
}

void slice_evenly(Mesh *out, const Face *face, Axis axis, double size, const char *name, const char *rule)
{
    if (face->form != FORM_POLYGON && face->form != FORM_LINE)
        refuse(FAULT_VALUE, "only polygons and lines can be sliced");
    Scope scope = face_scope(face);
    double length = axis == AXIS_X ? scope.size.x : scope.size.y;
    int count = even_count(length, size);
    Tagger tagger = TAGGER(face->tags, rule, name);
    const Tag *tag = tagger_give(&tagger, name);
    double *ends = NEW_ARRAY(double, count);
    const Tag **tags = NEW_ARRAY(const Tag *, count);
    for (int i = 0; i < count; i++)
        ends[i] = length * (i + 1) / count, tags[i] = tag;
    slice_at(out, face, &scope, axis, ends, tags, count);
}
