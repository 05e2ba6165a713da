/* Where, and for which symbols, a search may now find something else than it did. */
#pragma once

#include "server/context/links.h"

/* Empty when zeroed. */
typedef struct Disturbance {
    LinkList before, after; /* what the rows that are derived again had published, and now have */
    LinkList places;
    BoxTree tree; /* of those, once it is settled */
} Disturbance;

/* Of any symbol. */
void disturbance_add(Disturbance *disturbance, Bounds place);

/* Adds what differs between `before` and `after`. Shapes of unknown symbols lie within `drift` of their
 * links. */
void disturbance_compare(Disturbance *disturbance, double drift);

/*
 * Adds where rows that have no links may pass it on, over so many steps. Each is taken to search within
 * `reach` of its place.
 */
void disturbance_relay(Disturbance *disturbance, Boxes rows, int steps, double reach, double drift);

/* Returns its boxes. Nothing may be added afterwards. */
Boxes disturbance_settle(Disturbance *disturbance);

bool disturbance_meets(const Disturbance *disturbance, LinkList links);
