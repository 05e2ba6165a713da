#include "kernel/color.h"

#include <stdlib.h>

bool color_parse(const char *text, Color *color)
{
    if (*text++ != '#')
        return false;
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    if (text[digits] || (digits != 3 && digits != 6 && digits != 8))
        return false;
    unsigned long value = strtoul(text, NULL, 16);
    if (digits == 3)
        value = (value >> 8) * 0x110000 + (value >> 4 & 15) * 0x1100 + (value & 15) * 0x11;
    if (digits < 8)
        value = value << 8 | 255;
    *color = (Color){value >> 24, value >> 16, value >> 8, value};
    return true;
}

const char *color_text(Color color)
{
    const uint8_t parts[] = {color.r, color.g, color.b, color.a};
    char *text = NEW_ZEROED(char, 10), *next = text;
    *next++ = '#';
    for (int i = 0; i < (color.a == 255 ? 3 : 4); i++) {
        *next++ = "0123456789abcdef"[parts[i] >> 4];
        *next++ = "0123456789abcdef"[parts[i] & 15];
    }
    return text;
}

static uint8_t color_part(double value)
{
    return (uint8_t)lround(clamped(value, 0, 255));
}

Color color_of_numbers(double red, double green, double blue, double alpha)
{
    return (Color){color_part(red), color_part(green), color_part(blue), color_part(alpha)};
}
