#include "modelling/streets/span.h"

#include "base/dictionary.h"

#define STRETCH 12.0 /* metres between the deck's points, at most */
#define RAMP 0.08    /* how steeply it climbs to its clearance */

typedef struct Joint {
    Vec3 at;
    SEQ(struct Joint *) next;
    bool explored, queued;
    double distance; /* along the lines, from where the last search began */
} Joint;

typedef SEQ(Joint *) Joints;

typedef struct Network {
    const Spanning *spanning;
    Dictionary by_place;
    Joints joints;
} Network;

static double plan_distance(Vec3 a, Vec3 b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

static Joint *joint_at(Network *network, Vec3 at)
{
    const char *key = text_printf("%ld %ld", lround(at.x * 100), lround(at.y * 100));
    Joint *joint = dictionary_get(&network->by_place, key);
    if (joint)
        return joint;
    if (network->joints.count == MAX_SPAN_POINTS)
        refuse(FAULT_LIMIT, "the bridge passes the limit of %d points", MAX_SPAN_POINTS);
    joint = COPY(Joint, (&(Joint){.at = at, .distance = INFINITY}), 1);
    dictionary_set(&network->by_place, key, joint);
    seq_push(network->joints, joint);
    return joint;
}

static void link_to(Joint *from, Joint *to)
{
    each_item (known, from->next)
        if (*known == to)
            return;
    if (from != to)
        seq_push(from->next, to);
}

static void add_line(Network *network, const Face *line)
{
    Joint *last = joint_at(network, line->points[0]);
    for (int i = 1; i < line->count; i++) {
        Joint *joint = joint_at(network, line->points[i]);
        link_to(last, joint);
        link_to(joint, last);
        last = joint;
    }
}

/* Sets every joint's distance from `start`, fetching lines as it comes to them. */
static void measure_from(Network *network, Joint *start)
{
    each_item (joint, network->joints)
        (*joint)->distance = INFINITY;
    Joints queue = {0};
    seq_push(queue, start);
    start->distance = 0;
    for (int done = 0; done < queue.count; done++) {
        poll_host();
        Joint *joint = queue.items[done];
        Mesh lines = joint->explored ? (Mesh){0} : network->spanning->lines_at(network->spanning, joint->at);
        joint->explored = true, joint->queued = false;
        each_face (line, &lines)
            if (line->form == FORM_LINE)
                add_line(network, line);
        each_item (each, joint->next) {
            Joint *next = *each;
            double distance = joint->distance + plan_distance(joint->at, next->at);
            if (distance >= lesser(next->distance, network->spanning->reach))
                continue;
            next->distance = distance;
            if (!next->queued)
                seq_push(queue, next);
            next->queued = true;
        }
    }
}

/* A free end, and how far it is from the two ends of one of the line's edges. */
typedef struct Abutment {
    double height, from_first, from_second;
} Abutment;

typedef SEQ(Abutment) Abutments;

/* Inverse distances make a straight slope between two ends; each fades to nothing at the reach. */
static double deck_height(const Spanning *spanning, const Abutments *ends, Vec3 at, double gone, double left)
{
    double sum = 0, weights = 0, nearest = spanning->reach, ground = spanning->ground_at(spanning, at);
    each_item (end, *ends) {
        double distance = lesser(end->from_first + gone, end->from_second + left);
        double weight = greater(1 / greater(distance, EPSILON) - 1 / spanning->reach, 0);
        sum += weight * end->height, weights += weight, nearest = lesser(nearest, distance);
    }
    double clear = ground + lesser(spanning->clearance, RAMP * nearest);
    return weights > 0 ? greater(sum / weights, clear) : clear;
}

Face span_line(const Face *line, const Spanning *spanning)
{
    Network network = {.spanning = spanning};
    add_line(&network, line);
    measure_from(&network, joint_at(&network, line->points[0]));
    SEQ(Vec3) points = {0};
    SEQ(double) before = {0};
    Abutments ends = {0};
    for (int i = 1; i < line->count; i++) {
        before.count = ends.count = 0;
        each_item (joint, network.joints)
            seq_push(before, (*joint)->distance);
        Vec3 from = line->points[i - 1], to = line->points[i];
        measure_from(&network, joint_at(&network, to));
        for (int j = 0; j < network.joints.count; j++) {
            const Joint *joint = network.joints.items[j];
            if (joint->explored && joint->next.count == 1)
                seq_push(ends, (Abutment){spanning->ground_at(spanning, joint->at),
                                          j < before.count ? before.items[j] : INFINITY, joint->distance});
        }
        double length = plan_distance(from, to);
        if (points.count + length / STRETCH > MAX_SPAN_POINTS)
            refuse(FAULT_LIMIT, "the bridge passes the limit of %d points", MAX_SPAN_POINTS);
        int steps = (int)greater(ceil(length / STRETCH), line->count == 2 ? 2 : 1);
        for (int step = i > 1; step <= steps; step++) {
            double share = (double)step / steps;
            Vec3 at = vec3_lerp(from, to, share);
            at.z = deck_height(spanning, &ends, at, length * share, length * (1 - share));
            seq_push(points, at);
        }
    }
    Face deck = *line;
    deck.points = points.items, deck.count = points.count, deck.corners = NULL;
    return deck;
}
