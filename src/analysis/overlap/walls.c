#include "analysis/overlap/walls.h"

#include "analysis/sight/hidden.h"
#include "geometry/box_tree.h"

void cut_flush(Mesh *out, const Face *face, const Mesh *others, const char *rule)
{
    Sight sight = sight_along_normal(face, 0);
    Mesh covers = {0};
    each_face (other, others) {
        Vec3 *points = NEW_ARRAY(Vec3, other->count);
        double gap = 0, reverse_gap = 0;
        for (int i = 0; i < other->count; i++) {
            points[i] = scope_to_local(&sight.frame, other->points[i]);
            gap = greater(gap, fabs(vec3_dot(vec3_sub(other->points[i], face->points[0]), face->normal)));
        }
        /* A short wall may lie flush in a long one whose far end strays from its plane. */
        for (int i = 0; i < face->count; i++)
            reverse_gap = greater(reverse_gap,
                                  fabs(vec3_dot(vec3_sub(face->points[i], other->points[0]), other->normal)));
        if (lesser(gap, reverse_gap) < FLUSH)
            mesh_add(&covers, other)->points = points;
    }
    cut_hidden(out, face, &sight, &covers, rule);
}

typedef struct Side {
    Vec2 from, way;
    double length, shared;
} Side;

typedef struct Adjoining {
    Side *sides;
    Vec2 from, to; /* another outline's edge */
    double gap;
} Adjoining;

static bool add_shared_length(int number, void *data)
{
    const Adjoining *other = data;
    Side *side = &other->sides[number];
    Vec2 from = vec2_sub(other->from, side->from), to = vec2_sub(other->to, side->from);
    double first = vec2_dot(side->way, to), last = vec2_dot(side->way, from);
    double start = greater(first, 0), end = lesser(last, side->length);
    if (end <= start)
        return false;
    Vec2 middle = vec2_add(to, vec2_scale(vec2_sub(from, to), ((start + end) / 2 - first) / (last - first)));
    if (fabs(vec2_cross(side->way, middle)) < other->gap &&
        last - first > 0.95 * vec2_length(vec2_sub(to, from)))
        side->shared += end - start;
    return false;
}

static Bounds plan_bounds(Vec3 a, Vec3 b)
{
    a.z = b.z = 0;
    return bounds_with((Bounds){a, a}, b);
}

double shared_wall_direction(const Mesh *mesh, const Mesh *others, double gap)
{
    SEQ(Side) sides = {0};
    SEQ(Bounds) boxes = {0};
    each_face (face, mesh)
        each_edge (i, k, face) {
            Vec3 from = face->points[i], to = face->points[k];
            Vec2 way = {to.x - from.x, to.y - from.y};
            double length = greater(vec2_length(way), EPSILON);
            seq_push(sides, (Side){{from.x, from.y}, vec2_scale(way, 1 / length), length, 0});
            seq_push(boxes, bounds_grown(plan_bounds(from, to), gap));
        }
    BoxTree tree = box_tree_build(boxes.items, boxes.count, true);
    each_face (other, others)
        each_edge (i, k, other) {
            Vec3 from = other->points[i], to = other->points[k];
            box_tree_search(&tree, plan_bounds(from, to), add_shared_length,
                            &(Adjoining){sides.items, {from.x, from.y}, {to.x, to.y}, gap});
        }
    const Side *best = NULL;
    each_item (side, sides)
        if (side->shared > (best ? best->shared + EPSILON : 1))
            best = side;
    return best ? fmod(to_degrees(atan2(best->way.y, -best->way.x)) + 360, 360) : NAN;
}
