/* The types of the rule language. */
#pragma once

#include <stdbool.h>

typedef enum BaseKind {
    KIND_UNKNOWN, /* of an expression whose error is already reported */
    KIND_INTEGER,
    KIND_FLOAT,
    KIND_BOOLEAN,
    KIND_TEXT,
    KIND_PIECE,
    KIND_COLOR,
    KIND_VECTOR, /* from here to KIND_ARGUMENTS, generated code holds a handle to the value */
    KIND_UV,
    KIND_SCOPE,
    KIND_GEOMETRY,
    KIND_SHAPE,
    KIND_POLYGON,
    KIND_VERTEX,
    KIND_RECORD,
    KIND_ARGUMENTS,
    KIND_SAME, /* in a signature, T: any one type throughout */
    KIND_ANY,
    KIND_NULL, /* of `null` and the items of `[]`, until their place gives them a type */
    KIND_COUNT,
    KIND_ARRAY = 32 /* added to the kind of the items */
} BaseKind;

typedef int Kind;

static inline Kind kind_item(Kind kind)
{
    return kind & ~KIND_ARRAY;
}

static inline bool kind_is_handle(Kind kind)
{
    return kind >= KIND_VECTOR && kind <= KIND_ARGUMENTS;
}

/* As users write it. */
const char *kind_name(Kind kind);

/* As generated code writes it, qualified. */
const char *kind_sql(Kind kind);

/* Ignoring case. KIND_UNKNOWN if there is none. */
Kind kind_named(const char *name);
