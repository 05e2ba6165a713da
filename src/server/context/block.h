/* A block of published faces, as publisher.c writes it and neighbours.c reads it. */
#pragma once

#include "server/runtime/call.h"
#include "server/pg/spool.h"

/* Begins a block's record, and lists the block. */
typedef struct Listing {
    int symbol, faces;
    RuleTime earliest;
    Bounds bounds;
    Extent extent;
} Listing;

/* A face in a block. Its points follow, then its ring ends and, unless it is the face before's, its row. */
typedef struct Stored {
    uint64 shape;
    RuleTime made;
    Vec3 normal, x;
    int count, rings, form, layer;
    int64 row_size; /* -1: as before */
} Stored;
