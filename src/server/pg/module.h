/* What every server file needs: PostgreSQL's basics, and the way into kernel code. */
#pragma once

#include "postgres.h"

#include "fmgr.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "base/bytes.h"

/* Symbols are hidden unless marked so. */
#undef PGDLLEXPORT
#define PGDLLEXPORT __attribute__((visibility("default")))

/* The rule application under way, or NULL. with_arena() puts it back, however its body ends. */
extern struct Call *current_call;

/* Runs `body` with an arena of its own, which is freed however it ends. Refusals become errors. */
void with_arena(void (*body)(void *), void *argument);
Datum call_with_arena(PGFunction body, FunctionCallInfo fcinfo);

/* Defines an SQL-callable function whose body runs under with_arena(). */
#define SQL_FUNCTION(name)                                                                                   \
    static Datum name##_body(PG_FUNCTION_ARGS);                                                              \
    extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                                         \
    PG_FUNCTION_INFO_V1(name);                                                                               \
    Datum name(PG_FUNCTION_ARGS)                                                                             \
    {                                                                                                        \
        return call_with_arena(name##_body, fcinfo);                                                         \
    }                                                                                                        \
    static Datum name##_body(PG_FUNCTION_ARGS)

#define raise_error(code, ...) ereport(ERROR, errcode(code), errmsg(__VA_ARGS__))
#define raise_with_hint(code, hint, ...)                                                                     \
    ereport(ERROR, errcode(code), errmsg(__VA_ARGS__), errhint("%s", hint))

/* A copy in the current arena. */
const char *text_of_datum(Datum datum);

/* NULL for NULL. */
const char *optional_text_argument(FunctionCallInfo fcinfo, int number);

/* An error that names the argument if it is NULL. */
const char *required_text_argument(FunctionCallInfo fcinfo, int number, const char *name);

/* Bytes that are to become a varlena begin with room for its header. */
static inline Bytes varlena_begin(void)
{
    Bytes bytes = {0};
    bytes_u32(&bytes, 0);
    return bytes;
}

/* The value stays in the arena: datumCopy() it to return it. */
Datum varlena_finish(Bytes *bytes);

/* Makes the function return its rows through a tuplestore, which spills to disk. */
ReturnSetInfo *begin_rows(FunctionCallInfo fcinfo);
