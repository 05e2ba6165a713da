#include "analysis/distance/distance.h"

#include <stdlib.h>

#include "analysis/sight/sight.h"

typedef struct Measuring {
    Face face;
    bool in_plan, enough; /* any within the limit will do */
    double least;
    SEQ(uint64_t) * shapes; /* if set, takes all within the limit */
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

static bool measure(const Other *other, void *data)
{
    Measuring *measuring = data;
    if (other->own)
        return false;
    ArenaMark mark = arena_mark(current_arena);
    Face face = measuring->in_plan ? flattened(other->face) : *other->face;
    double distance = face_distance(&measuring->face, &face, measuring->least);
    arena_release(current_arena, mark);
    if (distance < measuring->least && measuring->shapes)
        seq_push(*measuring->shapes, other->shape);
    else if (distance < measuring->least)
        return measuring->least = distance, measuring->enough || distance == 0;
    return false;
}

static double measure_within(const Mesh *mesh, const Others *others, Measuring measuring)
{
    each_face (face, mesh) {
        Mesh one = mesh_of(face), parts = face->form == FORM_INSTANCE ? mesh_surfaces(&one) : one;
        each_face (part, &parts) {
            measuring.face = measuring.in_plan ? flattened(part) : *part;
            Bounds bounds = bounds_grown(face_bounds(part), measuring.least);
            if (others_search(others, measuring.in_plan ? bounds_column(bounds) : bounds, measure,
                              &measuring))
                return measuring.least;
        }
    }
    return measuring.least;
}

bool any_within(const Mesh *mesh, const Others *others, double reach)
{
    double limit = reach + EPSILON / 2;
    return measure_within(mesh, others, (Measuring){.enough = true, .least = limit}) < limit;
}

static int by_number(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

int count_within(const Mesh *mesh, const Others *others, double reach)
{
    Measuring measuring = {.least = reach + EPSILON / 2};
    measuring.shapes = allocate_zeroed(1, sizeof *measuring.shapes);
    measure_within(mesh, others, measuring);
    uint64_t *shapes = measuring.shapes->items;
    int found = measuring.shapes->count, count = 0;
    if (found > 1)
        qsort(shapes, found, sizeof *shapes, by_number);
    for (int i = 0; i < found; i++)
        count += i == 0 || shapes[i] != shapes[i - 1];
    return count;
}

/* The search widens, so that its cost follows the answer and not the limit. */
double distance_to_nearest(const Mesh *mesh, const Others *others, double reach, bool in_plan)
{
    double limit = lesser(5, reach);
    for (;;) {
        double least = measure_within(mesh, others, (Measuring){.in_plan = in_plan, .least = limit});
        if (least < limit || limit == reach)
            return least;
        limit = lesser(limit * 3, reach);
    }
}

static bool is_foreign(const Other *other, void *data)
{
    (void)data;
    return !other->own;
}

bool is_surrounded(const Face *face, const Others *others, double reach)
{
    Bounds own = bounds_column(face_bounds(face)), strips[] = {own, own, own, own};
    strips[0].low.x -= reach, strips[1].high.x += reach;
    strips[2].low.y -= reach, strips[3].high.y += reach;
    for (int i = 0; i < COUNT_OF(strips); i++)
        if (!others_search(others, strips[i], is_foreign, NULL))
            return false;
    return true;
}
