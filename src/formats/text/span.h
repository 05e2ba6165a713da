/*
 * Reads JSON in place, without building a tree: a city model is mostly small numbers, for which jansson takes
 * ten times as long and twenty times the memory. What is malformed is refused when it is looked into.
 */
#pragma once

#include "base/bytes.h"

/* The text of one value. It is absent when zeroed. */
typedef struct Span {
    const char *at, *end;
} Span;

/* Takes the next of the values that `text` holds, with only spaces between. Absent after the last. */
Span span_take(Span *text);

/* Whether it is present and begins so: with a bracket, a brace or a quote. */
static inline bool span_is(Span value, char first)
{
    return value.at && *value.at == first;
}

/* Whether it is absent, or null. */
static inline bool span_is_null(Span value)
{
    return !value.at || *value.at == 'n';
}

/* What is within an array or object, as `first` says. Nothing for null; anything else is refused as `what`.
 */
Span span_inside(Span value, char first, const char *what);

/* These take the next from what span_inside() gave. An item is absent after the last. */
Span span_next_item(Span *items);
bool span_next_member(Span *members, Span *name, Span *value);

#define each_span(item, array, what)                                                                         \
    for (Span item##_rest = span_inside(array, '[', what), item; (item = span_next_item(&item##_rest)).at;)

#define each_member(name, value, object, what)                                                               \
    for (Span name##_rest = span_inside(object, '{', what), name, value;                                     \
         span_next_member(&name##_rest, &name, &value);)

typedef struct SpanMember {
    const char *name;
    Span *value;
} SpanMember;

/* Finds members in one pass. Each that is not there becomes absent. */
void span_members(Span object, const char *what, const SpanMember *wanted, int count);

#define SPAN_MEMBERS(object, what, ...)                                                                      \
    span_members(object, what, (SpanMember[]){__VA_ARGS__}, COUNT_OF(((SpanMember[]){__VA_ARGS__})))

/* Whether it is that string, which needs no escapes. */
bool span_says(Span value, const char *text);

/* A string as checked UTF-8, or any other value as it is written. NULL for null. NULs, with which fixed-width
 * exports pad, are left out. */
const char *span_text(Span value);

/* It must be a finite number. */
double span_number(Span value, const char *what);

/* It must be a whole number from 0 to below `limit`. */
int span_index(Span value, int limit, const char *what);

/* Checks all of it, and appends it as strict JSON. NaN and Infinity, which Python writes, become null. */
void put_span(Bytes *out, Span value);

/* Whether it is one well-formed value. */
bool is_json(const char *text);
