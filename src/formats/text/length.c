#include "formats/text/length.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/bytes.h"

#define FOOT 0.3048
#define INCH 0.0254

static const char digits[] = "0123456789";

static const char *after_spaces(const char *at)
{
    for (at += strspn(at, " \t\r\n"); strncmp(at, "\u00a0", 2) == 0;)
        at += 2 + strspn(at + 2, " \t\r\n");
    return at;
}

/* Metres in the unit that stands at `*at`, or 0 if none does. */
static double take_unit(const char **at)
{
    /* Of two names that begin alike, the longer comes first. */
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"metres", 1},     {"meters", 1},    {"metros", 1}, {"metre", 1},     {"meter", 1},
                 {"mm", 0.001},     {"m.", 1},        {"m", 1},      {"cm", 0.01},     {"km", 1000},
                 {"feet", FOOT},    {"foot", FOOT},   {"ft.", FOOT}, {"ft", FOOT},     {"inches", INCH},
                 {"inch", INCH},    {"in.", INCH},    {"in", INCH},  {"''", INCH},     {"\"", INCH},
                 {"\u2033", INCH},  {"\u201d", INCH}, {"'", FOOT},   {"\u2032", FOOT}, {"\u2019", FOOT},
                 {"yards", 0.9144}, {"yd", 0.9144}};
    for (int i = 0; **at && i < COUNT_OF(units); i++)
        if (strncasecmp(*at, units[i].name, strlen(units[i].name)) == 0) {
            *at = after_spaces(*at + strlen(units[i].name));
            return units[i].metres;
        }
    return 0;
}

/* A number without a sign, and its unit. */
static bool take_quantity(const char **at, double *number, double *unit)
{
    char copy[40];
    size_t whole = strspn(*at, digits);
    char mark = (*at)[whole];
    size_t fraction = mark == '.' || mark == ',' ? strspn(*at + whole + 1, digits) : 0;
    size_t length = whole + (fraction || mark == '.' ? 1 + fraction : 0);
    if (whole + fraction == 0 || length >= sizeof copy)
        return false;
    memcpy(copy, *at, length);
    copy[whole] = '.';
    copy[length] = '\0';
    *at = after_spaces(*at + length);
    *unit = take_unit(at);

    /* Where people measure in feet, a comma marks thousands. */
    *number = strtod(copy, NULL) * (mark == ',' && fraction == 3 && *unit == FOOT ? 1000 : 1);
    return true;
}

static bool take_length(const char **at, double *metres)
{
    double number = 0, unit = 0, inches = 0, small_unit = 0;
    *at = after_spaces(*at);
    *at = after_spaces(*at + (**at == '~'));
    double sign = **at == '-' ? -1 : 1;
    *at += **at == '-' || **at == '+';
    if (!take_quantity(at, &number, &unit))
        return false;
    if (unit == FOOT && take_quantity(at, &inches, &small_unit) && small_unit != 0 && small_unit != INCH)
        return false;
    *metres = sign * (number * (unit == 0 ? 1 : unit) + inches * INCH);
    return true;
}

bool length_parse(const char *text, double *metres)
{
    if (text_to_number(text, metres))
        return true;
    *metres = -INFINITY;
    do {
        double next = 0;
        if (!take_length(&text, &next) || (*text && *text != ';'))
            return false;
        *metres = fmax(*metres, next);
    } while (*text++);
    return true;
}
