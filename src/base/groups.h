/* Sorts numbered items into groups, by union and find. */
#pragma once

#include "base/arena.h"

/* In a forest where each item names another of its group, or itself if it is the group's first. */
static inline int group_of(int *leaders, int item)
{
    while (leaders[item] != item)
        item = leaders[item] = leaders[leaders[item]];
    return item;
}

static inline void group_join(int *leaders, int a, int b)
{
    a = group_of(leaders, a), b = group_of(leaders, b);
    leaders[a < b ? b : a] = a < b ? a : b;
}

static inline int *groups_apart(int count)
{
    int *leaders = NEW_ARRAY(int, count);
    for (int i = 0; i < count; i++)
        leaders[i] = i;
    return leaders;
}
