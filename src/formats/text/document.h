/* JSON that is built whole, by jansson. Values belong to the current arena: nest them with "O", not "o". */
#pragma once

#include <jansson.h>

/* The server has functions of these names, which would be linked instead. */
#pragma GCC poison json_object json_string json_integer

/* As json_pack(). */
json_t *document_pack(const char *format, ...);

json_t *document_parse(const char *text);

/* A whole number is written without a point. */
json_t *document_number(double value);
json_t *document_numbers(const double *values, int count);

void document_set(json_t *object, const char *key, json_t *value);
void document_append(json_t *array, json_t *value);

/* Compact, with numbers that read back exactly. */
const char *document_text(const json_t *value);

/* Likewise, without an object's braces. */
const char *document_members(const json_t *object);
