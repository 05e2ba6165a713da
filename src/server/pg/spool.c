#include "server/pg/spool.h"

#include <fcntl.h>

#include "commands/tablespace.h"
#include "utils/wait_event.h"

enum { MEMORY_BYTES = 4 << 20, MOST_AT_ONCE = 16 << 20 };

static void close_spool(void *spool)
{
    if (((Spool *)spool)->file > 0)
        FileClose(((Spool *)spool)->file);
}

Spool *spool_create(void)
{
    Spool *spool = arena_own(NEW(Spool), close_spool);
    spool->arena = arena_child(current_arena);
    return spool;
}

Spool *spool_attach(const char *path)
{
    Spool *spool = spool_create();
    spool->file = PathNameOpenTemporaryFile(path, O_RDONLY);
    if (spool->file <= 0)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not open temporary file \"%s\": %m", path));
    return spool;
}

static void transfer(const Spool *spool, char *data, Extent extent, bool writing)
{
    for (int64 done = 0; done < extent.size;) {
        CHECK_FOR_INTERRUPTS();
        int size = (int)Min(extent.size - done, MOST_AT_ONCE);
        int64 moved =
            writing
                ? FileWrite(spool->file, data + done, size, extent.offset + done, WAIT_EVENT_BUFFILE_WRITE)
                : FileRead(spool->file, data + done, size, extent.offset + done, WAIT_EVENT_BUFFILE_READ);
        if (moved <= 0)
            ereport(ERROR, errcode_for_file_access(),
                    errmsg("could not %s temporary file \"%s\": %m", writing ? "write" : "read",
                           FilePathName(spool->file)));
        done += moved;
    }
}

const char *spool_share(Spool *spool)
{
    if (!spool->file) {
        PrepareTempTablespaces();
        spool->file = OpenTemporaryFile(false);
        transfer(spool, spool->held.data, (Extent){0, spool->size}, true);
        arena_reset(spool->arena);
    }
    return FilePathName(spool->file);
}

Extent spool_write(Spool *spool, const void *data, size_t size)
{
    Extent extent = {spool->size, (int64)size};
    if (spool->size + size > MEMORY_BYTES)
        spool_share(spool);
    if (spool->file) {
        transfer(spool, (char *)data, extent, true);
    } else {
        Arena *outer = arena_switch(spool->arena);
        bytes_put(&spool->held, data, size);
        arena_switch(outer);
    }
    spool->size += extent.size;
    return extent;
}

char *spool_read(const Spool *spool, Extent extent)
{
    if (!spool->file)
        return duplicate(spool->held.data + extent.offset, extent.size, 1);
    char *data = allocate(extent.size, 1);
    transfer(spool, data, extent, false);
    return data;
}
