/*
 * The published shapes. They lie in a spool, in blocks of one symbol from one chunk of nearby rows. A small
 * tree finds the blocks, and a cache of bounded size holds those in use, each with a tree of its faces.
 */
#pragma once

#include "geometry/area.h"
#include "server/runtime/derive.h"
#include "server/pg/outbox.h"

typedef struct Neighbours Neighbours;

/* A set of asked-about symbols. Past the 64th, several share a bit. */
typedef uint64 Symbols;

enum { SYMBOL_BITS = 64 };

#define ALL_SYMBOLS PG_UINT64_MAX
#define each_bit(bit, symbols)                                                                               \
    for (int bit = 0; bit < SYMBOL_BITS && (symbols) >> bit; bit++)                                          \
        if ((symbols) >> bit & 1)

static inline Symbols symbols_of(int symbol)
{
    return UINT64CONST(1) << symbol % SYMBOL_BITS;
}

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

/* When only some rows are read: for each bit, the area within which all its shapes are known. */
void neighbours_trust(Neighbours *neighbours, const Area areas[SYMBOL_BITS]);

/* Takes a box out of those, after the next neighbours_index(): such shapes there came of a search that
 * missed. */
void neighbours_doubt(Neighbours *neighbours, Symbols symbols, Bounds bounds);

/* What one unit's searches come to. A search misses if it looks where not all is known. */
typedef struct Watch {
    Outbox *outbox; /* spoilt by a miss */
    Bounds missed;  /* the first search that did */
    int missed_symbol;
    Symbols asked;
    Bounds searched[SYMBOL_BITS]; /* of those that it asked about */
} Watch;

/* NULL ends it. */
void neighbours_watch(Neighbours *neighbours, Watch *watch);

void neighbours_save(Neighbours *neighbours, Bytes *out);
void neighbours_restore(Neighbours *neighbours, Reader *in);

/* As neighbours_search(), for the symbol of that number. */
bool neighbours_visit(Neighbours *neighbours, const Call *call, int symbol, Bounds bounds,
                      bool (*visit)(const Neighbour *, void *), void *data);
