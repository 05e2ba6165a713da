#include "client/cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <zlib.h>

/* About what an entry takes beside its content. */
enum { OVERHEAD = 512 };

static struct {
    size_t size, most;
    json_t *files;  /* from keys to their addresses */
    json_t *making; /* from the keys being made to whether that is still current */
    Cached ring;    /* its `newer` is the oldest */
} cache;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t made = PTHREAD_COND_INITIALIZER;

void cache_begin(size_t most_bytes)
{
    cache.most = most_bytes;
    cache.files = json_object();
    cache.making = json_object();
    cache.ring.older = cache.ring.newer = &cache.ring;
}

Cached *cached_of(char *data, size_t size)
{
    Cached *file = malloc(sizeof *file);
    if (!file)
        fail(EXIT_FAILURE, "out of memory");
    *file = (Cached){.data = data, .size = size, .holders = 1};
    snprintf(file->tag, sizeof file->tag, "%08lx%08lx%zx", crc32_z(0, (Bytef *)data, size),
             adler32_z(1, (Bytef *)data, size), size & 0xffffffff);
    return file;
}

Cached *cached_hold(Cached *file)
{
    __atomic_add_fetch(&file->holders, 1, __ATOMIC_RELAXED);
    return file;
}

void cached_release(void *file)
{
    Cached *held = file;
    if (!held || __atomic_sub_fetch(&held->holders, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    free(held->data);
    free(held->key);
    free(held);
}

static Cached *found(const char *key)
{
    return (Cached *)(intptr_t)json_integer_value(
        json_object_get(cache.files, key)); /* NOLINT(performance-no-int-to-ptr) */
}

static void unlink_file(const Cached *file)
{
    file->older->newer = file->newer;
    file->newer->older = file->older;
}

static void link_newest(Cached *file)
{
    file->newer = &cache.ring;
    file->older = cache.ring.older;
    file->older->newer = cache.ring.older = file;
}

static void remove_file(Cached *file)
{
    unlink_file(file);
    json_object_del(cache.files, file->key);
    cache.size -= file->size + OVERHEAD;
    cached_release(file);
}

static void put(const char *key, Cached *file, bool evicting)
{
    if (found(key))
        remove_file(found(key));
    if (!file || file->size + OVERHEAD > cache.most - (evicting ? 0 : cache.size))
        return;
    while (file->size + OVERHEAD > cache.most - cache.size)
        remove_file(cache.ring.newer); /* NOLINT(clang-analyzer-unix.Malloc): it has left the ring by then */
    file->key = formatted("%s", key);
    link_newest(cached_hold(file));
    json_object_set_new_nocheck(cache.files, key, json_integer((intptr_t)file));
    cache.size += file->size + OVERHEAD;
}

void cache_put(const char *key, Cached *file, bool evicting)
{
    pthread_mutex_lock(&lock);
    put(key, file, evicting);
    if (json_object_get(cache.making, key))
        json_object_set_new_nocheck(cache.making, key, json_false());
    pthread_mutex_unlock(&lock);
}

Cached *cache_get(const char *key, Cached *(*make)(void *data), void *data)
{
    pthread_mutex_lock(&lock);
    Cached *file = NULL;
    while (!(file = found(key)) && json_object_get(cache.making, key))
        pthread_cond_wait(&made, &lock);
    if (file) {
        unlink_file(file);
        link_newest(cached_hold(file));
    } else {
        json_object_set_new_nocheck(cache.making, key, json_true());
        pthread_mutex_unlock(&lock);
        file = make(data);
        pthread_mutex_lock(&lock);
        if (json_is_true(json_object_get(cache.making, key)))
            put(key, file, true);
        json_object_del(cache.making, key);
        pthread_cond_broadcast(&made);
    }
    pthread_mutex_unlock(&lock);
    return file;
}
