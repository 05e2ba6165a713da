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

enum { KEY_LETTERS = 14 };

/* Six bits to a letter, as printing numbers would take most of the time. */
static char *put_key(char *letter, Vec3 at)
{
    for (int i = 0; i < 2; i++)
        for (int shift = 0; shift < 42; shift += 6)
            *letter++ = (char)('0' + ((uint64_t)llrint((i ? at.y : at.x) * 100) >> shift & 63));
    *letter = 0;
    return letter;
}

static Node *new_node(Network *network, Vec3 at)
{
    if (++network->count > MAX_NETWORK_NODES)
        refuse(FAULT_LIMIT, "the streets around it pass the limit of %d points", MAX_NETWORK_NODES);
    Node *node = NEW(Node);
    node->at = at, node->rest = NAN;
    for (int i = 0; i <= SMOOTHINGS; i++)
        node->smooth[i] = NAN;
    return node;
}

Node *node_at(Network *network, Vec3 at)
{
    char key[KEY_LETTERS + 1];
    put_key(key, at);
    Node *node = dictionary_get(&network->nodes, key);
    if (!node)
        dictionary_set(&network->nodes, COPY(char, key, sizeof key), node = new_node(network, snapped(at)));
    return node;
}

/* Of two snapped points in order. The nodes between them are that edge's own, so lines that cross stay apart.
 */
static Nodes chain_between(Network *network, Vec3 from, Vec3 to)
{
    char key[2 * KEY_LETTERS + 1];
    put_key(put_key(key, from), to);
    Nodes *chain = dictionary_get(&network->chains, key);
    if (chain)
        return *chain;
    dictionary_set(&network->chains, COPY(char, key, sizeof key), chain = NEW(Nodes));
    int steps = (int)lesser(ceil(vec3_distance(from, to) / STEP), MAX_NETWORK_NODES);
    seq_push(*chain, node_at(network, from));
    for (int i = 1; i <= steps; i++)
        seq_push(*chain, i == steps ? node_at(network, to)
                                    : new_node(network, vec3_lerp(from, to, (double)i / steps)));
    return *chain;
}

Nodes nodes_between(Network *network, Vec3 from, Vec3 to)
{
    from = snapped(from), to = snapped(to);
    if (plan_order(from, to) <= 0)
        return chain_between(network, from, to);
    Nodes back = chain_between(network, to, from), nodes = {0};
    for (int i = back.count - 1; i >= 0; i--)
        seq_push(nodes, back.items[i]);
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

static int level_among_links(const Node *node)
{
    int level = 0, onward = 0;
    each_item (link, node->links) {
        onward += link->level > 0;
        if (link->rank != node->rank)
            continue;
        if (link->level == 0 || link->level * level < 0)
            return 0;
        level = level == 0 || link->level < level ? link->level : level;
    }
    return level > 0 && onward < 2 ? 0 : level;
}

static void mark_explored(Node *node)
{
    node->explored = true, node->rank = RANKS;
    each_item (link, node->links)
        node->rank = link->rank < node->rank ? link->rank : node->rank;
    node->level = level_among_links(node);
}

Node *node_explored(Network *network, Node *node)
{
    if (node->explored)
        return node;
    poll_host();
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
        }
        for (int i = 1; i < chain.count - 1; i++)
            mark_explored(chain.items[i]);
    }
    mark_explored(node);
    return node;
}
