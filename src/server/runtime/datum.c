/* Carries values between bindings and generated code. */
#include "server/runtime/call.h"

#include "catalog/pg_type.h"
#include "utils/arrayaccess.h"
#include "utils/geo_decls.h"
#include "utils/lsyscache.h"

#include "server/project/types.h"

typedef struct Storage {
    int length;
    bool by_value;
    char align;
} Storage;

static Storage storage_of(Kind kind)
{
    switch (kind) {
    case KIND_BOOLEAN: return (Storage){1, true, TYPALIGN_CHAR};
    case KIND_TEXT: return (Storage){-1, false, TYPALIGN_INT};
    case KIND_PIECE: return (Storage){sizeof(Point), false, TYPALIGN_DOUBLE};
    default: return (Storage){sizeof(int64), true, TYPALIGN_DOUBLE};
    }
}

static void read_array(Val *value, Datum datum, Kind item)
{
    AnyArrayType *array = DatumGetAnyArrayP(datum);
    int count =
        AARR_NDIM(array) == 1 ? AARR_DIMS(array)[0] : ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));
    Val *items = NEW_ARRAY(Val, count);
    Storage storage = storage_of(item);
    array_iter iterator;
    array_iter_setup(&iterator, array);
    for (int i = 0; i < count; i++) {
        bool null = false;
        Datum next = array_iter_next(&iterator, &null, i, storage.length, storage.by_value, storage.align);
        val_read(&items[i], next, null, item);
    }
    value->items = items;
    value->count = count;
}

static void read_handle(Val *value, Datum datum, Kind kind)
{
    const Call *call = current_call;
    uint64 handle = DatumGetUInt64(datum), slot = handle & PG_UINT32_MAX;
    if (handle >> 32 != call->serial || slot >= (uint64)call->handles.count ||
        call->handles.items[slot].kind != kind)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "this %s does not belong to the rule that is running",
                    kind_name(kind));
    *value = call->handles.items[slot];
}

/* Field by field: copying a struct that was just written in parts stalls the processor. */
void val_read(Val *value, Datum datum, bool null, Kind kind)
{
    *value = (Val){.kind = kind, .null = null};
    if (null)
        return;
    switch (kind) {
    case KIND_INTEGER: value->integer = DatumGetInt64(datum); break;
    case KIND_BOOLEAN: value->truth = DatumGetBool(datum); break;
    case KIND_TEXT: value->text = text_of_datum(datum); break;
    case KIND_COLOR: value->color = (Color){datum >> 24, datum >> 16, datum >> 8, datum}; break;
    case KIND_FLOAT:
        value->number = DatumGetFloat8(datum);
        value->null = !isfinite(value->number);
        break;
    case KIND_PIECE:
        value->piece = (Piece){DatumGetPointP(datum)->x, DatumGetPointP(datum)->y};
        value->null = !isfinite(value->piece.size + value->piece.share);
        break;
    default:
        if (kind & KIND_ARRAY)
            read_array(value, datum, kind_item(kind));
        else
            read_handle(value, datum, kind);
    }
}

static Datum datum_of_array(const Val *array, Kind item)
{
    Datum *datums = NEW_ARRAY(Datum, array->count);
    bool *nulls = NEW_ARRAY(bool, array->count);
    for (int i = 0; i < array->count; i++)
        datums[i] = datum_of_val(&array->items[i], item, &nulls[i]);
    Storage storage = storage_of(item);
    return PointerGetDatum(construct_md_array(datums, nulls, 1, (int[]){array->count}, (int[]){1},
                                              type_of_kind(item), storage.length, storage.by_value,
                                              storage.align));
}

Datum datum_of_val(const Val *value, Kind kind, bool *null)
{
    *null = value->null;
    if (value->null)
        return 0;
    if (kind == KIND_FLOAT && value->kind == KIND_INTEGER)
        return Float8GetDatum((double)value->integer);
    if (kind != value->kind)
        raise_error(ERRCODE_DATATYPE_MISMATCH, "a rule wants %s and was given %s", kind_name(kind),
                    kind_name(value->kind));
    if (kind_is_handle(kind)) {
        Call *call = current_call;
        seq_push(call->handles, *value);
        return UInt64GetDatum((uint64)call->serial << 32 | (call->handles.count - 1));
    }
    switch (kind) {
    case KIND_INTEGER: return Int64GetDatum(value->integer);
    case KIND_FLOAT: return Float8GetDatum(value->number);
    case KIND_BOOLEAN: return BoolGetDatum(value->truth);
    case KIND_TEXT: return CStringGetTextDatum(value->text);
    case KIND_COLOR:
        return (Datum)value->color.r << 24 | value->color.g << 16 | value->color.b << 8 | value->color.a;
    case KIND_PIECE: {
        Point *point = palloc(sizeof *point);
        *point = (Point){value->piece.size, value->piece.share};
        return PointPGetDatum(point);
    }
    default: return datum_of_array(value, kind_item(kind));
    }
}
