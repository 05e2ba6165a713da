#include "server/runtime/call.h"

#include "base/hash.h"
#include "server/runtime/unit.h"

Val call_function(View *view, FmgrInfo *function, const Parameter *parameters, const Val *arguments,
                  int count, Kind result)
{
    LOCAL_FCINFO(fcinfo, MAX_PARAMETERS + 1);
    InitFunctionCallInfoData(*fcinfo, function, count + 1, InvalidOid, NULL, NULL);
    fcinfo->args[0].value =
        datum_of_val(&(Val){KIND_SHAPE, .view = view}, KIND_SHAPE, &fcinfo->args[0].isnull);
    for (int i = 0; i < count; i++)
        fcinfo->args[i + 1].value =
            datum_of_val(&arguments[i], parameters[i].kind, &fcinfo->args[i + 1].isnull);

    /* A user's function may have caught an error that jumped past a guard. */
    Guard *guard = host.guard;
    Arena *arena = current_arena;
    Datum datum = FunctionCallInvoke(fcinfo);
    host.guard = guard;
    current_arena = arena;
    Val value;
    val_read(&value, datum, !result || fcinfo->isnull, result);
    return value;
}

static uint32 next_serial(void)
{
    static uint32 serial;
    return ++serial ? serial : ++serial;
}

void call_resume(Call *call)
{
    call->drawing = next_serial();
    call->round++;
}

void call_run(Call *call, FmgrInfo *function, const Parameter *parameters, const Val *arguments, int count)
{
    Val handles[64];
    Call *outer = current_call;
    current_call = call;
    call->serial = call->drawing = next_serial();
    call->handed = call->shape->handed;
    call->handles.items = handles;
    call->handles.capacity = COUNT_OF(handles);
    call_function(val_shape(call->shape, call->shape->mesh).view, function, parameters, arguments, count,
                  KIND_UNKNOWN);
    call->handles.items = NULL;
    current_call = outer;
}

void call_fail(Call *call, const char *format, ...)
{
    if (call->failure)
        return;
    Bytes text = {0};
    va_list arguments;
    va_start(arguments, format);
    current_arena->limit = 0;
    bytes_vprintf(&text, format, arguments);
    va_end(arguments);
    call->failure = bytes_text(&text);
}

void call_fail_null(Call *call, const char *what)
{
    call_fail(call, "%s is NULL%s%s", what, call->null_reason ? ": " : "",
              call->null_reason ? call->null_reason : "");
}

uint64 call_chance(Call *call)
{
    /* In a shape that spans rows each row counts its own draws, so that the others do not matter. */
    Row *row = call->row;
    if (!row || call->shape->row)
        return mix(call->shape->path, call->draws++);
    if (row->drawn_in != call->drawing)
        row->drawn_in = call->drawing, row->draws = 0;
    return mix(mix(call->shape->path, row->seed), call->round << 32 | row->draws++);
}

void call_problem(Call *call, const char *kind, const char *format, ...)
{
    Bytes text = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(&text, format, arguments);
    va_end(arguments);
    if (call->run->unit)
        unit_note(call->run->unit, (Problem){call->row, kind, call->rule, call->line, bytes_text(&text)},
                  true);
}
