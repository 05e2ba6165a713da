#include "server/runtime/datum.h"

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

void raise_foreign_handle(Kind kind)
{
    raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "this %s does not belong to the rule that is running",
                kind_name(kind));
}

void val_read_other(Val *value, Datum datum, Kind kind)
{
    switch (kind) {
    case KIND_BOOLEAN: value->truth = DatumGetBool(datum); break;
    case KIND_TEXT: value->text = text_of_datum(datum); break;
    case KIND_COLOR: value->color = (Color){datum >> 24, datum >> 16, datum >> 8, datum}; break;
    case KIND_PIECE:
        value->piece = (Piece){DatumGetPointP(datum)->x, DatumGetPointP(datum)->y};
        value->null = !isfinite(value->piece.size + value->piece.share);
        break;
    default: read_array(value, datum, kind_item(kind));
    }
}

static Oid type_in_run(Run *run, Kind kind)
{
    if (!run->types[kind])
        run->types[kind] = type_of_kind(kind);
    return run->types[kind];
}

static Datum datum_of_array(const Val *array, Kind item)
{
    Datum *datums = NEW_ARRAY(Datum, array->count);
    bool *nulls = NEW_ARRAY(bool, array->count);
    for (int i = 0; i < array->count; i++)
        datums[i] = datum_of_val(&array->items[i], item, &nulls[i]);
    Storage storage = storage_of(item);
    return PointerGetDatum(construct_md_array(datums, nulls, 1, (int[]){array->count}, (int[]){1},
                                              type_in_run(current_call->run, item), storage.length,
                                              storage.by_value, storage.align));
}

Datum datum_of_other(const Val *value, Kind kind)
{
    if (kind == KIND_FLOAT && value->kind == KIND_INTEGER)
        return Float8GetDatum((double)value->integer);
    if (kind != value->kind)
        raise_error(ERRCODE_DATATYPE_MISMATCH, "a rule wants %s and was given %s", kind_name(kind),
                    kind_name(value->kind));
    switch (kind) {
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
