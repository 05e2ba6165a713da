#include "server/pg/module.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "geometry/planar/interrupt.h"

PG_MODULE_MAGIC;

struct Call *current_call;

extern PGDLLEXPORT void _PG_init(void);

static void raise_failure(const Failure *failure)
{
    static const int codes[] = {[FAULT_VALUE] = ERRCODE_INVALID_PARAMETER_VALUE,
                                [FAULT_LIMIT] = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
                                [FAULT_CORRUPT] = ERRCODE_INVALID_BINARY_REPRESENTATION,
                                [FAULT_MEMORY] = ERRCODE_OUT_OF_MEMORY};
    raise_error(codes[failure->fault], "%s", failure->message);
}

static void poll_server(void)
{
    CHECK_FOR_INTERRUPTS();
    check_stack_depth();
}

/* PostGIS 3.3 passes a cancel on to GEOS, but not the request to end that a worker gets. */
static bool should_stop(void)
{
    return current_arena && (QueryCancelPending || ProcDiePending) && INTERRUPTS_CAN_BE_PROCESSED();
}

void _PG_init(void)
{
    planar_interrupt_when(should_stop);
    host.raise = raise_failure;
    host.poll = poll_server;
}

/* GEOS frees its many small pieces to the C library, which would keep them for as long as the connection
 * lasts. */
static void return_memory(TimestampTz began)
{
#ifdef __GLIBC__
    enum { LONG_MS = 200 };
    if (TimestampDifferenceExceeds(began, GetCurrentTimestamp(), LONG_MS))
        (void)malloc_trim(0);
#endif
}

void with_arena(void (*body)(void *), void *argument)
{
    Guard *guard = host.guard;
    struct Call *call = current_call;
    host.guard = NULL;
    Arena *arena = arena_create();
    Arena *outer = arena_switch(arena);
    TimestampTz began = GetCurrentTimestamp();
    PG_TRY();
    {
        body(argument);
    }
    PG_FINALLY();
    {
        host.guard = guard;
        current_call = call;
        arena_switch(outer);
        arena_destroy(arena);
        if (!outer)
            return_memory(began);
    }
    PG_END_TRY();
}

typedef struct Invocation {
    PGFunction body;
    FunctionCallInfo fcinfo;
    Datum result;
} Invocation;

static void invoke(void *argument)
{
    Invocation *invocation = argument;
    invocation->result = invocation->body(invocation->fcinfo);
}

Datum call_with_arena(PGFunction body, FunctionCallInfo fcinfo)
{
    Invocation invocation = {body, fcinfo, 0};
    with_arena(invoke, &invocation);
    return invocation.result;
}

const char *text_of_datum(Datum datum)
{
    const text *value = (const text *)DatumGetPointer(datum);
    if (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value))
        value = DatumGetTextPP(datum);
    return text_copy(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
}

const char *optional_text_argument(FunctionCallInfo fcinfo, int number)
{
    return PG_ARGISNULL(number) ? NULL : text_of_datum(PG_GETARG_DATUM(number));
}

const char *required_text_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
    if (PG_ARGISNULL(number))
        raise_error(ERRCODE_NULL_VALUE_NOT_ALLOWED, "%s must not be NULL", name);
    return text_of_datum(PG_GETARG_DATUM(number));
}

Datum varlena_finish(Bytes *bytes)
{
    if (!AllocSizeIsValid(bytes->size))
        refuse(FAULT_LIMIT, "a value would pass PostgreSQL's limit of 1 GB");
    SET_VARSIZE(bytes->data, bytes->size);
    return PointerGetDatum(bytes->data);
}

ReturnSetInfo *begin_rows(FunctionCallInfo fcinfo)
{
    /* Looking the columns up instead would leave memory behind with each call, until the statement ends. */
    InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
    return (ReturnSetInfo *)fcinfo->resultinfo;
}
