#include "formats/text/document.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/bytes.h"

static void release(void *value)
{
    json_decref(value);
}

static json_t *owned(json_t *value, const json_error_t *error)
{
    if (!value)
        refuse(FAULT_VALUE, "JSON cannot be written: %s", error->text);
    return arena_own(value, release);
}

static void require_memory(bool enough)
{
    if (!enough)
        refuse(FAULT_MEMORY, "out of memory");
}

json_t *document_pack(const char *format, ...)
{
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    json_t *value = json_vpack_ex(&error, 0, format, arguments);
    va_end(arguments);
    return owned(value, &error);
}

json_t *document_parse(const char *text)
{
    json_error_t error;
    return owned(json_loads(text, 0, &error), &error);
}

json_t *document_number(double value)
{
    return fabs(value) < 1e15 && value == floor(value) ? document_pack("I", (json_int_t)value)
                                                       : document_pack("f", value);
}

json_t *document_numbers(const double *values, int count)
{
    json_t *array = document_pack("[]");
    for (int i = 0; i < count; i++)
        document_append(array, document_number(values[i]));
    return array;
}

void document_set(json_t *object, const char *key, json_t *value)
{
    require_memory(json_object_set(object, key, value) == 0);
}

void document_append(json_t *array, json_t *value)
{
    require_memory(json_array_append(array, value) == 0);
}

/* Jansson has one precision for all numbers, so take the least that loses nothing. */
static const char *dump(const json_t *value, size_t flags)
{
    int digits = 15;
    for (; digits < 17; digits++) {
        char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(digits));
        json_t *again = json_loads(text, 0, NULL);
        bool exact = json_equal(value, again);
        json_decref(again);
        free(text);
        if (exact)
            break;
    }
    char *text = json_dumps(value, flags | JSON_COMPACT | JSON_REAL_PRECISION(digits));
    require_memory(text);
    return arena_own(text, free);
}

const char *document_text(const json_t *value)
{
    return dump(value, 0);
}

const char *document_members(const json_t *object)
{
    return dump(object, JSON_EMBED);
}
