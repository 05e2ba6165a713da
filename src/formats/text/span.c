#include "formats/text/span.h"

#include <math.h>
#include <stdlib.h>

#include "formats/text/document.h"
#include "formats/text/spelling.h"

enum { ENDS_WORD = 1, SPACE = 2 };

static const uint8_t kinds[256] = {
    [' '] = SPACE | ENDS_WORD,  ['\t'] = SPACE | ENDS_WORD, ['\n'] = SPACE | ENDS_WORD,
    ['\r'] = SPACE | ENDS_WORD, [','] = ENDS_WORD,          [':'] = ENDS_WORD,
    ['"'] = ENDS_WORD,          ['['] = ENDS_WORD,          [']'] = ENDS_WORD,
    ['{'] = ENDS_WORD,          ['}'] = ENDS_WORD};

static _Noreturn void malformed(const char *at, const char *end)
{
    if (at >= end)
        refuse(FAULT_CORRUPT, "the JSON ends too soon");
    int length = 0;
    while (length < 30 && at + length < end && at[length] >= ' ' && at[length] <= '~')
        length++;
    refuse(FAULT_CORRUPT, "the JSON is malformed at: %.*s", length, at);
}

static const char *past_spaces(const char *at, const char *end)
{
    while (at < end && kinds[(uint8_t)*at] & SPACE)
        at++;
    return at;
}

static const char *past_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    if (at >= end)
        malformed(end, end);
    return at + 1;
}

static const char *past_value(const char *at, const char *end)
{
    const char *start = at;
    if (at < end && *at == '"')
        return past_string(at, end);
    if (at < end && (*at == '[' || *at == '{')) {
        /* Brackets are so dense that a branch on each would take most of the time. */
        static const int8_t steps[256] = {['['] = 1, ['{'] = 1, [']'] = -1, ['}'] = -1};
        for (ptrdiff_t depth = 0; at < end;) {
            if (*at == '"')
                at = past_string(at, end);
            else if ((depth += steps[(uint8_t)*at++]) == 0)
                return at;
        }
        malformed(end, end);
    }
    while (at < end && !(kinds[(uint8_t)*at] & ENDS_WORD))
        at++;
    if (at == start)
        malformed(at, end);
    return at;
}

Span span_take(Span *text)
{
    const char *start = past_spaces(text->at, text->end);
    if (start == text->end)
        return (Span){0};
    text->at = past_value(start, text->end);
    if (*start == 'n' && (text->at - start != 4 || memcmp(start, "null", 4) != 0))
        malformed(start, text->end);
    return (Span){start, text->at};
}

Span span_inside(Span value, char first, const char *what)
{
    if (span_is_null(value))
        return (Span){0};
    if (*value.at != first)
        refuse(FAULT_CORRUPT, "%s must be %s", what, first == '[' ? "an array" : "an object");
    return (Span){value.at + 1, value.end - 1};
}

static void take_mark(Span *rest, char mark)
{
    rest->at = past_spaces(rest->at, rest->end);
    if (rest->at < rest->end && *rest->at++ != mark)
        malformed(rest->at - 1, rest->end);
}

Span span_next_item(Span *items)
{
    Span item = span_take(items);
    take_mark(items, ',');
    return item;
}

bool span_next_member(Span *members, Span *name, Span *value)
{
    *name = span_take(members);
    if (!name->at)
        return false;
    take_mark(members, ':');
    *value = span_next_item(members);
    if (*name->at != '"' || !value->at)
        malformed(name->at, members->end);
    return true;
}

bool span_says(Span value, const char *text)
{
    size_t length = strlen(text);
    return span_is(value, '"') && (size_t)(value.end - value.at) == length + 2 &&
           memcmp(value.at + 1, text, length) == 0;
}

void span_members(Span object, const char *what, const SpanMember *wanted, int count)
{
    for (int i = 0; i < count; i++)
        *wanted[i].value = (Span){0};
    each_member (name, value, object, what)
        for (int i = 0; i < count; i++)
            if (name.at[1] == *wanted[i].name && span_says(name, wanted[i].name))
                *wanted[i].value = value;
}

static void release(void *value)
{
    json_decref(value);
}

const char *span_text(Span value)
{
    if (span_is_null(value))
        return NULL;
    bool plain = true, quoted = *value.at == '"';
    for (const char *at = value.at; at < value.end; at++)
        plain &= *at >= ' ' && *at <= '~' && *at != '\\';
    if (plain)
        return text_copy(value.at + quoted, value.end - value.at - 2 * (size_t)quoted);
    json_error_t error;
    json_t *parsed = json_loadb(value.at, value.end - value.at,
                                JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (!parsed && json_error_code(&error) == json_error_invalid_utf8)
        refuse(FAULT_CORRUPT, "the text is not UTF-8; save the file as UTF-8");
    if (!parsed)
        malformed(value.at, value.end);
    arena_own(parsed, release);
    if (!quoted)
        return text_copy(value.at, value.end - value.at);
    Bytes text = {0};
    const char *at = json_string_value(parsed), *end = at + json_string_length(parsed);
    for (; at < end; at += strlen(at) + 1)
        bytes_puts(&text, at);
    return bytes_text(&text);
}

double span_number(Span value, const char *what)
{
    if (!value.at)
        refuse(FAULT_CORRUPT, "%s lacks a number", what);
    const char *at = value.at + (*value.at == '-'), *first = at;
    int64_t whole = 0;
    for (; at < value.end && at - first < 15 && *at >= '0' && *at <= '9'; at++)
        whole = whole * 10 + (*at - '0');
    if (at == value.end && at > first)
        return (double)(first > value.at ? -whole : whole);
    double number = 0;
    if (!text_to_number(text_copy(value.at, value.end - value.at), &number))
        refuse(FAULT_CORRUPT, "%s must hold numbers", what);
    return number;
}

int span_index(Span value, int limit, const char *what)
{
    double number = span_number(value, what);
    if (number < 0 || number >= limit || number != floor(number))
        refuse(FAULT_CORRUPT, "%s names item %g of a list of %d", what, number, limit);
    return (int)number;
}

static const char *past_digits(const char *at, const char *end)
{
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

/* By JSON's grammar, and within what a double and jsonb can hold. */
static bool is_number(Span value)
{
    const char *first = value.at + (*value.at == '-'), *at = past_digits(first, value.end);
    if (at == first || (*first == '0' && at > first + 1) || value.end - value.at > 100)
        return false;
    if (at < value.end && *at == '.')
        at = past_digits(at + 1, value.end);
    if (at[-1] == '.')
        return false;
    if (at == value.end)
        return true;
    first = at + 1 + (at + 1 < value.end && (at[1] == '+' || at[1] == '-'));
    return (*at | ' ') == 'e' && first < value.end && value.end - first <= 3 &&
           past_digits(first, value.end) == value.end &&
           text_to_number(text_copy(value.at, value.end - value.at), &(double){0});
}

static bool is_word(Span value, const char *word)
{
    return (size_t)(value.end - value.at) == strlen(word) && memcmp(value.at, word, strlen(word)) == 0;
}

static void put_checked(Bytes *out, Span value, int depth)
{
    enum { MAX_DEPTH = 64 };
    if (depth > MAX_DEPTH)
        refuse(FAULT_LIMIT, "the JSON nests deeper than the limit of %d", MAX_DEPTH);
    size_t start = out->size + 1;
    if (span_is(value, '[')) {
        bytes_u8(out, '[');
        each_span (item, value, "") {
            bytes_put(out, ",", out->size > start);
            put_checked(out, item, depth + 1);
        }
        bytes_u8(out, ']');
    } else if (span_is(value, '{')) {
        bytes_u8(out, '{');
        each_member (name, member, value, "") {
            bytes_put(out, ",", out->size > start);
            put_checked(out, name, depth);
            bytes_u8(out, ':');
            put_checked(out, member, depth + 1);
        }
        bytes_u8(out, '}');
    } else if (span_is(value, '"')) {
        put_json_text(out, span_text(value));
    } else if (is_number(value) || is_word(value, "null") || is_word(value, "true") ||
               is_word(value, "false")) {
        bytes_put(out, value.at, value.end - value.at);
    } else if (is_word(value, "NaN") || is_word(value, "Infinity") || is_word(value, "-Infinity")) {
        bytes_puts(out, "null");
    } else {
        malformed(value.at, value.end);
    }
}

void put_span(Bytes *out, Span value)
{
    put_checked(out, value, 0);
}

bool is_json(const char *text)
{
    json_t *parsed = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    bool good = parsed != NULL;
    json_decref(parsed);
    return good;
}
