/* A hash table from text to pointers, in the current arena. It keeps the keys, not copies. */
#pragma once

#include "base/arena.h"

/* Empty when zeroed. */
typedef struct Dictionary {
    struct Entry *entries;
    int count, capacity;
} Dictionary;

/* NULL if absent. */
void *dictionary_get(const Dictionary *dictionary, const char *key);
void dictionary_set(Dictionary *dictionary, const char *key, void *value);
