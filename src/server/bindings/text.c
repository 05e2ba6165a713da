#include "server/bindings/binding.h"

#include "catalog/pg_collation.h"
#include "mb/pg_wchar.h"
#include "utils/formatting.h"

BIND_FUNCTION(text_lower)
{
    return val_text(str_tolower(a[0].text, strlen(a[0].text), DEFAULT_COLLATION_OID));
}

BIND_FUNCTION(text_upper)
{
    return val_text(str_toupper(a[0].text, strlen(a[0].text), DEFAULT_COLLATION_OID));
}

BIND_FUNCTION(text_trim)
{
    static const char spaces[] = " \t\r\n";
    const char *start = a[0].text + strspn(a[0].text, spaces);
    size_t length = strlen(start);
    while (length > 0 && strchr(spaces, start[length - 1]))
        length--;
    return val_text(text_copy(start, length));
}

/* A database in SQL_ASCII is taken to hold UTF-8. */
static const char *next_character(const char *text)
{
    int encoding = GetDatabaseEncoding() == PG_SQL_ASCII ? PG_UTF8 : GetDatabaseEncoding();
    return text + pg_encoding_mblen_bounded(encoding, text);
}

BIND_FUNCTION(text_length)
{
    int64 count = 0;
    for (const char *text = a[0].text; *text; text = next_character(text))
        count++;
    return val_integer(count);
}

BIND_FUNCTION(text_contains)
{
    return val_boolean(strstr(a[0].text, a[1].text) != NULL);
}

BIND_FUNCTION(text_starts_with)
{
    return val_boolean(strncmp(a[0].text, a[1].text, strlen(a[1].text)) == 0);
}

BIND_FUNCTION(text_ends_with)
{
    size_t length = strlen(a[0].text), part = strlen(a[1].text);
    return val_boolean(part <= length && strcmp(a[0].text + length - part, a[1].text) == 0);
}

static const char *after_characters(const char *text, int64 count)
{
    for (; count > 0 && *text; count--)
        text = next_character(text);
    return text;
}

BIND_FUNCTION(text_substring)
{
    const char *start = after_characters(a[0].text, Max(a[1].integer, 1) - 1);
    return val_text(a[2].null ? start : text_copy(start, after_characters(start, a[2].integer) - start));
}

BIND_FUNCTION(text_split)
{
    SEQ(Val) parts = {0};
    const char *rest = a[0].text, *separator = a[1].text;
    for (const char *end; *separator && (end = strstr(rest, separator)); rest = end + strlen(separator))
        seq_push(parts, val_text(text_copy(rest, end - rest)));
    seq_push(parts, val_text(rest));
    return val_array(KIND_TEXT, parts.items, parts.count);
}

BIND_FUNCTION(text_split_part)
{
    Val parts = bind_text_split(call, a);
    int64 n = a[2].integer < 0 ? parts.count + 1 + a[2].integer : a[2].integer;
    return n >= 1 && n <= parts.count ? parts.items[n - 1] : val_text("");
}

BIND_FUNCTION(text_replace)
{
    Val parts = bind_text_split(call, a);
    Bytes joined = {0};
    for (int i = 0; i < parts.count; i++) {
        bytes_puts(&joined, i ? a[2].text : "");
        bytes_puts(&joined, parts.items[i].text);
        if (joined.size > MAX_SOURCE_BYTES)
            refuse(FAULT_LIMIT, "a text passes the limit of %d bytes", MAX_SOURCE_BYTES);
    }
    return val_text(bytes_text(&joined));
}
