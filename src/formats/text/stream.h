/* Where writers put their bytes: streams that spill, so that memory does not grow with a file. */
#pragma once

#include "base/bytes.h"

/* Supplied by the host program. */
typedef struct Output {
    /* Adds to a file. All of one file is written before the next begins. */
    void (*write)(struct Output *output, const char *path, const void *data, size_t size);

    /* Scratch space. `spill` returns where it put the bytes. */
    uint64_t (*spill)(struct Output *output, const void *data, size_t size);
    void (*recall)(struct Output *output, uint64_t at, void *to, size_t size);
} Output;

typedef struct Spilled {
    uint64_t at, size;
} Spilled;

/* A part of a file, while the parts before it are not yet known. */
typedef struct Stream {
    Output *scratch;
    Arena *home;
    SEQ(Spilled) spilled;
    Bytes tail;
    uint64_t size;
    int items;
} Stream;

/* It lives in the current arena. With no `scratch`, all of it stays in memory. */
Stream stream_begin(Output *scratch);

void stream_put(Stream *stream, const void *data, size_t size);
void stream_printf(Stream *stream, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds an item to a list with commas, and returns its number. */
int stream_item(Stream *stream, const Bytes *item);

/* Pads to a multiple of `multiple` bytes, at most 8. */
void stream_align(Stream *stream, int multiple);

void stream_deliver(const Stream *stream, Output *output, const char *path);

/* Nothing at all, if the stream is empty. */
void stream_deliver_within(const Stream *stream, Output *output, const char *path, const char *before,
                           const char *after);

void output_puts(Output *output, const char *path, const char *text);
