/* What lies in front of, above or below a shape, and how far off. */
#include "server/bindings/binding.h"

#include "analysis/sight/hidden.h"
#include "geometry/measure.h"
#include "server/context/nearby.h"

static double reach_of(const Val *distance)
{
    if (distance->number < 0)
        refuse(FAULT_VALUE, "the distance is negative");
    return lesser(distance->number, MAX_COORDINATE);
}

static bool is_kin(const Face *face, const Neighbour *neighbour)
{
    const Row *row = row_of(face);
    return row && row->packed.size == neighbour->row.size &&
           memcmp(row->packed.data, neighbour->row.data, row->packed.size) == 0;
}

typedef struct Looking {
    const Call *call;
    const Face *face;
    Sight sight;
    Ring window;
    bool sees_own; /* a building's wing can be in front of its own wall */
    Mesh found;
} Looking;

static bool covers(const Neighbour *neighbour, void *data)
{
    const Looking *looking = data;
    ArenaMark mark = arena_mark(current_arena);
    bool covered =
        sight_covers(&looking->sight, looking->window, &neighbour->face, is_kin(looking->face, neighbour));
    arena_release(current_arena, mark);
    return covered && (looking->sees_own || !neighbour_is_own(looking->call, neighbour));
}

static bool sees(Call *call, const Face *face, Sight sight, const char *symbol, bool sees_own)
{
    Rings parts = convex_parts(face);
    each_item (part, parts) {
        Looking looking = {call, face, sight, ring_facing_up(sight_ring(&sight, *part)), sees_own};
        if (neighbours_search(call, symbol, sight_bounds(&sight, *part), covers, &looking))
            return true;
    }
    return false;
}

BIND_FUNCTION(has_in_front)
{
    Mesh subject = val_mesh(a), mesh = mesh_surfaces(&subject);
    each_face (face, &mesh)
        if (sees(call, face, sight_along_normal(face, reach_of(&a[2])), a[1].text, true))
            return val_boolean(true);
    return val_boolean(false);
}

BIND_FUNCTION(shape_has_in_front)
{
    return bind_has_in_front(call, a);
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

static Val sees_vertically(Call *call, const Val *a, double sign)
{
    Mesh mesh = val_mesh(a);
    bool has_plan = false;
    each_face (face, &mesh)
        has_plan |= face->form == FORM_POLYGON && fabs(face->normal.z) > 0.01;
    each_face (face, &mesh) {
        bool upright = face->form == FORM_POLYGON && fabs(face->normal.z) <= 0.01;
        if (upright && has_plan)
            continue;
        Face through = upright || face->form != FORM_POLYGON ? peephole(face, sign) : *face;
        if (sees(call, &through, sight_vertical(&through, sign, reach_of(&a[2])), a[1].text, false))
            return val_boolean(true);
    }
    return val_boolean(false);
}

BIND_FUNCTION(has_above)
{
    return sees_vertically(call, a, 1);
}

BIND_FUNCTION(shape_has_above)
{
    return sees_vertically(call, a, 1);
}

BIND_FUNCTION(has_below)
{
    return sees_vertically(call, a, -1);
}

BIND_FUNCTION(shape_has_below)
{
    return sees_vertically(call, a, -1);
}

static bool gather_cover(const Neighbour *neighbour, void *data)
{
    Looking *looking = data;
    const Face *other = &neighbour->face;
    if (vec3_dot(other->normal, looking->sight.direction) > -0.9)
        return false;
    SEQ(Vec3) points = {0};
    SEQ(int) ends = {0};
    for (int i = 0; i < other->rings && (i == 0 || ends.count); i++) {
        Ring ring = sight_slab(&looking->sight, other, i, is_kin(looking->face, neighbour));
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

BIND_POLYGON_OP(cut_hidden)
{
    Looking looking = {.face = face, .sight = sight_along_normal(face, reach_of(&a[1]))};
    if (face->form == FORM_POLYGON)
        neighbours_search(call, a[0].text, sight_bounds(&looking.sight, face_ring(face, 0)), gather_cover,
                          &looking);
    if (looking.found.count > 1)
        qsort(looking.found.faces, looking.found.count, sizeof(Face),
              by_points); /* so that the cut is repeatable */
    cut_hidden(out, face, &looking.sight, &looking.found, call->rule);
}

typedef struct Measuring {
    const Call *call;
    Face face;
    bool in_plan, enough; /* any within the limit will do */
    double least;
    SEQ(uint64) * shapes; /* if set, takes all within the limit */
} Measuring;

static Face flattened(const Face *face)
{
    Face flat = *face;
    Vec3 *points = COPY(Vec3, face->points, face->count);
    for (int i = 0; i < face->count; i++)
        points[i].z = 0;
    flat.points = points;
    face_orient(&flat, UP);
    return flat;
}

static bool measure(const Neighbour *neighbour, void *data)
{
    Measuring *measuring = data;
    if (neighbour_is_own(measuring->call, neighbour))
        return false;
    ArenaMark mark = arena_mark(current_arena);
    Face other = measuring->in_plan ? flattened(&neighbour->face) : neighbour->face;
    double distance = face_distance(&measuring->face, &other, measuring->least);
    arena_release(current_arena, mark);
    if (distance < measuring->least && measuring->shapes)
        seq_push(*measuring->shapes, neighbour->shape);
    else if (distance < measuring->least)
        return measuring->least = distance, measuring->enough || distance == 0;
    return false;
}

static double measure_within(Call *call, const Val *a, Measuring measuring)
{
    Mesh mesh = val_mesh(a);
    each_face (face, &mesh) {
        Mesh one = mesh_of(face), parts = face->form == FORM_INSTANCE ? mesh_surfaces(&one) : one;
        each_face (part, &parts) {
            measuring.face = measuring.in_plan ? flattened(part) : *part;
            Bounds bounds = bounds_grown(face_bounds(part), measuring.least);
            if (neighbours_search(call, a[1].text, measuring.in_plan ? bounds_column(bounds) : bounds,
                                  measure, &measuring))
                return measuring.least;
        }
    }
    return measuring.least;
}

BIND_FUNCTION(has_near)
{
    double limit = reach_of(&a[2]) + EPSILON / 2;
    return val_boolean(measure_within(call, a, (Measuring){.call = call, .enough = true, .least = limit}) <
                       limit);
}

BIND_FUNCTION(polygon_has_near)
{
    return bind_has_near(call, a);
}

static int by_number(const void *a, const void *b)
{
    return (*(const uint64 *)a > *(const uint64 *)b) - (*(const uint64 *)a < *(const uint64 *)b);
}

BIND_FUNCTION(count_near)
{
    Measuring measuring = {.call = call, .least = reach_of(&a[2]) + EPSILON / 2};
    measuring.shapes = allocate_zeroed(1, sizeof *measuring.shapes);
    measure_within(call, a, measuring);
    uint64 *shapes = measuring.shapes->items;
    int found = measuring.shapes->count, count = 0;
    if (found > 1)
        qsort(shapes, found, sizeof *shapes, by_number);
    for (int i = 0; i < found; i++)
        count += i == 0 || shapes[i] != shapes[i - 1];
    return val_integer(count);
}

BIND_FUNCTION(polygon_count_near)
{
    return bind_count_near(call, a);
}

/* The search widens, so that its cost follows the answer and not the limit. */
static Val nearest(Call *call, const Val *a, bool in_plan)
{
    double reach = reach_of(&a[2]), limit = lesser(5, reach);
    for (;;) {
        double least = measure_within(call, a, (Measuring){.call = call, .in_plan = in_plan, .least = limit});
        if (least < limit || limit == reach)
            return val_measure(least);
        limit = lesser(limit * 3, reach);
    }
}

BIND_FUNCTION(distance_to)
{
    return nearest(call, a, false);
}

BIND_FUNCTION(polygon_distance_to)
{
    return nearest(call, a, false);
}

BIND_FUNCTION(plan_distance_to)
{
    return nearest(call, a, true);
}

BIND_FUNCTION(polygon_plan_distance_to)
{
    return nearest(call, a, true);
}

typedef struct Ahead {
    const Call *call;
    Vec3 from, to;
    double reach, least;
} Ahead;

static bool measure_ahead(const Neighbour *neighbour, void *data)
{
    Ahead *ahead = data;
    if (!neighbour_is_own(ahead->call, neighbour))
        ahead->least =
            lesser(ahead->least, plan_distance_ahead(ahead->from, ahead->to, &neighbour->face, ahead->reach));
    return ahead->least == 0;
}

static double distance_ahead(Call *call, const Val *a)
{
    const Face *face = a[0].face;
    Ahead ahead = {call, face->points[0], face->points[face->count - 1], reach_of(&a[2]) + EPSILON, INFINITY};
    if (face->form == FORM_POLYGON && fabs(face->normal.z) < 1) {
        Scope scope = face_scope(face);
        ahead.from = scope.origin;
        ahead.to = vec3_step(scope.origin, scope.x, scope.size.x);
    } else if (face->form != FORM_LINE) {
        return INFINITY;
    }
    Vec3 along = vec3_sub(ahead.to, ahead.from);
    Sight sight = {.direction = vec3_unit((Vec3){along.y, -along.x, 0}, EAST), .reach = ahead.reach};
    neighbours_search(call, a[1].text,
                      bounds_column(sight_bounds(&sight, (Ring){(Vec3[]){ahead.from, ahead.to}, 2})),
                      measure_ahead, &ahead);
    return ahead.least;
}

BIND_FUNCTION(faces)
{
    return val_boolean(isfinite(distance_ahead(call, a)));
}

BIND_FUNCTION(distance_ahead)
{
    return val_measure(lesser(distance_ahead(call, a), a[2].number));
}
