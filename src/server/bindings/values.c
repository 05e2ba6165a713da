/* NULLs, chance, arrays and conversions. */
#include "server/bindings/binding.h"

#include "base/hash.h"

BIND_DIRECT(is_null)
{
    if (current_call)
        current_call->null_reason = NULL;
    return BoolGetDatum(PG_ARGISNULL(0));
}

BIND_DIRECT(settled)
{
    fcinfo->isnull = PG_ARGISNULL(0);
    if (current_call && !fcinfo->isnull)
        current_call->null_reason = NULL;
    return PG_GETARG_DATUM(0);
}

BIND_FUNCTION(first_known)
{
    for (int i = 0; i < a[0].count; i++)
        if (!a[0].items[i].null) {
            call->null_reason = NULL;
            return a[0].items[i];
        }
    return NULL_VAL;
}

BIND_FUNCTION(choose_item)
{
    return a[0].count ? a[0].items[call_chance(call) % a[0].count] : NULL_VAL;
}

BIND_FUNCTION(choose_among)
{
    return bind_choose_item(call, a);
}

BIND_FUNCTION(choose_weighted)
{
    const Val *weights = a[1].items;
    double total = 0;
    if (a[0].count != a[1].count)
        refuse(FAULT_VALUE, "there are %d options and %d weights", a[0].count, a[1].count);
    for (int i = 0; i < a[1].count; i++) {
        if (weights[i].number < 0)
            refuse(FAULT_VALUE, "a weight is negative");
        total += weights[i].number;
    }
    double roll = unit_chance(call_chance(call)) * total, below = 0;
    for (int i = 0; i < a[1].count; i++) {
        below += weights[i].number;
        if (roll < below)
            return a[0].items[i];
    }
    refuse(FAULT_VALUE, "no option has any weight");
}

BIND_FUNCTION(item_count)
{
    return a[0].null ? NULL_VAL : val_integer(a[0].count);
}

BIND_FUNCTION(index_of)
{
    for (int i = 0; i < a[0].count; i++)
        if (a[1].kind == KIND_TEXT ? text_equal(a[0].items[i].text, a[1].text)
                                   : bind_same(call, (Val[]){a[0].items[i], a[1]}).truth)
            return val_integer(i + 1);
    return val_integer(0);
}

BIND_FUNCTION(contains_item)
{
    return val_boolean(bind_index_of(call, a).integer > 0);
}

BIND_FUNCTION(is_one_of)
{
    return bind_contains_item(call, (Val[]){a[1], a[0]});
}

BIND_FUNCTION(integer_of_float)
{
    return val_rounded(a[0].number);
}

BIND_FUNCTION(integer_of_text)
{
    return val_rounded(bind_float_of_text(call, a).number);
}

BIND_FUNCTION(float_of_number)
{
    return a[0];
}

BIND_FUNCTION(float_of_text)
{
    double number = 0;
    if (!text_to_number(a[0].text, &number))
        refuse(FAULT_VALUE, "'%s' is no number", a[0].text);
    return val_float(number);
}

BIND_FUNCTION(within)
{
    return a[0].number > 0 && a[0].number <= a[1].number ? val_float(a[0].number) : NULL_VAL;
}

BIND_DIRECT(draw)
{
    double seed = PG_GETARG_FLOAT8(0) + 0.0; /* -0 is 0 */
    fcinfo->isnull = PG_ARGISNULL(0) || PG_ARGISNULL(1);
    return Float8GetDatum(unit_chance(mix(mix_bytes(0, &seed, sizeof seed), PG_GETARG_INT64(1))));
}
