/* Attribute values from the `params` argument. */
#include "server/runtime/run.h"

#include "geometry/color.h"

static bool read_numbers(const JsonbValue *json, double *numbers, int least, int most)
{
    int count = json_length(json);
    for (int i = 0; i < count && i < most; i++) {
        const char *text = json_text(json_item(json, i));
        if (!text || !text_to_number(text, &numbers[i]))
            return false;
    }
    return count >= least && count <= most;
}

static bool read_value(const JsonbValue *json, Kind kind, Val *value)
{
    const char *text = json->type == jbvBinary ? NULL : json_text(json);
    double n[] = {0, 0, 0, 255};
    *value = (Val){.kind = kind};
    if (kind & KIND_ARRAY) {
        Val *items = NEW_ARRAY(Val, Max(json_length(json), 0));
        *value = val_array(kind_item(kind), items, json_length(json));
        for (int i = 0; i < value->count; i++)
            if (!read_value(json_item(json, i), kind_item(kind), &items[i]))
                return false;
        return value->count >= 0;
    }
    switch (kind) {
    case KIND_TEXT: return (value->text = text) != NULL;
    case KIND_BOOLEAN: return text && parse_bool(text, &value->truth);
    case KIND_FLOAT: return text && text_to_number(text, &value->number);
    case KIND_PIECE:
        return text &&
               (text_to_number(text, &value->piece.size) || (value->piece.share = !strcmp(text, "%f")));
    case KIND_INTEGER:
        return text && text_to_number(text, n) && n[0] == rint(n[0]) && !(*value = val_rounded(n[0])).null;
    case KIND_VECTOR: return read_numbers(json, (double *)&value->vector, 3, 3);
    case KIND_UV: return read_numbers(json, (double *)&value->uv, 2, 2);
    case KIND_COLOR:
        if (text)
            return color_parse(text, &value->color);
        bool read = read_numbers(json, n, 3, 4);
        value->color = color_of_numbers(n[0], n[1], n[2], n[3]);
        return read;
    default: return false;
    }
}

const Val *param_value(const Run *run, const Definition *attribute)
{
    const JsonbValue *json = json_member(run->settings.params, attribute->name);
    Kind kind = attribute->value->kind == KIND_INTEGER ? KIND_FLOAT : attribute->value->kind;
    Val *value = json ? NEW(Val) : NULL;
    if (json && !read_value(json, kind, value))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "attribute \"%s\" is %s, and params gives it %s",
                    attribute->name, kind_name(kind), json_text(json));
    return value;
}

void params_require_known(const Run *run)
{
    Jsonb *params = run->settings.params;
    const Program *program = run->grammar->program;
    if (!params)
        return;
    if (!JB_ROOT_IS_OBJECT(params))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE,
                    "params must be a JSON object, as in '{\"height\": 12}'");
    JsonbValue key, value;
    for (JsonbIterator *members = JsonbIteratorInit(&params->root);
         json_next_member(&members, &key, &value);) {
        const char *name = json_text(&key);
        if (dictionary_get(&program->attribute_names, name))
            continue;
        Names known = {0};
        Bytes listed = {0};
        each_item (attribute, program->attributes) {
            seq_push(known, (*attribute)->name);
            bytes_printf(&listed, "%s%s", listed.size ? ", " : "", (*attribute)->name);
        }
        raise_with_hint(
            ERRCODE_INVALID_PARAMETER_VALUE,
            known.count ? text_printf("Its attributes are: %s.", bytes_text(&listed)) : "It has none.",
            "rule set \"%s\" has no attribute \"%s\"%s", program->name, name, suggestion(name, &known));
    }
}
