/*
 * All memory outside src/server comes from the current arena and is never freed piecemeal: its owner rolls
 * the arena back to a mark, or destroys it.
 */
#pragma once

#include <string.h>

#include "base/host.h"

typedef struct Arena {
    char *free, *end;
    struct Slab *slab, *spare;
    struct Cleanup *cleanups;
    size_t held;
    size_t limit; /* growing past it is refused; 0 for none */
} Arena;

typedef struct ArenaMark {
    char *free;
    struct Slab *slab;
    struct Cleanup *cleanups;
} ArenaMark;

extern Arena *current_arena;

Arena *arena_create(void);
void arena_destroy(Arena *arena);

/* An arena that is destroyed when `parent` is, or is rolled back past this point. */
Arena *arena_child(Arena *parent);

/* Makes `arena` current and returns the one that was. */
Arena *arena_switch(Arena *arena);

ArenaMark arena_mark(const Arena *arena);
void arena_release(Arena *arena, ArenaMark mark);
void arena_reset(Arena *arena);

/* Likewise, and keeps no room for later. */
void arena_empty(Arena *arena);

/* Takes room ahead. Releasing to the returned mark keeps it, so the system need not map its pages again. */
ArenaMark arena_reserve(Arena *arena, size_t size);

/* Calls `release(object)` when the current arena gives up what it holds now. Returns `object`. */
void *arena_own(void *object, void (*release)(void *));

/* Runs `body`. Returns false, with the reason, if it refused. What it allocated stays in the arena. */
bool attempt(void (*body)(void *), void *argument, Failure *failure);

void *arena_grow(size_t size);

/* Uninitialised memory for `count` items. */
static inline void *allocate(size_t count, size_t size)
{
    Arena *arena = current_arena;
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = SIZE_MAX;
    if (bytes >= (size_t)(arena->end - arena->free))
        return arena_grow(bytes);
    void *memory = arena->free;
    arena->free += (bytes + 7) & ~(size_t)7;
    return memory;
}

static inline void *allocate_zeroed(size_t count, size_t size)
{
    void *memory = allocate(count, size);
    return memset(memory, 0, count * size);
}

static inline void *duplicate(const void *items, size_t count, size_t size)
{
    void *copy = allocate(count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

#define NEW(type) ((type *)allocate_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)allocate(count, sizeof(type)))
#define NEW_ZEROED(type, count) ((type *)allocate_zeroed(count, sizeof(type)))
#define COPY(type, items, count) ((type *)duplicate(items, count, sizeof(type)))

/* A growing array, empty when zeroed. Pushing may move the items. */
#define SEQ(type)                                                                                            \
    struct {                                                                                                 \
        type *items;                                                                                         \
        int count, capacity;                                                                                 \
    }

void *seq_grow(const void *items, int count, int *capacity, size_t size);

#define seq_push(seq, ...)                                                                                   \
    do {                                                                                                     \
        __typeof__(*(seq).items) pushed_ = __VA_ARGS__;                                                      \
        if ((seq).count >= (seq).capacity)                                                                   \
            (seq).items = seq_grow((seq).items, (seq).count, &(seq).capacity, sizeof pushed_);               \
        (seq).items[(seq).count++] = pushed_;                                                                \
    } while (0)

/* Walks a pointer over a SEQ. */
#define each_item(item, seq)                                                                                 \
    for (__typeof__(*(seq).items) *item = (seq).items; item && item < (seq).items + (seq).count; item++)
