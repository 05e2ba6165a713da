#include "server/export/rows.h"

#include "storage/buffile.h"
#include "utils/resowner.h"

/* A longer file goes on in the next row. */
enum { ROW_BYTES = 16 << 20 };

typedef struct Rows {
    Output output;
    ReturnSetInfo *result;
    Arena *home;
    MemoryContext memory;
    ResourceOwner owner;
    const char *path;
    char *content; /* a varlena */
    size_t size;
    BufFile *scratch;
    uint64_t scratch_size;
} Rows;

static void put_row(const Rows *rows, const char *path, const void *content)
{
    tuplestore_putvalues(rows->result->setResult, rows->result->setDesc,
                         (Datum[]){CStringGetTextDatum(path), PointerGetDatum(content)},
                         (bool[]){false, !content});
}

static void end_row(Rows *rows)
{
    if (rows->size == 0)
        return;
    SET_VARSIZE(rows->content, VARHDRSZ + rows->size);
    put_row(rows, rows->path, rows->content);
    rows->size = 0;
}

static void write_file(Output *output, const char *path, const void *data, size_t size)
{
    Rows *rows = (Rows *)output;
    if (!text_equal(path, rows->path)) {
        end_row(rows);
        Arena *outer = arena_switch(rows->home);
        rows->path = text_printf("%s", path);
        arena_switch(outer);
    }
    for (size_t done = 0, part = 0; done < size; done += part) {
        part = Min(size - done, ROW_BYTES - rows->size);
        memcpy(rows->content + VARHDRSZ + rows->size, (const char *)data + done, part);
        rows->size += part;
        if (rows->size == ROW_BYTES)
            end_row(rows);
    }
}

static void seek(const Rows *rows, uint64_t at)
{
    if (BufFileSeek(rows->scratch, 0, (off_t)at, SEEK_SET) != 0)
        elog(ERROR, "could not seek in an export's temporary file");
}

static uint64_t spill(Output *output, const void *data, size_t size)
{
    Rows *rows = (Rows *)output;
    if (!rows->scratch) { /* it must outlive the query whose row is at hand */
        MemoryContext outer = MemoryContextSwitchTo(rows->memory);
        ResourceOwner owner = CurrentResourceOwner;
        CurrentResourceOwner = rows->owner;
        rows->scratch = BufFileCreateTemp(false);
        CurrentResourceOwner = owner;
        MemoryContextSwitchTo(outer);
    }
    seek(rows, rows->scratch_size);
    BufFileWrite(rows->scratch, (void *)data, size);
    rows->scratch_size += size;
    return rows->scratch_size - size;
}

static void recall(Output *output, uint64_t at, void *to, size_t size)
{
    const Rows *rows = (Rows *)output;
    seek(rows, at);
    if (BufFileRead(rows->scratch, to, size) != size)
        elog(ERROR, "could not read an export's temporary file");
}

Output *rows_begin(FunctionCallInfo fcinfo)
{
    Rows *rows = NEW(Rows);
    *rows = (Rows){.output = {write_file, spill, recall},
                   .result = begin_rows(fcinfo),
                   .home = current_arena,
                   .memory = CurrentMemoryContext,
                   .owner = CurrentResourceOwner,
                   .content = allocate(VARHDRSZ + ROW_BYTES, 1)};
    return &rows->output;
}

void rows_withdraw(Output *output, const char *path)
{
    end_row((Rows *)output);
    put_row((Rows *)output, path, NULL);
}

void rows_finish(Output *output)
{
    Rows *rows = (Rows *)output;
    end_row(rows);
    if (rows->scratch)
        BufFileClose(rows->scratch);
}
