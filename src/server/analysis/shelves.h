/* Records filed by where they lie. What does not fit in memory goes to a spool, where workers can read it. */
#pragma once

#include "server/pg/spool.h"

#include "analysis/rays/tracer.h"
#include "base/dictionary.h"

typedef enum ShelfKind { SHELF_CITY, SHELF_GROUND, SHELF_MODEL, SHELF_TARGETS } ShelfKind;

/* A square of a grid that starts at (0, 0). Those of level 0 are 256 m wide, and each level doubles that. */
typedef struct Square {
    int64 level, column, row;
} Square;

Square square_at(int level, Vec3 point);
Bounds square_bounds(Square square);

typedef struct Shelf {
    ShelfKind kind;
    Square square; /* of a model, its number is the column */
    Bounds box;    /* of what it holds, which may reach past the square */
    int64 weight;
    Bytes pending;
    SEQ(Extent) spooled;
    Tracer tracer;
    uint64 last_use;
} Shelf;

typedef struct Shelves {
    Arena *home, *pending;
    Spool *spool; /* NULL keeps all in memory */
    SEQ(Shelf *) all;
    Dictionary by_square;
    Shelf *last;
    int sealed; /* how many were there at the last seal */
} Shelves;

Shelves *shelves_create(Spool *spool);

/* NULL if there is none, unless it is to `make` it. */
Shelf *shelves_find(Shelves *shelves, ShelfKind kind, Square square, bool make);

/* Room for a record that lies in `box`, good until the next. */
void *shelves_put(Shelves *shelves, Shelf *shelf, size_t size, Bounds box);

/* What is filed from now on goes on new shelves. */
void shelves_seal(Shelves *shelves, ShelfKind kind);

/* All its records, in the current arena. */
Bytes shelves_read(const Shelves *shelves, const Shelf *shelf);

/* Moves all records to the spool. */
void shelves_flush(Shelves *shelves);

/* For workers. */
void shelves_save(Shelves *shelves, Bytes *out);
Shelves *shelves_restore(Reader *in);
