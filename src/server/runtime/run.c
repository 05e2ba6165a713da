#include "server/runtime/run.h"

#include "utils/memutils.h"

#include "base/hash.h"
#include "server/runtime/call.h"
#include "server/context/context.h"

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

void run_routine(Run *run, Grammar *grammar, const char *function, Loading *loading)
{
    Shape *nothing = NEW(Shape);
    *nothing = (Shape){.symbol = "", .path = mix(run->settings.seed, 0)};
    Call call = {.run = run, .grammar = grammar, .shape = nothing, .rule = "", .loading = loading};
    call_run(&call, grammar_routine(grammar, function), NULL, NULL, 0);
    if (call.failure)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "\"%s\": %s", grammar->program->name, call.failure);
}

static void define_attributes(Run *run)
{
    if (run->grammar->program->attributes.count)
        run_routine(run, run->grammar, run->grammar->program->attribute_function, NULL);
}

Run *run_open(Settings settings)
{
    static uint64 serial;
    Run *run = NEW(Run);
    *run = (Run){.settings = settings,
                 .serial = ++serial,
                 .arena = arena_child(current_arena),
                 .scratch = arena_child(current_arena),
                 .srid = settings.srid};
    run->call_memory = AllocSetContextCreate(CurrentMemoryContext, "pg3d rule", ALLOCSET_DEFAULT_SIZES);
    run->grammar = grammar_open(settings.project, settings.rules, false, settings.may_write);
    seq_push(run->grammars, run->grammar);
    params_require_known(run);
    define_attributes(run);
    return run;
}

static const char *start_symbol(const Run *run)
{
    const Program *program = run->grammar->program;
    const char *symbol = run->settings.start ? run->settings.start
                         : program->start    ? program->start->name
                                             : NULL;
    if (!symbol)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "rule set \"%s\" has no rule to start at",
                    program->name);
    if (!rule_taking(dictionary_get(&program->symbols, symbol), NULL, 0)) {
        Names known = {0};
        each_item (rule, program->rules)
            if ((*rule)->arity == 0)
                seq_push(known, (*rule)->name);
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE,
                    "rule set \"%s\" has no rule %s without parameters to start at%s", program->name, symbol,
                    suggestion(symbol, &known));
    }
    return symbol;
}

void run_add_source(Run *run, const char *name, Source *source)
{
    run->start = start_symbol(run);
    seq_push(run->layers, (Layer){.name = name, .source = source, .grammar = run->grammar, .by_row = true});
}

void run_set_srid(Run *run, int srid)
{
    if (srid != run->srid) {
        run->srid = srid;
        define_attributes(run); /* one may be a position */
    }
    run->context = context_open(run);
}

void *run_cache(Run *run, const char *key, size_t size)
{
    void *cache = dictionary_get(&run->caches, key);
    if (!cache) {
        Arena *outer = arena_switch(run->arena);
        cache = allocate_zeroed(1, size);
        dictionary_set(&run->caches, text_printf("%s", key), cache);
        arena_switch(outer);
    }
    return cache;
}

void run_warn(Run *run, const char *message)
{
    enum { MAX_WARNINGS = 20 };
    each_item (warning, run->warnings)
        if (strcmp(*warning, message) == 0)
            return;
    Arena *outer = arena_switch(run->arena);
    if (run->warnings.count < MAX_WARNINGS)
        seq_push(run->warnings, text_printf("%s", message));
    arena_switch(outer);
}
