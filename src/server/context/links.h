/*
 * What ties a unit to others: where it searched for each symbol, and a hash of what it published of each. A
 * refresh derives a row again only if one of its searches meets a hash that has changed. Both are kept by
 * cells, so that a river depends on its banks and not on its box.
 */
#pragma once

#include "server/context/context.h"

/* Symbols besides the context's own. ROW_FIELDS stands for the source row that a published shape lets others
 * read. */
enum { ANY_SYMBOL = -2, ROW_FIELDS = -1 };

typedef struct Link {
    int symbol;
    bool published; /* or else searched */
    Bounds box;     /* in plan */
    uint64 hash;
} Link;

typedef SEQ(Link) LinkList;

typedef struct Links Links;

/* They live in the unit's arena. */
Links *links_create(const Unit *unit);

void links_search(Links *links, int symbol, Bounds bounds);

/* Of every shape that is made. It passes over those that no rule asks about. */
void links_publish(Links *links, const Context *context, const Shape *shape);
void links_forget_published(Links *links);

Bounds links_bounds(const Links *links, bool published);

/* Appends them, once the unit is derived. */
void links_pack(Links *links, Bytes *out);
LinkList links_unpack(const char *data, size_t size);
