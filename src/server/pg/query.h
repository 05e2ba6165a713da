/* Running SQL from C, with the caller's rights. */
#pragma once

#include "server/pg/module.h"

#include "executor/tuptable.h"

/* A result as text, in the current arena. NULL stays NULL. */
typedef struct Answer {
    int rows, columns;
    const char **cells;
} Answer;

static inline const char *answer_at(Answer answer, int row, int column)
{
    return row < answer.rows ? answer.cells[row * answer.columns + column] : NULL;
}

Answer query_texts(bool read_only, const char *sql, const char *const *arguments, int count);

#define QUERY(read_only, sql, ...)                                                                           \
    query_texts(read_only, sql, (const char *const[]){__VA_ARGS__},                                          \
                COUNT_OF(((const char *const[]){__VA_ARGS__})))

/* pg3d's own statements, with only pg_catalog on the search path. $1 and so on are text; pass NULL if none.
 */
#define query_read(sql, ...) QUERY(true, sql, __VA_ARGS__)
#define query_write(sql, ...) QUERY(false, sql, __VA_ARGS__)

/*
 * Streams a query of users' tables, in constant memory. It runs under the caller's search path, which their
 * views and policies may need, so it must qualify every function, operator and type. Values become text the
 * same way under any settings. What `visit` pallocs lasts for one row. Without `visit`, it
 * may be an INSERT.
 */
void query_stream(const char *sql, void (*visit)(TupleTableSlot *row, void *data), void *data);

/*
 * A value that C will read through its pointer, from a table whose owner may have changed the column. It must
 * be of that type, or with InvalidOid of any whose length varies.
 */
Datum checked_value(const TupleTableSlot *row, int column, Oid type);

/* `"schema"."name"`, in the current arena. */
const char *qualified_name(const char *schema, const char *name);
