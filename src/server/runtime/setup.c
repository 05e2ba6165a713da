#include "server/runtime/setup.h"

#include "utils/memutils.h"

#include "base/hash.h"
#include "server/project/parts.h"
#include "server/runtime/call.h"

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
    run->grammar = grammar_open(settings.rules_project ? settings.rules_project : settings.project,
                                settings.rules, false, settings.may_write);
    run->grammar->attributes = NEW_ZEROED(Val, run->grammar->program->attributes.count);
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
}

static void require_in(const Grammar *grammar, const char *project)
{
    for (Meaning meaning = MEANS_TEXTURE; meaning <= MEANS_BOUNDARY; meaning++) {
        const Terms *terms = &grammar->program->references[meaning];
        Names known = terms->count ? part_names(project, meaning) : (Names){0};
        each_item (term, *terms) {
            const Val *name = grammar_constant(grammar, *term);
            const char *missing =
                name && !name->null ? part_missing_among(&known, project, meaning, name->text) : NULL;
            if (missing)
                raise_error(ERRCODE_UNDEFINED_OBJECT, "\"%s\", line %d: %s", (*term)->at.file->name,
                            (*term)->at.line, missing);
        }
    }
}

void run_require_parts(const Run *run)
{
    each_item (grammar, run->grammars)
        require_in(*grammar, run->settings.project);
}
