/* How names and numbers are spelt in files. Whatever a name holds, it stays text. All text is UTF-8. */
#pragma once

#include "base/bytes.h"
#include "geometry/vec.h"

/* With its quotes. NULL is null. */
void put_json_text(Bytes *out, const char *text);
const char *json_quoted(const char *text);

/* For an attribute or an element. Characters that XML forbids become U+FFFD. */
const char *xml_escaped(const char *text);

void put_integer(Bytes *out, int64_t value);

/* Rounded to `decimals` places, at most 9, with no exponent and no trailing zeros. */
void put_decimal(Bytes *out, double value, int decimals);

/* Each is followed by a space. */
void put_decimals(Bytes *out, const double *values, int count, int decimals);

/* Exact, with commas between. */
const char *json_numbers(const double *values, int count);

#define JSON_NUMBERS(...)                                                                                    \
    json_numbers((const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

/*
 * Lower-case ASCII letters, digits, hyphens and underscores, beginning with no digit or hyphen: safe as a
 * file's name on any system, in a URI and as an XML id. Different names give different results.
 */
const char *safe_name(const char *name);
