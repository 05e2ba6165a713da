#include "server/pg/query.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

static void set_for_query(const char *name, const char *value)
{
    (void)set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

/* A refusal must not jump over SPI's state: within a query it is an error. */
static Guard *suspend_guard(void)
{
    Guard *guard = host.guard;
    host.guard = NULL;
    return guard;
}

static void check_result(int result)
{
    if (result < 0)
        elog(ERROR, "a query failed: %s", SPI_result_code_string(result));
}

/*
 * Raises the error again, without the CONTEXT lines of pg3d's own statements: those from `sql` outward, or
 * with NULL all. The caller's lines are added again.
 */
static void rethrow_without(const char *sql, MemoryContext memory)
{
    MemoryContextSwitchTo(memory);
    ErrorData *error = CopyErrorData();
    FlushErrorState();
    char *end = sql && error->context ? strstr(error->context, sql) : NULL;
    while (end && end > error->context && *end != '\n')
        end--;
    if (end && end > error->context)
        *end = '\0';
    else
        error->context = NULL;
    ThrowErrorData(error);
}

Answer query_texts(bool read_only, const char *sql, const char *const *arguments, int count)
{
    int level = NewGUCNestLevel();
    set_for_query("search_path", "pg_catalog, pg_temp");
    set_for_query("extra_float_digits", "1");
    Guard *guard = suspend_guard();
    SPI_connect();
    Oid *types = NEW_ARRAY(Oid, count);
    Datum *values = NEW_ARRAY(Datum, count);
    char *nulls = NEW_ARRAY(char, count);
    for (int i = 0; i < count; i++) {
        types[i] = TEXTOID;
        values[i] = arguments[i] ? CStringGetTextDatum(arguments[i]) : 0;
        nulls[i] = arguments[i] ? ' ' : 'n';
    }
    MemoryContext memory = CurrentMemoryContext;
    PG_TRY();
    check_result(SPI_execute_with_args(sql, count, types, values, nulls, read_only, 0));
    PG_CATCH();
    rethrow_without(NULL, memory);
    PG_END_TRY();

    Answer answer = {0};
    const SPITupleTable *table = SPI_tuptable;
    if (table) {
        answer = (Answer){(int)SPI_processed, table->tupdesc->natts, NULL};
        answer.cells = NEW_ARRAY(const char *, (size_t)answer.rows *answer.columns);
        for (int i = 0; i < answer.rows * answer.columns; i++) {
            const char *cell =
                SPI_getvalue(table->vals[i / answer.columns], table->tupdesc, i % answer.columns + 1);
            answer.cells[i] = cell ? text_copy(cell, strlen(cell)) : NULL;
        }
    }
    SPI_finish();
    host.guard = guard;
    AtEOXact_GUC(true, level);
    return answer;
}

typedef struct Receiver {
    DestReceiver base;
    void (*visit)(TupleTableSlot *row, void *data);
    void *data;
    MemoryContext memory;
} Receiver;

static bool receive(TupleTableSlot *row, DestReceiver *self)
{
    Receiver *receiver = (Receiver *)self;
    MemoryContext outer = MemoryContextSwitchTo(receiver->memory);
    slot_getallattrs(row);
    receiver->visit(row, receiver->data);
    MemoryContextSwitchTo(outer);
    MemoryContextReset(receiver->memory);
    return true;
}

static void execute(const char *sql, DestReceiver *receiver, bool read_only)
{
    SPIPlanPtr plan = SPI_prepare(sql, 0, NULL);
    if (!plan || list_length(SPI_plan_get_plan_sources(plan)) != 1)
        raise_error(ERRCODE_SYNTAX_ERROR, "this is not one query: %s", sql);
    check_result(
        SPI_execute_plan_extended(plan, &(SPIExecuteOptions){.read_only = read_only, .dest = receiver}));
}

void query_stream(const char *sql, void (*visit)(TupleTableSlot *row, void *data), void *data)
{
    static const char *const settings[][2] = {{"extra_float_digits", "1"}, {"datestyle", "ISO"},
                                              {"timezone", "UTC"},         {"intervalstyle", "postgres"},
                                              {"bytea_output", "hex"},     {"jit", "off"}};
    int level = NewGUCNestLevel();
    for (int i = 0; i < COUNT_OF(settings); i++)
        set_for_query(settings[i][0], settings[i][1]);
    Guard *guard = suspend_guard();
    SPI_connect();
    Receiver receiver = {*None_Receiver, visit, data,
                         AllocSetContextCreate(CurrentMemoryContext, "pg3d row", ALLOCSET_DEFAULT_SIZES)};
    receiver.base.receiveSlot = receive;
    receiver.base.mydest = DestTuplestore;
    MemoryContext memory = CurrentMemoryContext;
    PG_TRY();
    execute(sql, &receiver.base, visit != NULL);
    PG_CATCH();
    rethrow_without(sql, memory);
    PG_END_TRY();
    SPI_finish();
    host.guard = guard;
    AtEOXact_GUC(true, level);
}

Datum checked_value(const TupleTableSlot *row, int column, Oid type)
{
    const FormData_pg_attribute *found = TupleDescAttr(row->tts_tupleDescriptor, column);
    if (row->tts_isnull[column] || (type ? found->atttypid != type : found->attlen != -1))
        raise_with_hint(ERRCODE_DATATYPE_MISMATCH, "Drop the generation and generate it again.",
                        "the generation's column \"%s\" was changed", NameStr(found->attname));
    return row->tts_values[column];
}

const char *qualified_name(const char *schema, const char *name)
{
    return text_printf("%s.%s", quote_identifier(schema), quote_identifier(name));
}

/* (statement, arguments...): runs it as query_write() does, and returns its first value */
SQL_FUNCTION(pg3d_quietly)
{
    Datum *values = NULL;
    Oid *types = NULL;
    bool *nulls = NULL;
    int count = extract_variadic_args(fcinfo, 1, true, &values, &types, &nulls);
    const char **arguments = NEW_ZEROED(const char *, Max(count, 0));
    for (int i = 0; i < count; i++) {
        Oid output = InvalidOid;
        bool varlena = false;
        getTypeOutputInfo(types[i], &output, &varlena);
        arguments[i] = nulls[i] ? NULL : OidOutputFunctionCall(output, values[i]);
    }
    const char *sql = required_text_argument(fcinfo, 0, "statement");
    const char *result = answer_at(query_texts(false, sql, arguments, Max(count, 0)), 0, 0);
    if (!result)
        PG_RETURN_NULL();
    PG_RETURN_TEXT_P(cstring_to_text(result));
}
