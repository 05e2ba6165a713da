#include "formats/text/stream.h"

enum { HELD_BYTES = 4 << 20, PIECE_BYTES = 256 << 10 };

Stream stream_begin(Output *scratch)
{
    return (Stream){.scratch = scratch, .home = current_arena};
}

static void spill(Stream *stream, const void *data, size_t size)
{
    if (size)
        seq_push(stream->spilled, (Spilled){stream->scratch->spill(stream->scratch, data, size), size});
}

void stream_put(Stream *stream, const void *data, size_t size)
{
    Arena *outer = arena_switch(stream->home);
    bool passes = stream->scratch && stream->size + size > HELD_BYTES;
    if (passes && stream->tail.size + size > PIECE_BYTES) {
        spill(stream, stream->tail.data, stream->tail.size);
        stream->tail.size = 0;
    }
    if (passes && size > PIECE_BYTES)
        spill(stream, data, size);
    else
        bytes_put(&stream->tail, data, size);
    stream->size += size;
    arena_switch(outer);
}

void stream_printf(Stream *stream, const char *format, ...)
{
    Bytes text = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(&text, format, arguments);
    va_end(arguments);
    stream_put(stream, text.data, text.size);
}

int stream_item(Stream *stream, const Bytes *item)
{
    stream_put(stream, ",", stream->items > 0);
    stream_put(stream, item->data, item->size);
    return stream->items++;
}

void stream_align(Stream *stream, int multiple)
{
    stream_put(stream, (char[8]){0}, (multiple - stream->size % multiple) % multiple);
}

void stream_deliver(const Stream *stream, Output *output, const char *path)
{
    char *buffer = allocate(stream->spilled.count ? PIECE_BYTES : 0, 1);
    each_item (piece, stream->spilled)
        for (uint64_t done = 0; done < piece->size; done += PIECE_BYTES) {
            size_t size = piece->size - done < PIECE_BYTES ? piece->size - done : PIECE_BYTES;
            stream->scratch->recall(stream->scratch, piece->at + done, buffer, size);
            output->write(output, path, buffer, size);
            poll_host();
        }
    if (stream->tail.size)
        output->write(output, path, stream->tail.data, stream->tail.size);
}

void stream_deliver_within(const Stream *stream, Output *output, const char *path, const char *before,
                           const char *after)
{
    if (stream->size == 0)
        return;
    output_puts(output, path, before);
    stream_deliver(stream, output, path);
    output_puts(output, path, after);
}

void output_puts(Output *output, const char *path, const char *text)
{
    output->write(output, path, text, strlen(text));
}
