/* The way into generated functions. */
#include "server/runtime/datum.h"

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

    /* No refusal may jump past PL/pgSQL, and a user's function may have caught an error that jumped past a
     * guard. */
    Guard *guard = host.guard;
    Arena *arena = current_arena;
    host.guard = NULL;
    arena->limit = 0;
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
