#include "modelling/streets/network.h"

#include <stdlib.h>

#define STEP 7.0 /* metres between nodes, at most */

/* Points that round to one centimetre are one node. */
static Vec3 snapped(Vec3 at)
{
    return (Vec3){rint(at.x * 100) / 100, rint(at.y * 100) / 100, 0};
}

static int plan_order(Vec3 a, Vec3 b)
{
    return a.x != b.x ? (a.x > b.x) - (a.x < b.x) : (a.y > b.y) - (a.y < b.y);
}

Node *node_at(Network *network, Vec3 at)
{
    char key[16], *letter = key;
    for (int i = 0; i < 2; i++) /* six bits to a letter, as printing numbers would take most of the time */
        for (int shift = 0; shift < 42; shift += 6)
            *letter++ = (char)('0' + ((uint64_t)llrint((i ? at.y : at.x) * 100) >> shift & 63));
    *letter = 0;
    Node *node = dictionary_get(&network->nodes, key);
    if (node)
        return node;
    if (network->nodes.count == MAX_NETWORK_NODES)
        refuse(FAULT_LIMIT, "the streets around it pass the limit of %d points", MAX_NETWORK_NODES);
    node = NEW(Node);
    node->at = snapped(at), node->rest = NAN;
    for (int i = 0; i <= SMOOTHINGS; i++)
        node->smooth[i] = NAN;
    dictionary_set(&network->nodes, COPY(char, key, sizeof key), node);
    return node;
}

Nodes nodes_between(Network *network, Vec3 from, Vec3 to)
{
    from = snapped(from), to = snapped(to);
    bool forward = plan_order(from, to) < 0; /* both ways must give the same points */
    int steps = (int)ceil(vec3_distance(from, to) / STEP);
    Nodes nodes = {0};
    seq_push(nodes, node_at(network, from));
    for (int i = 1; i <= steps; i++)
        seq_push(nodes, node_at(network, forward ? vec3_lerp(from, to, (double)i / steps)
                                                 : vec3_lerp(to, from, (double)(steps - i) / steps)));
    return nodes;
}

typedef struct Finding {
    Stretches *stretches;
    Bounds box;
    Rank rank;
} Finding;

static bool note_stretches(const Other *other, void *data)
{
    Finding *finding = data;
    const Face *line = other->face;
    for (int i = 1; line->form == FORM_LINE && i < line->count; i++) {
        Vec3 from = line->points[i - 1], to = line->points[i];
        if (bounds_meet(bounds_with((Bounds){from, from}, to), finding->box))
            seq_push(*finding->stretches, (Stretch){snapped(from), snapped(to), finding->rank,
                                                    (int)rint(from.z), i == 1, i == line->count - 1});
    }
    return false;
}

void stretches_within(Stretches *stretches, const Network *network, Rank rank, Bounds box)
{
    others_search(&network->lines[rank], box, note_stretches, &(Finding){stretches, box, rank});
}

/* Lines that run over the same points, as a tram's on a road, are one link. */
static void link_to(Node *from, Node *to, const Stretch *stretch)
{
    each_item (link, from->links)
        if (link->to == to) {
            link->rank = stretch->rank < link->rank ? stretch->rank : link->rank;
            link->level = stretch->level > link->level ? stretch->level : link->level;
            return;
        }
    Link link = {to, vec3_distance(from->at, to->at), stretch->rank, stretch->level};
    seq_push(from->links, link);
    for (Link *at = &from->links.items[from->links.count - 1];
         at > from->links.items && plan_order(at[-1].to->at, to->at) > 0; at--)
        at[0] = at[-1], at[-1] = link;
}

Node *node_explored(Network *network, Node *node)
{
    if (node->explored)
        return node;
    poll_host();
    node->explored = true;
    Stretches stretches = {0};
    for (Rank rank = 0; rank < RANKS; rank++)
        stretches_within(&stretches, network, rank,
                         bounds_column(bounds_grown((Bounds){node->at, node->at}, 0.01)));
    each_item (stretch, stretches) {
        if (plan_order(stretch->from, node->at) && plan_order(stretch->to, node->at))
            continue;
        Nodes chain = nodes_between(network, stretch->from, stretch->to);
        for (int i = 1; i < chain.count; i++) {
            link_to(chain.items[i - 1], chain.items[i], stretch);
            link_to(chain.items[i], chain.items[i - 1], stretch);
            chain.items[i]->explored |= i < chain.count - 1;
        }
    }
    return node;
}
