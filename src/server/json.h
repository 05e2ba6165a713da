/* Reading jsonb. */
#pragma once

#include "server/module.h"

#include "utils/jsonb.h"

/* A value as ->> shows it, in the current arena. NULL for null. */
const char *json_text(const JsonbValue *value);

/* A member of an object, or NULL if it is absent or null. */
const JsonbValue *json_member(Jsonb *object, const char *name);

/* Its text. */
const char *json_member_text(Jsonb *object, const char *name);

bool json_next_member(JsonbIterator **members, JsonbValue *key, JsonbValue *value);

/* -1 if it is no array. */
int json_length(const JsonbValue *value);
const JsonbValue *json_item(const JsonbValue *array, int index);

JsonbValue json_string(const char *text);
