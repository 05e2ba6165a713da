#include "server/context/ranges.h"

typedef struct Estimate {
    const Grammar *grammar;
    int budget; /* of calls to follow, since functions that each call another twice never end */
} Estimate;

static Range estimate(Estimate *state, const Term *term, const Range *variables);

static bool is_none(Range range)
{
    return range.low > range.high;
}

static Range of_value(const Val *value)
{
    if (!value)
        return ANY_NUMBER;
    if (value->null)
        return NO_NUMBER;
    if (value->kind == KIND_FLOAT || value->kind == KIND_INTEGER) {
        double number = value->kind == KIND_FLOAT ? value->number : (double)value->integer;
        return (Range){number, number};
    }
    return ANY_NUMBER;
}

static Range sum(Range a, Range b)
{
    return is_none(a) || is_none(b) ? NO_NUMBER : (Range){a.low + b.low, a.high + b.high};
}

static Range negated(Range range)
{
    return (Range){-range.high, -range.low};
}

static Range product(Range a, Range b)
{
    Range all = NO_NUMBER;
    for (int i = 0; i < 4 && !is_none(a) && !is_none(b); i++) {
        double x = i & 1 ? a.low : a.high, y = i & 2 ? b.low : b.high, one = x == 0 || y == 0 ? 0 : x * y;
        all = range_join(all, (Range){one, one});
    }
    return all;
}

static Range of_builtin(BuiltinId id, const Range *a, int count)
{
    Range any = NO_NUMBER;
    for (int i = 0; i < count; i++)
        any = range_join(any, a[i]);
    switch (id) {
    case BUILTIN_add:
    case BUILTIN_add_integers:
    case BUILTIN_vector_sum: return sum(a[0], a[1]);
    case BUILTIN_subtract:
    case BUILTIN_subtract_integers:
    case BUILTIN_vector_difference: return sum(a[0], negated(a[1]));
    case BUILTIN_negate:
    case BUILTIN_negate_integer:
    case BUILTIN_vector_negated: return negated(a[0]);
    case BUILTIN_multiply:
    case BUILTIN_multiply_integers:
    case BUILTIN_vector_times:
    case BUILTIN_times_vector: return product(a[0], a[1]);
    case BUILTIN_divide:
        return a[1].low > 0 || a[1].high < 0 ? product(a[0], (Range){1 / a[1].high, 1 / a[1].low})
                                             : ANY_NUMBER;
    case BUILTIN_min_floats:
    case BUILTIN_min_integers: return (Range){any.low, lesser(a[0].high, a[1].high)};
    case BUILTIN_max_floats:
    case BUILTIN_max_integers: return (Range){greater(a[0].low, a[1].low), any.high};
    case BUILTIN_clamp_float:
    case BUILTIN_clamp_integer: return range_join(a[1], a[2]);
    case BUILTIN_within: return (Range){0, greater(0, a[1].high)};
    case BUILTIN_abs_float:
    case BUILTIN_abs_integer: return (Range){0, range_size(a[0])};
    case BUILTIN_vector: return range_join(a[0], a[1]);
    case BUILTIN_item:
    case BUILTIN_choose_weighted: return a[0];
    case BUILTIN_float_of_number:
    case BUILTIN_first_known:
    case BUILTIN_choose_among:
    case BUILTIN_choose_item:
    case BUILTIN_min_of_many:
    case BUILTIN_max_of_many:
    case BUILTIN_random_float:
    case BUILTIN_random_integer: return any;
    case BUILTIN_draw:
    case BUILTIN_sine:
    case BUILTIN_cosine:
    case BUILTIN_vector_normalized:
    case BUILTIN_normal_of_polygon: return (Range){-1, 1};
    default: return ANY_NUMBER;
    }
}

static Range of_call(Estimate *state, const Term *call, const Range *variables)
{
    if (--state->budget < 0)
        return ANY_NUMBER;
    const Terms *operands = &call->operands;
    if (call->builtin == &builtins()[BUILTIN_float_of_text] && text_equal(operands->items[0]->text, "") &&
        operands->items[0]->type == TERM_LITERAL)
        return NO_NUMBER; /* how rules spell NULL */
    int count = Max(operands->count, call->definition ? call->definition->variables.count : 0);
    Range *arguments = NEW_ARRAY(Range, count);
    for (int i = 0; i < count; i++)
        arguments[i] = i < operands->count ? estimate(state, operands->items[i], variables) : ANY_NUMBER;
    if (call->builtin)
        return of_builtin((BuiltinId)(call->builtin - builtins()), arguments, count);
    return call->definition && call->definition->value ? estimate(state, call->definition->value, arguments)
                                                       : ANY_NUMBER;
}

static Range estimate(Estimate *state, const Term *term, const Range *variables)
{
    check_stack_depth();
    Kind kind = kind_item(term->kind);
    if (term->type == TERM_LITERAL && !term->text)
        return NO_NUMBER;
    if (kind != KIND_FLOAT && kind != KIND_INTEGER && kind != KIND_VECTOR)
        return ANY_NUMBER;
    Range all = NO_NUMBER;
    switch (term->type) {
    case TERM_LITERAL:
    case TERM_ATTRIBUTE: return of_value(grammar_constant(state->grammar, term));
    case TERM_VARIABLE: return variables[term->variable];
    case TERM_CALL: return of_call(state, term, variables);
    case TERM_CAST:
        all = estimate(state, term->operands.items[0], variables);
        return kind == KIND_INTEGER ? (Range){floor(all.low), ceil(all.high)} : all;
    case TERM_IF:
    case TERM_ARRAY:
        each_item (operand, term->operands)
            if ((*operand)->kind != KIND_BOOLEAN)
                all = range_join(all, estimate(state, *operand, variables));
        return all;
    default: return ANY_NUMBER;
    }
}

Range range_of_term(const Grammar *grammar, const Term *term, const Range *variables)
{
    enum { MOST_CALLS = 500 };
    ArenaMark mark = arena_mark(current_arena);
    Range range = estimate(&(Estimate){grammar, MOST_CALLS}, term, variables);
    arena_release(current_arena, mark);
    return isnan(range.low) || isnan(range.high) ? ANY_NUMBER : range;
}
