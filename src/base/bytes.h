/* Writing and reading bytes and text, in the current arena. Numbers are little-endian. */
#pragma once

#include <stdarg.h>

#include "base/arena.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pg3d needs a little-endian machine");

/* Empty when zeroed. */
typedef struct Bytes {
    char *data;
    size_t size, capacity;
} Bytes;

void bytes_reserve(Bytes *bytes, size_t more);

/* Appends `size` uninitialised bytes and returns them. */
static inline char *bytes_extend(Bytes *bytes, size_t size)
{
    if (bytes->capacity - bytes->size <= size)
        bytes_reserve(bytes, size);
    bytes->size += size;
    return bytes->data + bytes->size - size;
}

static inline void bytes_put(Bytes *bytes, const void *data, size_t size)
{
    if (size)
        memcpy(bytes_extend(bytes, size), data, size);
}

static inline void bytes_u8(Bytes *bytes, uint8_t value)
{
    bytes_put(bytes, &value, 1);
}

static inline void bytes_u32(Bytes *bytes, uint32_t value)
{
    bytes_put(bytes, &value, 4);
}

/* Seven bits a byte, lowest first (LEB128). */
static inline void bytes_varint(Bytes *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        bytes_u8(bytes, value | 0x80);
    bytes_u8(bytes, value);
}

static inline void bytes_puts(Bytes *bytes, const char *text)
{
    bytes_put(bytes, text, strlen(text));
}

void bytes_printf(Bytes *bytes, const char *format, ...) PRINTF_LIKE(2, 3);
void bytes_vprintf(Bytes *bytes, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* The contents as a C string. */
char *bytes_text(Bytes *bytes);

char *text_copy(const char *text, size_t length);
char *text_printf(const char *format, ...) PRINTF_LIKE(1, 2);

/* A copy, or NULL for NULL. */
static inline const char *text_keep(const char *text)
{
    return text ? text_copy(text, strlen(text)) : NULL;
}

static inline bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

/* The fewest digits that read back as `value`. */
char *text_of_number(double value);

/* False unless the text is one finite decimal number, with nothing but spaces around it. */
bool text_to_number(const char *text, double *value);

/* Reading past the end is refused. */
typedef struct Reader {
    const char *at, *end;
    const char *what; /* names the input in messages */
} Reader;

_Noreturn void reader_refuse(const Reader *reader, const char *why);

static inline const char *reader_take(Reader *reader, size_t size)
{
    if ((size_t)(reader->end - reader->at) < size)
        reader_refuse(reader, "it ends too soon");
    reader->at += size;
    return reader->at - size;
}

static inline uint8_t reader_u8(Reader *reader)
{
    return *reader_take(reader, 1);
}

static inline void reader_copy(Reader *reader, void *to, size_t size)
{
    memcpy(to, reader_take(reader, size), size);
}

uint64_t reader_varint(Reader *reader);

/* `count`, once it is known that so many items of `size` bytes can follow. */
int reader_fits(const Reader *reader, uint64_t count, size_t size);

/* A string that ends in a zero byte, in place. */
const char *reader_text(Reader *reader);
