/* Blocks of bytes that are written once and read by any process of a run: in memory, until they are many. */
#pragma once

#include "server/pg/module.h"

#include "storage/fd.h"

typedef struct Spool {
    Arena *arena;
    Bytes held;
    File file; /* once spilled */
    int64 size;
} Spool;

typedef struct Extent {
    int64 offset, size;
} Extent;

/* These last as long as the current arena. */
Spool *spool_create(void);
Spool *spool_attach(const char *path);

/* Spills, and returns the path that a worker attaches to. */
const char *spool_share(Spool *spool);

/* Blocks written one after another are contiguous. */
Extent spool_write(Spool *spool, const void *data, size_t size);

/* A copy in the current arena. */
char *spool_read(const Spool *spool, Extent extent);
