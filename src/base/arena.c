#include "base/arena.h"

#include <limits.h>
#include <stdlib.h>

/* Under the sanitizers every allocation gets a slab of its own, so that overruns are seen. */
#ifdef ARENA_EXACT
enum { SLAB_BYTES = 0 };
#else
enum { SLAB_BYTES = 64 * 1024 };
#endif

#define MAX_ALLOCATION ((size_t)4 << 30)

typedef struct Slab {
    struct Slab *previous;
    size_t size;
    char bytes[];
} Slab;

typedef struct Cleanup {
    struct Cleanup *previous;
    void (*release)(void *);
    void *object;
} Cleanup;

Arena *current_arena;

static void *checked(void *memory)
{
    if (!memory)
        refuse(FAULT_MEMORY, "out of memory");
    return memory;
}

Arena *arena_create(void)
{
    return checked(calloc(1, sizeof(Arena)));
}

void arena_empty(Arena *arena)
{
    arena_reset(arena);
    free(arena->spare);
    arena->spare = NULL;
}

void arena_destroy(Arena *arena)
{
    arena_empty(arena);
    free(arena);
}

static void destroy_child(void *arena)
{
    arena_destroy(arena);
}

Arena *arena_child(Arena *parent)
{
    Arena *outer = arena_switch(parent);
    Arena *child = arena_own(arena_create(), destroy_child);
    arena_switch(outer);
    return child;
}

Arena *arena_switch(Arena *arena)
{
    Arena *outer = current_arena;
    current_arena = arena;
    return outer;
}

ArenaMark arena_mark(const Arena *arena)
{
    return (ArenaMark){arena->free, arena->slab, arena->cleanups};
}

void arena_release(Arena *arena, ArenaMark mark)
{
    while (arena->cleanups != mark.cleanups) {
        Cleanup cleanup = *arena->cleanups;
        free(arena->cleanups);
        arena->cleanups = cleanup.previous;
        cleanup.release(cleanup.object);
    }
    while (arena->slab != mark.slab) {
        Slab *slab = arena->slab;
        arena->slab = slab->previous;
        arena->held -= slab->size;
        if (slab->size == SLAB_BYTES && !arena->spare)
            arena->spare = slab;
        else
            free(slab);
    }
    arena->free = mark.free;
    arena->end = mark.slab ? mark.slab->bytes + mark.slab->size : NULL;
}

void arena_reset(Arena *arena)
{
    arena_release(arena, (ArenaMark){0});
}

void *arena_own(void *object, void (*release)(void *))
{
    /* Not from the arena: growing it may cancel, which would orphan the object. */
    Cleanup *cleanup = malloc(sizeof *cleanup);
    if (!cleanup)
        release(object);
    *(Cleanup *)checked(cleanup) = (Cleanup){current_arena->cleanups, release, object};
    current_arena->cleanups = cleanup;
    return object;
}

void *arena_grow(size_t size)
{
    Arena *arena = current_arena;
    poll_host();
    if (size > MAX_ALLOCATION)
        refuse(FAULT_LIMIT, "a single piece of memory would pass the limit of %zu MB", MAX_ALLOCATION >> 20);
    if (arena->limit && arena->held + size > arena->limit)
        refuse(FAULT_LIMIT, "the work passes the limit of %zu MB of memory", arena->limit >> 20);

    size_t used = SLAB_BYTES ? (size + 7) & ~(size_t)7 : size;
    size_t capacity = used > SLAB_BYTES ? used : SLAB_BYTES;
    Slab *slab = arena->spare;
    if (slab && slab->size == capacity)
        arena->spare = NULL;
    else
        slab = checked(malloc(sizeof(Slab) + capacity));
    slab->previous = arena->slab;
    slab->size = capacity;
    arena->slab = slab;
    arena->held += capacity;
    arena->free = slab->bytes + used;
    arena->end = slab->bytes + capacity;
    return slab->bytes;
}

ArenaMark arena_reserve(Arena *arena, size_t size)
{
    Arena *outer = arena_switch(arena);
    if (SLAB_BYTES)
        arena->free = arena_grow(size);
    arena_switch(outer);
    return arena_mark(arena);
}

void *seq_grow(const void *items, int count, int *capacity, size_t size)
{
    if (count > INT_MAX / 2)
        refuse(FAULT_LIMIT, "a list would pass the limit of %d items", INT_MAX / 2);
    int larger = count < 4 ? 4 : count * 2;
    void *grown = allocate(larger, size);
    *capacity = larger;
    return count ? memcpy(grown, items, count * size) : grown;
}

bool attempt(void (*body)(void *), void *argument, Failure *failure)
{
    Guard guard;
    Guard *const outer = host.guard;
    Arena *const arena = current_arena;

    guard.failure = failure;
    if (sigsetjmp(guard.jump, 0)) {
        host.guard = outer;
        current_arena = arena;
        return false;
    }
    host.guard = &guard;
    body(argument);
    host.guard = outer;
    return true;
}
