/* What a deriving process hands to the leader: a run of records, each aligned. */
#pragma once

#include "server/pg/module.h"

typedef enum RecordType {
    TABLE_SHAPES, /* these six are finished heap tuples */
    TABLE_POLYGONS,
    TABLE_VERTICES,
    TABLE_FEATURES,
    TABLE_PROBLEMS,
    TABLE_OBJECTS,
    TABLE_COUNT,
    RECORD_NEIGHBOURS = TABLE_COUNT, /* a block of shapes that rules ask about */
    RECORD_CHUNK,                    /* a ChunkReport */
    RECORD_MISS,                     /* a Miss */
    RECORD_RUNAWAY,                  /* the message of a row that ran away */
    RECORD_WARNING,
    RECORD_OUTCOME, /* a parcel's, as JSON */
    RECORD_COSTS,   /* a worker's RuleCosts */
    RECORD_BLOCKED  /* a worker's context_blocked() */
} RecordType;

typedef struct RecordHeader {
    uint32 type, size;
} RecordHeader;

typedef struct Outbox {
    Arena *arena;
    Bytes bytes;
    void (*deliver)(const Bytes *bytes, void *data);
    void *data;
    bool spoilt; /* the unit at hand will be taken back, so nothing may be delivered */
} Outbox;

/* Appends a record, and returns where its `size` bytes go. */
static inline char *outbox_add(Outbox *outbox, RecordType type, size_t size)
{
    Arena *outer = arena_switch(outbox->arena);
    RecordHeader *header = (RecordHeader *)bytes_extend(&outbox->bytes, sizeof *header + MAXALIGN(size));
    arena_switch(outer);
    *header = (RecordHeader){type, size};
    return (char *)(header + 1);
}

static inline void outbox_put(Outbox *outbox, RecordType type, const void *data, size_t size)
{
    memcpy(outbox_add(outbox, type, size), data, size);
}

/* Delivers what it holds; unless `now`, only once that is worth a message. */
static inline void outbox_flush(Outbox *outbox, bool now)
{
    if (!outbox->spoilt && outbox->bytes.size > (now ? 0 : 256 * 1024)) {
        outbox->deliver(&outbox->bytes, outbox->data);
        outbox->bytes.size = 0;
    }
}

#define each_record(header, bytes)                                                                           \
    for (RecordHeader *header = (RecordHeader *)(bytes)->data;                                               \
         (char *)header < (bytes)->data + (bytes)->size;                                                     \
         header = (RecordHeader *)((char *)(header + 1) + MAXALIGN(header->size)))
