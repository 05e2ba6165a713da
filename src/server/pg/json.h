/* Reading jsonb, and writing JSON text. */
#pragma once

#include "server/pg/module.h"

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

/* A JSON string, in the current arena. */
const char *json_of_text(const char *text);

/* 0 if there is none. */
double json_number(const JsonbValue *value);
int64 json_integer(Jsonb *object, const char *name);

/* A member that is an object; NULL if there is none. */
Jsonb *json_object_member(Jsonb *object, const char *name);

/* It as a value, for json_length() and json_item(). */
JsonbValue json_whole(Jsonb *json);
