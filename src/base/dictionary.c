#include "base/dictionary.h"

#include "base/hash.h"

typedef struct Entry {
    const char *key;
    void *value;
} Entry;

static Entry *find(const Dictionary *dictionary, const char *key)
{
    for (uint64_t i = mix_text(0, key);; i++) {
        Entry *entry = &dictionary->entries[i & (dictionary->capacity - 1)];
        if (!entry->key || strcmp(entry->key, key) == 0)
            return entry;
    }
}

void *dictionary_get(const Dictionary *dictionary, const char *key)
{
    return dictionary->count ? find(dictionary, key)->value : NULL;
}

void dictionary_set(Dictionary *dictionary, const char *key, void *value)
{
    if (dictionary->count * 2 >= dictionary->capacity) {
        int capacity = dictionary->capacity ? dictionary->capacity * 2 : 16;
        Dictionary larger = {NEW_ZEROED(Entry, capacity), dictionary->count, capacity};
        for (int i = 0; i < dictionary->capacity; i++)
            if (dictionary->entries[i].key)
                *find(&larger, dictionary->entries[i].key) = dictionary->entries[i];
        *dictionary = larger;
    }
    Entry *entry = find(dictionary, key);
    dictionary->count += !entry->key;
    *entry = (Entry){key, value};
}
