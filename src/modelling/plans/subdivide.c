#include "modelling/plans/subdivide.h"

#include "base/hash.h"
#include "geometry/measure.h"
#include "modelling/faces/slice.h"

enum { DIRECTIONS_TRIED = 32, MAX_DEPTH = 100 };

/* The cuts that led to a piece, latest first. */
typedef struct Fence {
    const struct Fence *earlier;
    Vec3 point, across;
    int depth;
} Fence;

typedef struct Subdividing {
    Mesh *out;
    Subdivision rules;
    const Tag *lot, *inner;
} Subdividing;

typedef struct Frontage {
    double length;
    Vec3 along; /* its longest edge */
} Frontage;

static bool on_fence(const Fence *fence, Vec3 a, Vec3 b)
{
    for (; fence; fence = fence->earlier)
        if (fabs(vec3_dot(vec3_sub(a, fence->point), fence->across)) < 10 * EPSILON &&
            fabs(vec3_dot(vec3_sub(b, fence->point), fence->across)) < 10 * EPSILON)
            return true;
    return false;
}

static Frontage frontage_of(const Face *face, const Fence *fences)
{
    Frontage frontage = {0};
    each_edge (a, b, face)
        if (!on_fence(fences, face->points[a], face->points[b])) {
            Vec3 edge = vec3_sub(face->points[b], face->points[a]);
            frontage.length += vec3_length(edge);
            if (vec3_length(edge) > vec3_length(frontage.along) + EPSILON)
                frontage.along = edge;
        }
    return frontage;
}

/* The smallest of the boxes that lie along an edge. */
static Scope tight_scope(const Face *face)
{
    Scope best = face_scope(face);
    Face turned = *face;
    int count = ring_end(face, 0);
    for (int i = 0; i < count; i += 1 + count / DIRECTIONS_TRIED) {
        Vec3 edge = vec3_sub(face->points[(i + 1) % count], face->points[i]);
        turned.x = vec3_unit(vec3_step(edge, face->normal, -vec3_dot(edge, face->normal)), face->x);
        Scope scope = face_scope(&turned);
        if (scope.size.x * scope.size.y < best.size.x * best.size.y * (1 - EPSILON))
            best = scope;
    }
    return best;
}

typedef struct Halves {
    Mesh pieces; /* none if there is no room for a cut */
    Fence fence;
    bool all_reached; /* from the outline */
} Halves;

static Halves halve(const Face *face, const Scope *scope, Axis axis, double share, double width,
                    const Fence *fences)
{
    double length = axis == AXIS_X ? scope->size.x : scope->size.y;
    Vec3 across = axis == AXIS_X ? scope->x : scope->y;
    if (length < 2 * width - EPSILON)
        return (Halves){0};
    double ends[] = {clamped(share * length, width, length - width), length};
    Halves halves = {
        .fence = {fences, vec3_step(scope->origin, across, ends[0]), across, fences ? fences->depth + 1 : 0},
        .all_reached = true};
    slice_at(&halves.pieces, face, scope, axis, ends, (const Tag *[]){NULL, NULL}, 2);
    each_face (piece, &halves.pieces)
        halves.all_reached &= frontage_of(piece, &halves.fence).length >= width - EPSILON;
    return halves;
}

static void add_lot(const Subdividing *job, const Face *face, const Fence *fences)
{
    Frontage frontage = frontage_of(face, fences);
    Face *lot = mesh_add(job->out, face);
    lot->tags = frontage.length > 0 ? job->lot : job->inner;
    if (frontage.length > 0 && fabs(face->normal.z) == 1)
        lot->x = vec3_unit((Vec3){frontage.along.x, frontage.along.y, 0}, face->x);
}

static void divide(Subdividing *job, const Face *face, const Fence *fences)
{
    double lots = ceil(face_area(face) / job->rules.area - EPSILON);
    Halves halves = {0};
    if (lots > 1 && (!fences || fences->depth < MAX_DEPTH)) {
        Scope scope = tight_scope(face);
        double share =
            floor(lots / 2) / lots + (next_chance(&job->rules.chance) - 0.5) * job->rules.irregularity / 2;
        bool wide = scope.size.x >= scope.size.y - EPSILON;
        halves = halve(face, &scope, wide ? AXIS_X : AXIS_Y, share, job->rules.width, fences);
        if (halves.pieces.count && !halves.all_reached) {
            Halves other = halve(face, &scope, wide ? AXIS_Y : AXIS_X, share, job->rules.width, fences);
            halves = other.all_reached ? other : halves;
        }
    }
    if (halves.pieces.count < 2)
        add_lot(job, face, fences);
    else
        each_face (piece, &halves.pieces)
            divide(job, piece, &halves.fence);
}

void subdivide(Mesh *out, const Face *face, Subdivision subdivision, const char *rule)
{
    if (face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "it works on polygons only");
    if (subdivision.area <= 0 || subdivision.width < 10 * EPSILON)
        refuse(FAULT_VALUE, "the area and width must be above 0");
    if (subdivision.irregularity < 0 || subdivision.irregularity > 1)
        refuse(FAULT_VALUE, "the irregularity must be from 0 to 1");
    if (face_area(face) / subdivision.area > MAX_PIECES)
        refuse(FAULT_LIMIT, "the pieces would pass the limit of %d", MAX_PIECES);
    Tagger tagger = TAGGER(face->tags, rule, "Lot", "Inner");
    const Tag *lot = tagger_give(&tagger, "Lot");
    int first = out->count;
    divide(&(Subdividing){out, subdivision, lot, tagger_give(&(Tagger){lot, rule}, "Inner")}, face, NULL);
    number_pieces(out, first);
}
