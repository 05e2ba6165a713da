/* Checks definitions as they are first needed, and functions with the calls of them. */
#include "compiler/check/check.h"
#include "base/bytes.h"

bool names_hold(const Names *names, const char *name)
{
    each_item (own, *names)
        if (strcmp(*own, name) == 0)
            return true;
    return false;
}

void names_include(Names *names, const Names *more)
{
    for (int i = 0; i < more->count; i++)
        if (!names_hold(names, more->items[i]))
            seq_push(*names, more->items[i]);
}

bool check_referent(Checker *checker, const Term *term, Definition *definition)
{
    bool may_recur = definition->type == DEFINE_FUNCTION && definition->began > checker->attribute_began;
    if (definition->checking && !(may_recur && definition->result)) {
        program_error(checker->program, term->at, "%s is defined in terms of itself%s", definition->name,
                      may_recur
                          ? text_printf(", so it must say what type it gives, as in %s(...) float := ...",
                                        definition->name)
                          : "");
        return false;
    }
    if (!definition->checking)
        check_definition(checker, definition);
    return !definition->broken;
}

void check_function_call(Checker *checker, Term *call)
{
    const Definition *function = call->definition;
    if (!check_referent(checker, call, call->definition))
        return;
    call->kind = function->checking ? function->result : function->value->kind;
    call->whole = !function->result && function->value->whole;
    call->uses |= function->value->uses;
    names_include(&checker->definition->asks, &function->asks);
    checker->definition->recursive |= function->checking || function->recursive;
}

/* The functions that call back into this one were checked before it was known what this one reads. */
static void share_round_cycle(Program *program, const Definition *function)
{
    each_item (other, program->functions)
        if ((*other)->recursive && (*other)->began > function->began) {
            (*other)->value->uses |= function->value->uses;
            names_include(&(*other)->asks, &function->asks);
        }
}

static void check_function(Checker *checker, Definition *function)
{
    check_term(checker, function->value);
    if (function->result)
        function->value = term_as(checker, function->value, function->result,
                                  text_printf("the result of %s", function->name));
    require_type(checker, function->value);
    restrict_term(checker, function->value, OF_SHAPE, "in a function, unless it is passed as an argument");
    if (function->annotations.count)
        program_error(checker->program, function->annotations.items[0]->at,
                      "expected an operator or a semicolon; only an attribute takes hints");
    function->broken = function->value->kind == KIND_UNKNOWN;
    if (function->recursive)
        share_round_cycle(checker->program, function);
}

/* Makes parameters of what a value reads from around it, and `call`'s further operands of the same. */
static void capture(Checker *checker, Term *term, Definition *function, Term *call)
{
    each_item (operand, term->operands)
        capture(checker, *operand, function, call);
    bool outer = term->type == TERM_CURRENT && term->kind != KIND_SHAPE;
    each_item (slot, checker->visible)
        outer |= term->type == TERM_VARIABLE &&
                 strcmp(checker->definition->variables.items[*slot].name, term->text) == 0;
    if (!outer)
        return;
    Term *operand = term_new(term->type, term->at, term->text, term->kind);
    term->type = TERM_VARIABLE;
    each_item (parameter, function->variables)
        if (strcmp(parameter->name, term->text) == 0)
            return;
    check_term(checker, operand);
    seq_push(call->operands, operand);
    call->uses |= operand->uses;
    seq_push(function->variables,
             (Parameter){.name = term->text, .kind = operand->kind, .fallback = operand->whole ? "" : NULL});
}

/* The value becomes a function of the item, since an SQL expression has no loop. */
void check_each(Checker *checker, Term *term)
{
    Term *items = term->operands.items[0];
    require_type(checker, items);
    if (!(items->kind & KIND_ARRAY)) {
        if (items->kind)
            program_error(checker->program, items->at, "FOR goes through an array, and this is %s",
                          kind_name(items->kind));
        return;
    }
    Definition *function = NEW(Definition);
    *function = (Definition){.type = DEFINE_FUNCTION,
                             .at = term->at,
                             .name = "for",
                             .value = term->operands.items[--term->operands.count],
                             .order = checker->program->functions.count};
    seq_push(checker->program->functions, function);
    seq_push(function->variables, (Parameter){.name = term->text, .kind = kind_item(items->kind)});
    capture(checker, function->value, function, term);
    function->arity = function->variables.count;
    term->definition = function;
    check_function_call(checker, term);
    if (term->kind & KIND_ARRAY)
        program_error(checker->program, term->at, "an array cannot hold arrays");
    term->kind = term->kind && !(term->kind & KIND_ARRAY) ? term->kind | KIND_ARRAY : KIND_UNKNOWN;
    term->whole = false;
}

void check_definition(Checker *checker, Definition *definition)
{
    if (definition->checked || definition->broken)
        return;
    Checker inner = *checker;
    inner.definition = definition;
    inner.visible.count = inner.visible.capacity = 0;
    inner.allowed = OF_SHAPE;
    inner.own_tags = NULL;
    if (definition->arity > MAX_PARAMETERS)
        program_error(checker->program, definition->at, "this passes the limit of %d parameters",
                      MAX_PARAMETERS);
    for (int i = 0; i < definition->arity && i < MAX_PARAMETERS; i++) {
        for (int j = 0; j < i; j++)
            if (strcmp(definition->variables.items[i].name, definition->variables.items[j].name) == 0)
                program_error(checker->program, definition->at, "%s has two parameters named %s",
                              definition->name, definition->variables.items[i].name);
        seq_push(inner.visible, i);
    }

    definition->checking = true;
    definition->began = ++*checker->begun;
    if (definition->type == DEFINE_RULE)
        check_rule(&inner, definition);
    else if (definition->type == DEFINE_LAYER)
        check_layer(&inner, definition);
    else if (definition->type == DEFINE_ATTRIBUTE)
        check_attribute_definition(&inner, definition);
    else
        check_function(&inner, definition);
    definition->checking = false;
    definition->checked = true;
}
