/* Files in memory, within a number of bytes. Those that were used longest ago go first. For any thread. */
#pragma once

#include "client/command.h"

typedef struct Cached {
    char *data;
    size_t size;
    char tag[32]; /* an ETag for its content */

    /* The cache's own. */
    char *key;
    int holders;
    struct Cached *older, *newer;
} Cached;

void cache_begin(size_t most_bytes);

/* Takes over `data`, which is from malloc(). The caller holds the result. */
Cached *cached_of(char *data, size_t size);

/* Holds it once more, and returns it. */
Cached *cached_hold(Cached *file);

/* Lets go of one. NULL is allowed. */
void cached_release(void *file);

/* Puts it in place of what the key had; NULL only removes. Unless `evicting`, it goes in only if there is
 * room. */
void cache_put(const char *key, Cached *file, bool evicting);

/* The key's file, held; or else what `make` gives, which may be NULL. Only one thread makes it at a time. */
Cached *cache_get(const char *key, Cached *(*make)(void *data), void *data);
