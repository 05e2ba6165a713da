/* Lengths, numbers and colours, as fields hold them. */
#include "harness/fuzz.h"

#include "geometry/color.h"
#include "formats/text/length.h"

void fuzz(const char *data, size_t size)
{
    const char *text = text_copy(data, size);
    double number = 0, again = 0;
    Color color, same;
    if (length_parse(text, &number))
        REQUIRE(isfinite(number));
    if (text_to_number(text, &number))
        REQUIRE(text_to_number(text_of_number(number), &again) && again == number);
    if (color_parse(text, &color))
        REQUIRE(color_parse(color_text(color), &same) && memcmp(&color, &same, sizeof color) == 0);
}
