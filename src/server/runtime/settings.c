#include "server/runtime/settings.h"

static int64 integer_argument(Jsonb *arguments, const char *name, int64 otherwise, int64 least)
{
    const char *text = json_member_text(arguments, name);
    int64 value = text ? DatumGetInt64(DirectFunctionCall1(int8in, CStringGetDatum(text))) : otherwise;
    if (text && value < least)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "%s must be at least %d, not %s", name, (int)least,
                    text);
    return value;
}

/* Which of `choices` it is; the first if it is not given. */
static int choice_argument(Jsonb *arguments, const char *name, const char *const *choices, int count)
{
    const char *text = json_member_text(arguments, name);
    Bytes listed = {0};
    for (int i = 0; i < count; i++) {
        if (!text || strcmp(text, choices[i]) == 0)
            return i;
        bytes_printf(&listed, "%s'%s'", i == 0 ? "" : i == count - 1 ? " or " : ", ", choices[i]);
    }
    raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "%s must be %s, not '%s'", name, bytes_text(&listed), text);
}

Settings settings_of_json(const char *project, Jsonb *arguments)
{
    const JsonbValue *params = json_member(arguments, "params");
    Settings settings = {
        .project = project,
        .rules = json_member_text(arguments, "rules"),
        .start = json_member_text(arguments, "start"),
        .source = json_member_text(arguments, "source"),
        .key = json_member_text(arguments, "key"),
        .geom = json_member_text(arguments, "geom"),
        .z_unit = json_member_text(arguments, "z_unit"),
        .boundary = json_member_text(arguments, "boundary"),
        .draft_layer = json_member_text(arguments, "draft_layer"),
        .draft = json_member_text(arguments, "draft"),
        .layers = json_member(arguments, "layers"),
        .params = params ? JsonbValueToJsonb((JsonbValue *)params) : NULL,
        .seed = integer_argument(arguments, "seed", 0, PG_INT64_MIN),
        .srid = (int)integer_argument(arguments, "srid", SRID_UNCHOSEN, 0),
        .max_iterations = (int)integer_argument(arguments, "max_iterations", 0, 1),
        .workers = (int)integer_argument(arguments, "workers", AUTOMATIC, 0),
        .store = choice_argument(arguments, "store", (const char *[]){"all", "shapes", "merged"}, 3),
        .trace = choice_argument(arguments, "trace", (const char *[]){"false", "true"}, 2),
        .stop_at_problem = choice_argument(arguments, "on_problem", (const char *[]){"record", "error"}, 2),
    };
    if (!settings.rules)
        raise_error(ERRCODE_NULL_VALUE_NOT_ALLOWED, "rules must not be NULL");
    if (settings.trace && settings.store == STORE_MERGED)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "store => 'merged' keeps no tree to trace");
    if (settings.source && settings.layers)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "give either source or layers, not both");
    return settings;
}
