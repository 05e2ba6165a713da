/* Matches calls to built-ins, rules and functions, and converts their arguments. */
#include <ctype.h>
#include <strings.h>

#include "compiler/check/check.h"
#include "base/bytes.h"
#include "geometry/color.h"

enum { UNFIT = 1000 };

static int kind_cost(Kind from, Kind to)
{
    if (from == to || from == KIND_UNKNOWN || to == KIND_UNKNOWN)
        return 0;
    if (to == KIND_ANY)
        return 5;
    if (from == KIND_NULL || (from == (KIND_NULL | KIND_ARRAY) && to & KIND_ARRAY))
        return 0;
    if ((from & KIND_ARRAY) != (to & KIND_ARRAY))
        return UNFIT;
    bool number = kind_item(from) == KIND_INTEGER || kind_item(from) == KIND_FLOAT;
    if (number && kind_item(to) == KIND_FLOAT)
        return 1;
    if (number && kind_item(to) == KIND_PIECE)
        return 3;
    return from == KIND_TEXT && to == KIND_COLOR ? 3 : UNFIT;
}

/* With `as_integer`, a float that stands for an integer attribute counts as an integer. */
static int term_cost(const Term *term, Kind to, bool as_integer)
{
    return kind_cost(term->whole && as_integer ? KIND_INTEGER : term->kind, to);
}

Term *term_call(BuiltinId id, Term *argument)
{
    const Builtin *builtin = &builtins()[id];
    Term *call = term_new(TERM_CALL, argument->at, builtin->id, builtin->result);
    call->builtin = builtin;
    call->uses = argument->uses;
    seq_push(call->operands, argument);
    return call;
}

static Term *converted(Checker *checker, Term *term, Kind to)
{
    Color color;
    if (term->kind == to || term->kind == KIND_UNKNOWN || to == KIND_UNKNOWN || to == KIND_ANY)
        return term;
    if (term->kind == KIND_NULL)
        return term_new(TERM_LITERAL, term->at, NULL, to);
    if (term->type == TERM_ARRAY) {
        each_item (item, term->operands)
            *item = converted(checker, *item, kind_item(to));
        term->kind = to;
        return term;
    }
    if (to == KIND_INTEGER)
        return term_call(BUILTIN_whole, term);
    if (to == KIND_COLOR) {
        if (term->type == TERM_LITERAL && term->text && !color_parse(term->text, &color))
            program_error(checker->program, term->at, "'%s' is no colour; write '#rrggbb' or a CSS name",
                          term->text);
        return term_call(BUILTIN_rgba_of_text, term);
    }
    if (kind_item(to) == KIND_PIECE)
        return term_call(to & KIND_ARRAY ? BUILTIN_fixed_sizes : BUILTIN_fixed_size,
                         converted(checker, term, KIND_FLOAT | (to & KIND_ARRAY)));
    if (term->type == TERM_LITERAL)
        return term_new(TERM_LITERAL, term->at, term->text, to);
    Term *cast = term_new(TERM_CAST, term->at, NULL, to);
    cast->uses = term->uses;
    seq_push(cast->operands, term);
    return cast;
}

Term *term_as(Checker *checker, Term *term, Kind kind, const char *what)
{
    if (term_cost(term, kind, false) < UNFIT || term_cost(term, kind, true) < UNFIT)
        return converted(checker, term, kind);
    program_error(checker->program, term->at, "%s is %s, and this is %s", what, kind_name(kind),
                  kind_name(term->kind));
    return term_new(TERM_LITERAL, term->at, NULL, KIND_UNKNOWN);
}

static Kind wider(Kind a, Kind b)
{
    return a == KIND_UNKNOWN || kind_cost(a, b) < UNFIT ? b : a;
}

static bool is_whole(const Term *term)
{
    return term->whole || term->kind == KIND_INTEGER || term->kind == KIND_NULL;
}

Kind unify(Checker *checker, Term **terms, int count, bool *whole)
{
    Kind kind = KIND_NULL;
    *whole = true;
    for (int i = 0; i < count; i++) {
        if (terms[i]->kind == KIND_UNKNOWN)
            return KIND_UNKNOWN;
        kind = wider(kind, terms[i]->kind);
        *whole &= is_whole(terms[i]);
    }
    *whole &= kind == KIND_FLOAT;
    for (int i = 0; i < count; i++) {
        if (kind_cost(terms[i]->kind, kind) >= UNFIT) {
            program_error(checker->program, terms[i]->at, "this is %s, and what goes with it is %s",
                          kind_name(terms[i]->kind), kind_name(kind));
            return KIND_UNKNOWN;
        }
        terms[i] = converted(checker, terms[i], kind);
    }
    return kind;
}

/* A call's arguments, laid against one signature. */
typedef struct Fit {
    const Builtin *builtin;
    Definition *definition;
    Parameters parameters;
    int *slots; /* the parameter that each argument goes to */
    Kind same;  /* what T stands for */
    int cost;
} Fit;

static Kind wanted(const Fit *fit, int slot)
{
    Kind kind = fit->parameters.items[slot].kind;
    return kind_item(kind) == KIND_SAME ? fit->same | (kind & KIND_ARRAY) : kind;
}

static bool assign_slots(Fit *fit, const Terms *arguments, bool variadic)
{
    int count = fit->parameters.count;
    bool *given = NEW_ZEROED(bool, count);
    fit->slots = NEW_ARRAY(int, arguments->count);
    for (int i = 0; i < arguments->count; i++) {
        const char *label = arguments->items[i]->label;
        int slot = label ? 0 : variadic && i >= count ? count - 1 : i;
        while (label && slot < count && strcasecmp(label, fit->parameters.items[slot].name) != 0)
            slot++;
        if (slot >= count || (given[slot] && !(variadic && slot == count - 1)))
            return false;
        given[slot] = true;
        fit->slots[i] = slot;
    }
    for (int slot = 0; slot < count; slot++)
        if (!given[slot] && !fit->parameters.items[slot].fallback)
            return false;
    return true;
}

static void weigh(Fit *best, Fit fit, const Terms *arguments, bool as_integer)
{
    if (!assign_slots(&fit, arguments, fit.builtin && fit.builtin->variadic))
        return;
    for (int i = 0; i < arguments->count; i++) {
        Kind kind = fit.parameters.items[fit.slots[i]].kind;
        if (kind_item(kind) == KIND_SAME) {
            fit.same = wider(fit.same, kind_item(arguments->items[i]->kind));
            fit.cost += 2;
        }
    }
    if (fit.same == KIND_NULL)
        fit.same = KIND_TEXT;
    for (int i = 0; i < arguments->count && fit.cost < UNFIT; i++)
        fit.cost += term_cost(arguments->items[i], wanted(&fit, fit.slots[i]), as_integer) >= UNFIT ? UNFIT
                    : i < MAX_PARAMETERS
                        ? term_cost(arguments->items[i], wanted(&fit, fit.slots[i]), as_integer)
                        : 0;
    if (fit.cost < best->cost)
        *best = fit;
}

static Term *fallback_term(const Parameter *parameter, Place at)
{
    const char *text = parameter->fallback;
    if (strcmp(text, "null") == 0)
        return term_new(TERM_LITERAL, at, NULL, parameter->kind);
    if (*text == '\'')
        return term_new(TERM_LITERAL, at, text_copy(text + 1, strlen(text) - 2), KIND_TEXT);
    return term_new(TERM_LITERAL, at, text, parameter->kind == KIND_PIECE ? KIND_FLOAT : parameter->kind);
}

/* Rewrites the call's operands as one for each parameter. */
static void apply(Checker *checker, Term *call, const Fit *fit)
{
    int count = fit->parameters.count;
    Terms operands = {NEW_ZEROED(Term *, count), count, count};
    bool variadic = fit->builtin && fit->builtin->variadic;
    if (variadic)
        operands.items[count - 1] = term_new(TERM_ARRAY, call->at, NULL, wanted(fit, count - 1) | KIND_ARRAY);
    for (int i = 0; i < call->operands.count; i++) {
        int slot = fit->slots[i];
        Term *argument = converted(checker, call->operands.items[i], wanted(fit, slot));
        if (variadic && slot == count - 1) {
            seq_push(operands.items[slot]->operands, argument);
            operands.items[slot]->uses |= argument->uses;
        } else {
            operands.items[slot] = argument;
        }
    }
    for (int slot = 0; slot < count; slot++) {
        const Parameter *parameter = &fit->parameters.items[slot];
        if (!operands.items[slot])
            operands.items[slot] = converted(checker, fallback_term(parameter, call->at), parameter->kind);
        const Term *operand = operands.items[slot];
        if (parameter->meaning && (operand->type != TERM_LITERAL || operand->text))
            seq_push(checker->program->references[parameter->meaning], operands.items[slot]);
        if (parameter->meaning == MEANS_SYMBOL && (operand->type != TERM_LITERAL || operand->text))
            seq_push(checker->definition->asks, operand->type == TERM_LITERAL ? operand->text : "*");
    }
    call->operands = operands;
}

static bool has_unknown(const Terms *terms)
{
    each_item (term, *terms)
        if ((*term)->kind == KIND_UNKNOWN)
            return true;
    return false;
}

static void put_signature(Bytes *text, const char *name, const Parameters *parameters)
{
    bytes_printf(text, "%s%s(", text->size ? " or " : "", name);
    each_item (parameter, *parameters)
        bytes_printf(text, "%s%s %s%s%s", parameter == parameters->items ? "" : ", ", parameter->name,
                     kind_name(parameter->kind), parameter->fallback ? " = " : "",
                     parameter->fallback ? parameter->fallback : "");
    bytes_u8(text, ')');
}

static void report_misfit(Checker *checker, const Term *call, Bytes *signatures)
{
    Bytes given = {0};
    each_item (argument, call->operands)
        bytes_printf(&given, "%s%s%s%s", given.size ? ", " : "", (*argument)->label ? (*argument)->label : "",
                     (*argument)->label ? " => " : "", kind_name((*argument)->kind));
    if (checker->condition)
        bytes_printf(&given, "%sboolean", given.size ? ", " : "");
    if (!has_unknown(&call->operands))
        program_error(checker->program, call->at, "%s does not take (%s); use %s", call->text,
                      bytes_text(&given), bytes_text(signatures));
}

static void report_no_builtin(Checker *checker, const Term *call, bool operation)
{
    Bytes signatures = {0};
    Names known = {0};
    Builtins named = builtins_named(call->text);
    each_item (builtin, named)
        if (((*builtin)->role != ROLE_FUNCTION) == operation)
            put_signature(&signatures, call->text, &(*builtin)->parameters);
    for (const Builtin *builtin = builtins(); builtin < builtins() + BUILTIN_COUNT; builtin++)
        each_item (name, builtin->names)
            if ((builtin->role != ROLE_FUNCTION) == operation && !(builtin->flags & HIDDEN) &&
                isalpha((unsigned char)**name))
                seq_push(known, *name);
    each_item (function, checker->program->functions)
        if (!operation && (*function)->function)
            seq_push(known, (*function)->name);

    if (signatures.size)
        report_misfit(checker, call, &signatures);
    else if (named.count)
        program_error(checker->program, call->at,
                      operation ? "%s is a function, not an operation: its value must go to something"
                                : "%s is an operation, not a function: it has no value",
                      call->text);
    else
        program_error(checker->program, call->at, "unknown %s %s%s", operation ? "operation" : "function",
                      call->text, suggestion(call->text, &known));
}

static Fit best_builtin(const Term *call, bool operation, bool as_integer)
{
    Fit best = {.cost = UNFIT};
    Builtins named = builtins_named(call->text);
    each_item (builtin, named)
        if (((*builtin)->role != ROLE_FUNCTION) == operation)
            weigh(&best, (Fit){.builtin = *builtin, .parameters = (*builtin)->parameters}, &call->operands,
                  as_integer);
    return best;
}

void resolve_builtin(Checker *checker, Term *call, bool operation)
{
    Fit fit = best_builtin(call, operation, true);
    if (!fit.builtin) {
        report_no_builtin(checker, call, operation);
        return;
    }
    if (has_unknown(&call->operands))
        return;

    /* Arithmetic on an integer attribute is done in floats, and stays whole. */
    bool whole = fit.builtin->result == KIND_INTEGER;
    Fit in_floats = best_builtin(call, operation, false);
    if (in_floats.builtin && fit.builtin->flags & PURE)
        fit = in_floats;
    Kind result = fit.builtin->result;
    if (result == KIND_SAME) {
        whole = true;
        for (int i = 0; i < call->operands.count; i++)
            whole &= kind_item(fit.parameters.items[fit.slots[i]].kind) != KIND_SAME ||
                     is_whole(call->operands.items[i]);
    }
    apply(checker, call, &fit);
    call->builtin = fit.builtin;
    call->kind = kind_item(result) == KIND_SAME ? fit.same | (result & KIND_ARRAY) : result;
    call->whole = whole && call->kind == KIND_FLOAT;
    call->uses |=
        (fit.builtin->flags & CHANCE ? USES_CHANCE : 0) | (fit.builtin->flags & BY_ROW ? USES_ROW : 0);
}

static Parameters parameters_of(const Definition *definition)
{
    return (Parameters){definition->variables.items, definition->arity, 0};
}

void resolve_definition(Checker *checker, Term *call, Definition *candidates)
{
    Fit best = {.cost = UNFIT};
    for (Definition *each = candidates; each; each = each->overload)
        weigh(&best, (Fit){.definition = each, .parameters = parameters_of(each)}, &call->operands, true);
    if (best.definition) {
        apply(checker, call, &best);
        call->definition = best.definition;
        return;
    }
    Bytes signatures = {0};
    for (const Definition *each = candidates; each && signatures.size < 1000; each = each->overload) {
        Parameters parameters = parameters_of(each);
        put_signature(&signatures, each->name, &parameters);
    }
    report_misfit(checker, call, &signatures);
}

const Definition *rule_taking(const Definition *rules, const Kind *kinds, int count)
{
    const Definition *best = NULL;
    int least = UNFIT;
    for (; rules && least > 0; rules = rules->overload) {
        int cost = rules->arity == count ? 0 : UNFIT;
        for (int i = 0; i < count && cost < UNFIT; i++) {
            Kind to = rules->variables.items[i].kind;
            cost += kinds[i] == to ? 0 : kinds[i] == KIND_INTEGER && to == KIND_FLOAT ? 1 : UNFIT;
        }
        if (cost < least)
            least = cost, best = rules;
    }
    return best;
}
