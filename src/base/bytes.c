#include "base/bytes.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void bytes_reserve(Bytes *bytes, size_t more)
{
    size_t needed = bytes->size + more + 1;
    if (needed <= bytes->capacity)
        return;
    size_t capacity = bytes->capacity < 64 ? 128 : bytes->capacity * 2;
    if (capacity < needed)
        capacity = needed;
    char *data = allocate(capacity, 1);
    if (bytes->size)
        memcpy(data, bytes->data, bytes->size);
    bytes->data = data;
    bytes->capacity = capacity;
}

void bytes_vprintf(Bytes *bytes, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char most[1024]; /* so that nearly every text is formatted once */
    size_t length = vsnprintf(most, sizeof most, format, arguments);
    char *place = bytes_extend(bytes, length);
    if (length < sizeof most)
        memcpy(place, most, length + 1);
    else
        (void)vsnprintf(place, length + 1, format, again);
    va_end(again);
}

void bytes_printf(Bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(bytes, format, arguments);
    va_end(arguments);
}

char *bytes_text(Bytes *bytes)
{
    *bytes_extend(bytes, 0) = '\0';
    return bytes->data;
}

char *text_copy(const char *text, size_t length)
{
    char *copy = allocate(length + 1, 1);
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

char *text_printf(const char *format, ...)
{
    Bytes text = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(&text, format, arguments);
    va_end(arguments);
    return bytes_text(&text);
}

char *text_of_number(double value)
{
    for (int digits = 15;; digits++) {
        char *text = text_printf("%.*g", digits, value + 0.0);
        if (digits == 17 || strtod(text, NULL) == value)
            return text;
    }
}

bool text_to_number(const char *text, double *value)
{
    static const char spaces[] = " \t\r\n";
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && end[strspn(end, spaces)] == '\0' && isfinite(*value) && !strpbrk(text, "xX");
}

void reader_refuse(const Reader *reader, const char *why)
{
    refuse(FAULT_CORRUPT, "invalid %s: %s", reader->what, why);
}

uint64_t reader_varint(Reader *reader)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint8_t byte = reader_u8(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader_refuse(reader, "a number is too long");
}

int reader_fits(const Reader *reader, uint64_t count, size_t size)
{
    if (count > INT_MAX / 2 || count * size > (size_t)(reader->end - reader->at))
        reader_refuse(reader, "it counts more items than it holds");
    return (int)count;
}

const char *reader_text(Reader *reader)
{
    return reader_take(reader, strnlen(reader->at, reader->end - reader->at) + 1);
}
