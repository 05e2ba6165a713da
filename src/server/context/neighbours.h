/*
 * The published shapes. They lie in a spool, in blocks of one symbol from one chunk of nearby rows. A small
 * tree finds the blocks, and a cache of bounded size holds those in use, each with a tree of its faces.
 */
#pragma once

#include "geometry/area.h"
#include "server/runtime/derive.h"
#include "server/pg/outbox.h"

typedef struct Neighbours Neighbours;

/* One face of a published shape. It has geometry only, and is good until the next search. */
typedef struct Neighbour {
    Face face;
    uint64 shape; /* that shape's path */
    RuleTime made;
    int layer;
    Field row; /* packed */
} Neighbour;

Neighbours *neighbours_create(int symbols);

/* Takes a RECORD_NEIGHBOURS. It can be found after the next neighbours_index(). */
void neighbours_receive(Neighbours *neighbours, const char *record, size_t size);
void neighbours_index(Neighbours *neighbours);

/* When only some rows are read: the area within which all their shapes are known. By default, everywhere. */
void neighbours_trust(Neighbours *neighbours, const Area *area);

/* Takes a box out of that, after the next neighbours_index(): shapes there came of a search that missed. */
void neighbours_doubt(Neighbours *neighbours, Bounds bounds);

/* What one unit's searches come to. A search misses if it looks where not all is known. */
typedef struct Watch {
    Outbox *outbox; /* spoilt by a miss */
    Bounds missed;  /* the first search that did */
    Bounds searched;
} Watch;

/* NULL ends it. */
void neighbours_watch(Neighbours *neighbours, Watch *watch);

void neighbours_save(Neighbours *neighbours, Bytes *out);
void neighbours_restore(Neighbours *neighbours, Reader *in);

/* As neighbours_search(), for the symbol of that number. */
bool neighbours_visit(Neighbours *neighbours, const Call *call, int symbol, Bounds bounds,
                      bool (*visit)(const Neighbour *, void *), void *data);
