/* Carries values between bindings and generated code, within the current call. The usual kinds are inline. */
#pragma once

#include "server/runtime/call.h"

_Noreturn void raise_foreign_handle(Kind kind);
void val_read_other(Val *value, Datum datum, Kind kind);
Datum datum_of_other(const Val *value, Kind kind);

static inline const Val *handle_value(const Call *call, Datum datum, Kind kind)
{
    uint64 handle = DatumGetUInt64(datum), slot = handle & PG_UINT32_MAX;
    if (unlikely(handle >> 32 != call->serial || slot >= (uint64)call->handles.count ||
                 call->handles.items[slot].kind != kind))
        raise_foreign_handle(kind);
    return &call->handles.items[slot];
}

/* Field by field: copying a struct that was just written in parts stalls the processor. */
static inline void val_read(Val *value, Datum datum, bool null, Kind kind)
{
    if (kind_is_handle(kind) && !null) {
        *value = *handle_value(current_call, datum, kind);
        return;
    }
    *value = (Val){.kind = kind, .null = null};
    if (null)
        return;
    if (kind == KIND_FLOAT) {
        value->number = DatumGetFloat8(datum);
        value->null = !isfinite(value->number);
    } else if (kind == KIND_INTEGER) {
        value->integer = DatumGetInt64(datum);
    } else {
        val_read_other(value, datum, kind);
    }
}

static inline Datum datum_of_val(const Val *value, Kind kind, bool *null)
{
    *null = value->null;
    if (value->null)
        return 0;
    if (kind != value->kind)
        return datum_of_other(value, kind);
    if (kind_is_handle(kind)) {
        Call *call = current_call;
        seq_push(call->handles, *value);
        return UInt64GetDatum((uint64)call->serial << 32 | (call->handles.count - 1));
    }
    return kind == KIND_FLOAT     ? Float8GetDatum(value->number)
           : kind == KIND_INTEGER ? Int64GetDatum(value->integer)
           : kind == KIND_BOOLEAN ? BoolGetDatum(value->truth)
                                  : datum_of_other(value, kind);
}
