/* Reading and building jsonb. */
#pragma once

#include "server/pg/module.h"

#include "utils/jsonb.h"

#include "geometry/area.h"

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

/* 0 if there is none. */
double json_number(const JsonbValue *value);
int64 json_member_integer(Jsonb *object, const char *name);

/* A member that is an object; NULL if there is none. */
Jsonb *json_object_member(Jsonb *object, const char *name);

/* It as a value, for json_length() and json_item(). */
JsonbValue json_whole(Jsonb *json);

/* A box in plan, from an array of four numbers. Anything else is empty. */
Bounds json_plan(const JsonbValue *value);

/* Values to build with, in the current arena. They keep texts, not copies. */
#define JSON_NULL ((JsonbValue){.type = jbvNull})
JsonbValue json_from_text(const char *text);
JsonbValue json_from_number(double number);
JsonbValue json_from_truth(bool truth);
JsonbValue json_from_plan(Bounds bounds);

typedef struct JsonMember {
    const char *name;
    JsonbValue value;
} JsonMember;
typedef SEQ(JsonMember) JsonMembers;
typedef SEQ(JsonbValue) JsonItems;

JsonbValue json_from_members(JsonMembers members);
JsonbValue json_from_items(JsonItems items);
#define JSON_LIST(type, ...)                                                                                 \
    {                                                                                                        \
        (type[]){__VA_ARGS__}, COUNT_OF(((type[]){__VA_ARGS__})), 0                                          \
    }
#define JSON_MEMBERS(...) ((JsonMembers)JSON_LIST(JsonMember, __VA_ARGS__))
#define JSON_OBJECT_OF(...) json_from_members(JSON_MEMBERS(__VA_ARGS__))
#define JSON_ARRAY_OF(...) json_from_items((JsonItems)JSON_LIST(JsonbValue, __VA_ARGS__))
/* Of an object or array. */
Jsonb *json_finish(JsonbValue value);
/* As text, for a query's argument. */
const char *json_spelt(JsonbValue value);
