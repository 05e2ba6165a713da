#include "server/pg/json.h"

#include "utils/numeric.h"

const char *json_text(const JsonbValue *value)
{
    switch (value ? value->type : jbvNull) {
    case jbvNull: return NULL;
    case jbvString: return text_copy(value->val.string.val, value->val.string.len);
    case jbvBool: return value->val.boolean ? "true" : "false";
    case jbvNumeric:
        return text_printf(
            "%s", DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric))));
    default: return text_printf("%s", JsonbToCString(NULL, value->val.binary.data, value->val.binary.len));
    }
}

const JsonbValue *json_member(Jsonb *object, const char *name)
{
    const JsonbValue *value =
        object && JB_ROOT_IS_OBJECT(object)
            ? getKeyJsonValueFromContainer(&object->root, name, (int)strlen(name), NEW(JsonbValue))
            : NULL;
    return value && value->type != jbvNull ? value : NULL;
}

const char *json_member_text(Jsonb *object, const char *name)
{
    return json_text(json_member(object, name));
}

bool json_next_member(JsonbIterator **members, JsonbValue *key, JsonbValue *value)
{
    for (JsonbIteratorToken token; (token = JsonbIteratorNext(members, key, true)) != WJB_DONE;)
        if (token == WJB_KEY)
            return JsonbIteratorNext(members, value, true) == WJB_VALUE;
    return false;
}

int json_length(const JsonbValue *value)
{
    bool array = value && value->type == jbvBinary && JsonContainerIsArray(value->val.binary.data);
    return array ? (int)JsonContainerSize(value->val.binary.data) : -1;
}

const JsonbValue *json_item(const JsonbValue *array, int index)
{
    return getIthJsonbValueFromContainer(array->val.binary.data, index);
}

double json_number(const JsonbValue *value)
{
    const char *text = json_text(value);
    return text ? strtod(text, NULL) : 0;
}

int64 json_member_integer(Jsonb *object, const char *name)
{
    return (int64)clamped(json_number(json_member(object, name)), -1e18, 1e18);
}

JsonbValue json_whole(Jsonb *json)
{
    return (JsonbValue){.type = jbvBinary, .val.binary = {(int)(VARSIZE(json) - VARHDRSZ), &json->root}};
}

Jsonb *json_object_member(Jsonb *object, const char *name)
{
    const JsonbValue *member = json_member(object, name);
    return member ? JsonbValueToJsonb((JsonbValue *)member) : NULL;
}

Bounds json_plan(const JsonbValue *value)
{
    if (json_length(value) != 4)
        return NO_BOUNDS;
    return bounds_in_plan((Bounds){{json_number(json_item(value, 0)), json_number(json_item(value, 1)), 0},
                                   {json_number(json_item(value, 2)), json_number(json_item(value, 3)), 0}});
}

JsonbValue json_from_text(const char *text)
{
    return text ? (JsonbValue){.type = jbvString, .val.string = {(int)strlen(text), (char *)text}}
                : JSON_NULL;
}

/* By way of text, since the cast to numeric keeps only 15 digits. */
JsonbValue json_from_number(double number)
{
    Datum numeric =
        DirectFunctionCall3(numeric_in, CStringGetDatum(text_of_number(number)), 0, Int32GetDatum(-1));
    return (JsonbValue){.type = jbvNumeric, .val.numeric = DatumGetNumeric(numeric)};
}

JsonbValue json_from_truth(bool truth)
{
    return (JsonbValue){.type = jbvBool, .val.boolean = truth};
}

JsonbValue json_from_plan(Bounds bounds)
{
    return bounds_empty(bounds)
               ? JSON_NULL
               : JSON_ARRAY_OF(json_from_number(bounds.low.x), json_from_number(bounds.low.y),
                               json_from_number(bounds.high.x), json_from_number(bounds.high.y));
}

JsonbValue json_from_members(JsonMembers members)
{
    JsonbPair *pairs = NEW_ARRAY(JsonbPair, members.count);
    for (int i = 0; i < members.count; i++)
        pairs[i] = (JsonbPair){.key = json_from_text(members.items[i].name), .value = members.items[i].value};
    return (JsonbValue){.type = jbvObject, .val.object = {members.count, pairs}};
}

JsonbValue json_from_items(JsonItems items)
{
    return (JsonbValue){.type = jbvArray,
                        .val.array = {items.count, COPY(JsonbValue, items.items, items.count), false}};
}

/* Pushing sorts each object's keys, as jsonb needs them. */
Jsonb *json_finish(JsonbValue value)
{
    JsonbParseState *state = NULL;
    return JsonbValueToJsonb(pushJsonbValue(&state, WJB_VALUE, &value));
}

const char *json_spelt(JsonbValue value)
{
    JsonbValue whole = json_whole(json_finish(value));
    return json_text(&whole);
}
