/*
 * The edges between different planes are joined into straight runs, which are cut where two planes cross.
 * Each point then has a few levels, one for each height of the planes around it. Every upright edge passes
 * through all the levels between its ends, so that walls share their corners.
 */
#include "analysis/roofs/closing.h"

#include "base/groups.h"
#include "geometry/clip.h"

/* With its face to the left. */
typedef struct Run {
    int from, to;
    int own, other; /* planes; `other` is NO_PLANE on the outline */
    int face, line;
} Run;

typedef struct Level {
    double z;
    int count; /* of the heights that it is the mean of */
} Level;

typedef struct Post {
    Vec2 at;
    SEQ(Level) levels; /* from the lowest */
    SEQ(int) runs;     /* that start here */
} Post;

typedef SEQ(Vec3) Corners3;

typedef struct Builder {
    const Face *outline;
    const RoofPlanes *planes;
    double same_height;
    SEQ(Post) posts;
    SEQ(Run) runs;
    Mesh *out;
} Builder;

static double height_of(const Builder *b, int post, int plane)
{
    return plane == NO_PLANE ? 0 : plane_height(&b->planes->items[plane], b->posts.items[post].at);
}

static int level_of(const Builder *b, int post, int plane)
{
    const Post *p = &b->posts.items[post];
    double z = height_of(b, post, plane);
    int best = 0;
    for (int i = 1; i < p->levels.count; i++)
        best = fabs(p->levels.items[i].z - z) < fabs(p->levels.items[best].z - z) ? i : best;
    return best;
}

static void add_level(Builder *b, int post, int plane)
{
    Post *p = &b->posts.items[post];
    double z = height_of(b, post, plane);
    Level *near = p->levels.count ? &p->levels.items[level_of(b, post, plane)] : NULL;
    if (near && fabs(near->z - z) <= b->same_height) {
        near->z += (z - near->z) / ++near->count;
        return;
    }
    seq_push(p->levels, (Level){z, 1});
    for (Level *level = &p->levels.items[p->levels.count - 1]; level > p->levels.items && level[-1].z > z;
         level--)
        level[0] = level[-1], level[-1] = (Level){z, 1};
}

static void add_run(Builder *b, Run run)
{
    seq_push(b->posts.items[run.from].runs, b->runs.count);
    seq_push(b->runs, run);
    add_level(b, run.from, run.own);
    add_level(b, run.from, run.other);
}

/* Adds a run and its reverse, which has the face `beyond`. */
static void add_border(Builder *b, Run run, int beyond)
{
    double first = height_of(b, run.from, run.own) - height_of(b, run.from, run.other);
    double last = height_of(b, run.to, run.own) - height_of(b, run.to, run.other);
    int posts[] = {run.from, run.to, run.to}, count = 1;
    if (first * last < 0 && lesser(fabs(first), fabs(last)) > b->same_height) {
        Vec2 from = b->posts.items[run.from].at, along = vec2_sub(b->posts.items[run.to].at, from);
        posts[count++] = b->posts.count;
        seq_push(b->posts, (Post){vec2_add(from, vec2_scale(along, first / (first - last))), {0}, {0}});
    }
    for (int i = 0; i < count; i++) {
        add_run(b, (Run){posts[i], posts[i + 1], run.own, run.other, run.face, run.line});
        if (run.other != NO_PLANE)
            add_run(b, (Run){posts[i + 1], posts[i], run.other, run.own, beyond, run.line});
    }
}

static void find_runs(Builder *b, const Partition *partition, const int *labels)
{
    const CellEdge *edges = partition->edges.items;
    int *faces = groups_apart(partition->regions), *label_of = NEW_ARRAY(int, partition->edges.count);
    for (int e = 0; e < partition->edges.count; e++)
        label_of[e] = edges[e].cell == OUTSIDE ? NO_PLANE : labels[edge_region(partition, e)];
    SEQ(int) *leaving = allocate_zeroed(partition->points.count, sizeof *leaving);
    for (int e = 0; e < partition->edges.count; e++)
        if (label_of[e] == label_of[e ^ 1])
            group_join(faces, edge_region(partition, e), edge_region(partition, e ^ 1));
        else
            seq_push(leaving[edges[e].from], e);
    bool *passed = NEW_ARRAY(bool, partition->points.count);
    for (int i = 0; i < partition->points.count; i++)
        passed[i] =
            leaving[i].count == 2 && edges[leaving[i].items[0]].line == edges[leaving[i].items[1]].line;
    for (int e = 0; e < partition->edges.count; e++) {
        if (label_of[e] <= label_of[e ^ 1] || passed[edges[e].from])
            continue;
        int last = e;
        for (int at; passed[at = edges[last ^ 1].from];)
            last = leaving[at].items[leaving[at].items[0] == (last ^ 1)];
        add_border(b,
                   (Run){edges[e].from, edges[last ^ 1].from, label_of[e], label_of[e ^ 1],
                         group_of(faces, edge_region(partition, e)), edges[e].line},
                   label_of[e ^ 1] == NO_PLANE ? OUTSIDE : group_of(faces, edge_region(partition, e ^ 1)));
    }
}

/* The outline's own points stay exactly as they are. */
static Vec3 corner_at(const Builder *b, int post, int level)
{
    const Post *p = &b->posts.items[post];
    Vec3 origin = b->outline->points[0];
    Vec3 foot =
        post < b->outline->count ? b->outline->points[post] : vec3_add(origin, (Vec3){p->at.x, p->at.y, 0});
    return (Vec3){foot.x, foot.y, origin.z + p->levels.items[level].z};
}

/* Up or down a post, from the level of one plane to that of another. */
static void climb(const Builder *b, Corners3 *ring, int post, int from_plane, int to_plane)
{
    int from = level_of(b, post, from_plane), to = level_of(b, post, to_plane);
    for (int level = from; level != to; level += to > from ? 1 : -1)
        seq_push(*ring, corner_at(b, post, level));
    seq_push(*ring, corner_at(b, post, to));
}

static Face *add_face(const Builder *b, Corners3 ring, const Tag *tags)
{
    Face face = face_offshoot(b->outline, ring.items, ring.count);
    face.tags = tags;
    return mesh_add(b->out, &face);
}

static const Run *run_from(const Builder *b, int post, int face)
{
    each_item (number, b->posts.items[post].runs)
        if (face == OUTSIDE ? b->runs.items[*number].other == NO_PLANE : b->runs.items[*number].face == face)
            return &b->runs.items[*number];
    refuse(FAULT_VALUE, "a face of the roof does not close");
}

/* The ring that encloses most is the shell. */
static void add_roof_face(const Builder *b, const Run *first, bool *used, const Tag *tags)
{
    Rings rings = {0};
    for (const Run *start = first; start < b->runs.items + b->runs.count; start++) {
        Corners3 ring = {0};
        for (const Run *run = start; run->face == first->face && !used[run - b->runs.items];
             run = run_from(b, run->to, run->face)) {
            used[run - b->runs.items] = true;
            climb(b, &ring, run->from, run->own, run->own);
        }
        if (ring.count == 0)
            continue;
        seq_push(rings, (Ring){ring.items, ring.count});
        if (ring_area(rings.items[rings.count - 1]) > ring_area(rings.items[0]))
            rings.items[rings.count - 1] = rings.items[0], rings.items[0] = (Ring){ring.items, ring.count};
    }
    Corners3 all = {0};
    int *ends = NEW_ARRAY(int, rings.count);
    for (int i = 0; i < rings.count; ends[i++] = all.count)
        for (int k = 0; k < rings.items[i].count; k++)
            seq_push(all, rings.items[i].points[k]);
    Face *face = add_face(b, (Corners3){all.items, ends[0], 0}, tags);
    face->count = all.count, face->rings = rings.count, face->ends = rings.count > 1 ? ends : NULL;
    Vec2 slope = b->planes->items[first->own].slope;
    face_orient(face, vec3_unit((Vec3){-slope.x, -slope.y, 1}, UP));
}

static void add_step(const Builder *b, const Run *run, const Tag *tags)
{
    int first = level_of(b, run->from, run->own) - level_of(b, run->from, run->other);
    int last = level_of(b, run->to, run->own) - level_of(b, run->to, run->other);
    if (first <= 0 && last <= 0)
        return;
    Corners3 ring = {0};
    climb(b, &ring, run->to, run->other, run->own);
    climb(b, &ring, run->from, run->own, run->other);
    add_face(b, ring, tags);
}

/* It is traced along its top, and so backwards. */
static void add_wall(const Builder *b, int from, int to, const Tag *tags)
{
    Corners3 ring = {0};
    int plane = NO_PLANE;
    for (int post = from; post != to;) {
        const Run *run = run_from(b, post, OUTSIDE);
        climb(b, &ring, post, plane, run->own);
        plane = run->own, post = run->to;
    }
    climb(b, &ring, to, plane, NO_PLANE);
    for (int i = 1, k = ring.count - 1; i < k; i++, k--) {
        Vec3 point = ring.items[i];
        ring.items[i] = ring.items[k], ring.items[k] = point;
    }
    Face *wall = add_face(b, ring, tags);
    wall->index = from, wall->siblings = b->outline->count;
}

void roof_solid(Mesh *out, const Face *outline, const Partition *partition, const RoofPlanes *planes,
                const int *labels, RoofTags tags)
{
    Builder b = {outline, planes, partition->same_height, .out = out};
    each_item (point, partition->points)
        seq_push(b.posts, (Post){*point, {0}, {0}});
    find_runs(&b, partition, labels);
    bool *used = NEW_ZEROED(bool, b.runs.count);
    each_item (run, b.runs)
        if (!used[run - b.runs.items])
            add_roof_face(&b, run, used, tags.top);
    each_edge (from, to, outline)
        add_wall(&b, from, to, tags.side);
    each_item (run, b.runs)
        if (run->other != NO_PLANE)
            add_step(&b, run, tags.step);
    Face base = face_reversed(outline);
    mesh_add(out, &base)->tags = tags.bottom;
}
