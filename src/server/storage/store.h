/* A generation's tables while they are being filled. Only the leader writes: in bulk where a table is
 * as pg3d made it and unwatched, and otherwise as TRUNCATE and INSERT do (ordinary.h). */
#pragma once

#include "server/pg/outbox.h"

typedef struct Store Store;

typedef enum Filling {
    FILL_NEW,     /* the tables were made in this transaction */
    FILL_REPLACE, /* rows go to new heaps, and readers see the old ones until store_finish() */
    FILL_APPEND   /* rows join the others and their indexes, as INSERT's would */
} Filling;

Store *store_open(const char *project, const char *generation, Filling filling, int srid);

/* Takes a tuple, which must stay where it is until store_flush(). */
void store_add(Store *store, RecordHeader *record);
void store_flush(Store *store);

/* Closes the tables, and swaps in the new heaps, which rebuilds the indexes that the tables have. */
void store_finish(Store *store);
