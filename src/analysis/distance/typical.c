#include "analysis/distance/typical.h"

#include "geometry/measure.h"

enum { CONSULTED = 3, MOST_TIMES_LARGER = 6 };

#define NEXT_DOOR 10.0 /* metres, added to each distance so that size counts among close neighbours too */

typedef struct Poll {
    Vec3 middle;
    double area, reach;
    Likeness best[CONSULTED + 1];
    int count;
} Poll;

static Vec3 middle_of(Bounds bounds)
{
    return vec3_lerp(bounds.low, bounds.high, 0.5);
}

static bool is_liker(const Likeness *a, const Likeness *b)
{
    if (a->distance != b->distance)
        return a->distance < b->distance;
    return a->shape != b->shape ? a->shape < b->shape : a->bounds.high.z < b->bounds.high.z;
}

static bool consult(const Other *other, void *data)
{
    Poll *poll = data;
    if (other->own || other->face->form != FORM_POLYGON)
        return false;
    Bounds bounds = face_bounds(other->face);
    Vec3 away = vec3_sub(middle_of(bounds), poll->middle);
    double area = face_area(other->face), times = greater(area / poll->area, poll->area / area);
    double distance = sqrt(away.x * away.x + away.y * away.y);
    Likeness found = {other->shape, bounds, rounded((distance + NEXT_DOOR) * times)};
    if (!(times <= MOST_TIMES_LARGER && distance <= poll->reach))
        return false;
    int place = poll->count;
    for (; place > 0 && is_liker(&found, &poll->best[place - 1]); place--)
        poll->best[place] = poll->best[place - 1];
    poll->best[place] = found;
    poll->count += poll->count < CONSULTED;
    return false;
}

/* It looks nearby first, so that among many examples an answer depends only on the nearest. */
Likeness typical_among(const Mesh *plan, const Others *others, double reach)
{
    Poll poll = {middle_of(mesh_bounds(plan)), mesh_area(plan)};
    for (int part = 4; part > 0 && poll.area > 0; part /= 2) {
        poll.count = 0, poll.reach = reach / part;
        Bounds around = bounds_grown((Bounds){poll.middle, poll.middle}, poll.reach);
        others_search(others, bounds_column(around), consult, &poll);
        if (poll.count == CONSULTED && poll.best[CONSULTED - 1].distance <= poll.reach + NEXT_DOOR)
            break;
    }
    if (poll.count == 0 || (poll.count == 1 && poll.best[0].distance > reach / 4))
        return (Likeness){.bounds = NO_BOUNDS};
    double heights[CONSULTED];
    for (int i = 0; i < CONSULTED; i++)
        heights[i] = i < poll.count ? poll.best[i].bounds.high.z : -INFINITY;
    double middle = clamped(heights[0], lesser(heights[1], heights[2]), greater(heights[1], heights[2]));
    int first = 0;
    while (first < poll.count && heights[first] != middle)
        first++;
    return poll.best[first < poll.count ? first : 0];
}
