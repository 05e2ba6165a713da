#include "analysis/sight/looking.h"

#include <stdlib.h>

#include "analysis/sight/hidden.h"
#include "geometry/measure.h"

typedef struct Looking {
    const Others *others;
    const Face *face;
    Sight sight;
    Ring window;
    bool sees_own; /* a building's wing can be in front of its own wall */
    Mesh found;
} Looking;

static bool covers(const Other *other, void *data)
{
    const Looking *looking = data;
    ArenaMark mark = arena_mark(current_arena);
    bool covered = sight_covers(&looking->sight, looking->window, other->face,
                                looking->others->is_kin(looking->face, other));
    arena_release(current_arena, mark);
    return covered && (looking->sees_own || !other->own);
}

static bool sees(const Others *others, const Face *face, Sight sight, bool sees_own)
{
    Rings parts = convex_parts(face);
    each_item (part, parts) {
        Looking looking = {others, face, sight, ring_facing_up(sight_ring(&sight, *part)), sees_own};
        if (others_search(others, sight_bounds(&sight, *part), covers, &looking))
            return true;
    }
    return false;
}

bool sees_in_front(const Mesh *mesh, const Others *others, double reach)
{
    Mesh surfaces = mesh_surfaces(mesh);
    each_face (face, &surfaces)
        if (sees(others, face, sight_along_normal(face, reach), true))
            return true;
    return false;
}

/* A wall, line or point has no plan, so it looks through a small square at the middle of its top or foot. */
static Face peephole(const Face *face, double sign)
{
    Bounds box = face_bounds(face);
    Vec3 centre = face->form == FORM_LINE
                      ? vec3_lerp(face->points[(face->count - 1) / 2], face->points[face->count / 2], 0.5)
                      : face_centre(face);
    Vec3 *square = NEW_ARRAY(Vec3, 4);
    for (int i = 0; i < 4; i++)
        square[i] = (Vec3){centre.x + (i == 1 || i == 2 ? 0.01 : -0.01), centre.y + (i > 1 ? 0.01 : -0.01),
                           sign > 0 ? box.high.z : box.low.z};
    return face_offshoot(face, square, 4);
}

bool sees_vertically(const Mesh *mesh, const Others *others, double sign, double reach)
{
    bool has_plan = false;
    each_face (face, mesh)
        has_plan |= face->form == FORM_POLYGON && fabs(face->normal.z) > 0.01;
    each_face (face, mesh) {
        bool upright = face->form == FORM_POLYGON && fabs(face->normal.z) <= 0.01;
        if (upright && has_plan)
            continue;
        Face through = upright || face->form != FORM_POLYGON ? peephole(face, sign) : *face;
        if (sees(others, &through, sight_vertical(&through, sign, reach), false))
            return true;
    }
    return false;
}

static bool gather_cover(const Other *other, void *data)
{
    Looking *looking = data;
    if (vec3_dot(other->face->normal, looking->sight.direction) > -0.9)
        return false;
    SEQ(Vec3) points = {0};
    SEQ(int) ends = {0};
    for (int i = 0; i < other->face->rings && (i == 0 || ends.count); i++) {
        Ring ring =
            sight_slab(&looking->sight, other->face, i, looking->others->is_kin(looking->face, other));
        for (int j = 0; ring.count >= 3 && j < ring.count; j++)
            seq_push(points, ring.points[j]);
        if (ring.count >= 3)
            seq_push(ends, points.count);
    }
    if (ends.count)
        mesh_add(&looking->found, &(Face){.points = points.items,
                                          .count = points.count,
                                          .rings = ends.count,
                                          .ends = ends.count > 1 ? ends.items : NULL});
    return false;
}

static int by_points(const void *left, const void *right)
{
    const Face *a = left, *b = right;
    return a->count != b->count ? a->count - b->count : memcmp(a->points, b->points, a->count * sizeof(Vec3));
}

void cut_facing(Mesh *out, const Face *face, const Others *others, double reach, const char *rule)
{
    Looking looking = {.others = others, .face = face, .sight = sight_along_normal(face, reach)};
    if (face->form == FORM_POLYGON)
        others_search(others, sight_bounds(&looking.sight, face_ring(face, 0)), gather_cover, &looking);
    if (looking.found.count > 1)
        qsort(looking.found.faces, looking.found.count, sizeof(Face),
              by_points); /* so that the cut is repeatable */
    cut_hidden(out, face, &looking.sight, &looking.found, rule);
}

typedef struct Ahead {
    Vec3 from, to;
    double reach, least;
} Ahead;

static bool measure_ahead(const Other *other, void *data)
{
    Ahead *ahead = data;
    if (!other->own)
        ahead->least =
            lesser(ahead->least, plan_distance_ahead(ahead->from, ahead->to, other->face, ahead->reach));
    return ahead->least == 0;
}

double distance_ahead(const Face *face, const Others *others, double reach)
{
    Ahead ahead = {face->points[0], face->points[face->count - 1], reach + EPSILON, INFINITY};
    if (face->form == FORM_POLYGON && fabs(face->normal.z) < 1) {
        Scope scope = face_scope(face);
        ahead.from = scope.origin;
        ahead.to = vec3_step(scope.origin, scope.x, scope.size.x);
    } else if (face->form != FORM_LINE) {
        return INFINITY;
    }
    Vec3 along = vec3_sub(ahead.to, ahead.from);
    Sight sight = {.direction = vec3_unit((Vec3){along.y, -along.x, 0}, EAST), .reach = ahead.reach};
    others_search(others, bounds_column(sight_bounds(&sight, (Ring){(Vec3[]){ahead.from, ahead.to}, 2})),
                  measure_ahead, &ahead);
    return ahead.least;
}
