#include "formats/text/spelling.h"

#include <inttypes.h>

#include "base/hash.h"

enum { LONGEST_NAME = 64 };

void put_json_text(Bytes *out, const char *text)
{
    if (!text) {
        bytes_puts(out, "null");
        return;
    }
    bytes_u8(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            bytes_u8(out, '\\');
        if ((uint8_t)*text < ' ')
            bytes_printf(out, "\\u%04x", *text);
        else
            bytes_u8(out, *text);
    }
    bytes_u8(out, '"');
}

const char *json_quoted(const char *text)
{
    Bytes out = {0};
    put_json_text(&out, text);
    return bytes_text(&out);
}

const char *xml_escaped(const char *text)
{
    Bytes out = {0};
    for (; *text; text++) {
        bool no_character = strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0;
        if (strchr("<>&\"'\t\n\r", *text))
            bytes_printf(&out, "&#%d;", *text);
        else if ((uint8_t)*text < ' ' || no_character)
            bytes_puts(&out, "\xef\xbf\xbd");
        else
            bytes_u8(&out, *text);
        text += no_character ? 2 : 0;
    }
    return bytes_text(&out);
}

enum { LONGEST_NUMBER = 24 };

/* printf() takes ten times as long, and text formats are little else. Returns where the digits begin. */
static inline char *digits_before(char *end, uint64_t value)
{
    for (; value >= 100; value /= 100) {
        unsigned pair = value % 100;
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    end[-1] = (char)('0' + value % 10);
    end[-2] = (char)('0' + value / 10);
    return end - 1 - (value >= 10);
}

/* Copies a fixed length, which takes no call, so that much must be readable. */
static inline void put_digits(Bytes *out, bool negative, char *from, const char *end)
{
    from[-1] = '-';
    from -= negative;
    memcpy(bytes_extend(out, LONGEST_NUMBER), from, LONGEST_NUMBER);
    out->size -= LONGEST_NUMBER - (end - from);
}

void put_integer(Bytes *out, int64_t value)
{
    char room[2 * LONGEST_NUMBER], *end = room + LONGEST_NUMBER;
    put_digits(out, value < 0, digits_before(end, value < 0 ? -(uint64_t)value : (uint64_t)value), end);
}

void put_decimal(Bytes *out, double value, int decimals)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    int64_t scaled = llrint(clamped(value * scales[decimals], -9e18, 9e18));
    uint64_t rest = scaled < 0 ? -scaled : scaled;
    char room[2 * LONGEST_NUMBER], *point = room + LONGEST_NUMBER - decimals,
                                   *end = room + LONGEST_NUMBER + 1;
    for (char *at = end - 1; at > point; at--, rest /= 10)
        *at = (char)('0' + rest % 10);
    *point = '.';
    while (end[-1] == '0')
        end--;
    put_digits(out, scaled < 0, digits_before(point, rest), end - (end == point + 1));
}

void put_decimals(Bytes *out, const double *values, int count, int decimals)
{
    for (int i = 0; i < count; i++) {
        put_decimal(out, values[i], decimals);
        bytes_u8(out, ' ');
    }
}

const char *json_numbers(const double *values, int count)
{
    Bytes out = {0};
    for (int i = 0; i < count; i++) {
        bytes_put(&out, ",", i > 0);
        bytes_puts(&out, text_of_number(values[i]));
    }
    return bytes_text(&out);
}

/* Windows takes these for devices, whatever follows the dot. */
static bool is_device(const char *name)
{
    size_t length = strlen(name);
    return (length == 3 && strstr("con prn aux nul", name)) ||
           (length == 4 && (strncmp(name, "com", 3) == 0 || strncmp(name, "lpt", 3) == 0) && name[3] <= '9');
}

const char *safe_name(const char *name)
{
    Bytes out = {0};
    if (strchr("0123456789-", *name))
        bytes_u8(&out, '_');
    for (const char *at = name; *at && out.size < LONGEST_NAME; at++) {
        int letter = *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at;
        bool safe = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '-';
        bytes_u8(&out, safe ? letter : '_');
    }
    if (strcmp(bytes_text(&out), name) != 0 || is_device(name))
        bytes_printf(&out, "-%012" PRIx64, mix_text(0, name) >> 16);
    return bytes_text(&out);
}
