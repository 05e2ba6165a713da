#include "server/pg/json.h"

#include "utils/json.h"
#include "utils/numeric.h"

#include "geometry/vec.h"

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

JsonbValue json_string(const char *text)
{
    return (JsonbValue){.type = jbvString, .val.string = {(int)strlen(text), (char *)text}};
}

const char *json_of_text(const char *text)
{
    StringInfoData json;
    initStringInfo(&json);
    escape_json(&json, text);
    return text_copy(json.data, json.len);
}

double json_number(const JsonbValue *value)
{
    const char *text = json_text(value);
    return text ? strtod(text, NULL) : 0;
}

int64 json_integer(Jsonb *object, const char *name)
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
