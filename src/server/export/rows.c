#include "server/export/rows.h"

#include "commands/tablespace.h"
#include "storage/fd.h"
#include "utils/resowner.h"
#include "utils/wait_event.h"

/*
 * A longer file goes on in short rows, which stay in the processor's cache as PostgreSQL copies them. Both
 * are multiples of three, so that the rows' base64 can be joined.
 */
enum { FIRST_ROW_BYTES = 15 << 20, NEXT_ROW_BYTES = 384 << 10 };

enum { TRANSFER_BYTES = 64 << 10 };

typedef struct Rows {
    Output output;
    ReturnSetInfo *result;
    Arena *home;
    ResourceOwner owner;
    const char *path;
    char *content; /* a varlena */
    size_t size, room;
    File scratch; /* not a BufFile, which would write it 8 kB at a time */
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
        rows->room = FIRST_ROW_BYTES;
    }
    for (size_t done = 0, part = 0; done < size; done += part) {
        part = Min(size - done, rows->room - rows->size);
        memcpy(rows->content + VARHDRSZ + rows->size, (const char *)data + done, part);
        rows->size += part;
        if (rows->size == rows->room) {
            end_row(rows);
            rows->room = NEXT_ROW_BYTES;
        }
    }
}

static void require_moved(ssize_t bytes, const char *verb)
{
    if (bytes <= 0)
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not %s an export's temporary file: %m", verb));
}

static uint64_t spill(Output *output, const void *data, size_t size)
{
    Rows *rows = (Rows *)output;
    if (!rows->scratch) { /* it must outlive the query whose row is at hand */
        ResourceOwner owner = CurrentResourceOwner;
        CurrentResourceOwner = rows->owner;
        PrepareTempTablespaces();
        rows->scratch = OpenTemporaryFile(false);
        CurrentResourceOwner = owner;
    }
    for (ssize_t done = 0, part = 0; (size_t)done < size; done += part) {
        part = FileWrite(rows->scratch, (char *)data + done, Min(size - done, TRANSFER_BYTES),
                         (off_t)rows->scratch_size + done, WAIT_EVENT_BUFFILE_WRITE);
        require_moved(part, "write");
    }
    rows->scratch_size += size;
    return rows->scratch_size - size;
}

static void recall(Output *output, uint64_t at, void *to, size_t size)
{
    for (ssize_t done = 0, part = 0; (size_t)done < size; done += part) {
        part = FileRead(((Rows *)output)->scratch, (char *)to + done, Min(size - done, TRANSFER_BYTES),
                        (off_t)at + done, WAIT_EVENT_BUFFILE_READ);
        require_moved(part, "read");
    }
}

Output *rows_begin(FunctionCallInfo fcinfo)
{
    Rows *rows = NEW(Rows);
    *rows = (Rows){.output = {write_file, spill, recall},
                   .result = begin_rows(fcinfo),
                   .home = current_arena,
                   .owner = CurrentResourceOwner,
                   .content = allocate(VARHDRSZ + FIRST_ROW_BYTES, 1)};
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
        FileClose(rows->scratch);
}
