#include "server/bindings/binding.h"

#include "common/int.h"

#include "base/hash.h"

static Val checked(bool (*overflows)(int64, int64, int64 *), int64 a, int64 b)
{
    int64 result = 0;
    if (overflows(a, b, &result))
        refuse(FAULT_VALUE, "an integer overflowed");
    return val_integer(result);
}

static double divisor(double value)
{
    if (value == 0)
        refuse(FAULT_VALUE, "division by zero");
    return value;
}

static Datum float_result(FunctionCallInfo fcinfo, double number)
{
    fcinfo->isnull = PG_ARGISNULL(0) || PG_ARGISNULL(1) || !isfinite(number);
    return Float8GetDatum(number);
}

static Datum boolean_result(FunctionCallInfo fcinfo, bool truth)
{
    fcinfo->isnull = PG_ARGISNULL(0) || PG_ARGISNULL(1);
    return BoolGetDatum(truth);
}

#define BIND_OPERATOR(id, operator, result)                                                                  \
    BIND_DIRECT(id)                                                                                          \
    {                                                                                                        \
        return result##_result(fcinfo, PG_GETARG_FLOAT8(0) operator PG_GETARG_FLOAT8(1));                    \
    }

BIND_OPERATOR(add, +, float)
BIND_OPERATOR(subtract, -, float)
BIND_OPERATOR(multiply, *, float)
BIND_OPERATOR(equal, ==, boolean)
BIND_OPERATOR(unequal, !=, boolean)
BIND_OPERATOR(less, <, boolean)
BIND_OPERATOR(at_most, <=, boolean)
BIND_OPERATOR(more, >, boolean)
BIND_OPERATOR(at_least, >=, boolean)

BIND_DIRECT(divide)
{
    if (PG_GETARG_FLOAT8(1) == 0 && !PG_ARGISNULL(0) && !PG_ARGISNULL(1) && current_call)
        current_call->null_reason = "division by zero";
    return float_result(fcinfo, PG_GETARG_FLOAT8(0) / PG_GETARG_FLOAT8(1));
}

static bool texts_equal(FunctionCallInfo fcinfo)
{
    if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
        return false;
    const text *a = PG_GETARG_TEXT_PP(0), *b = PG_GETARG_TEXT_PP(1);
    return VARSIZE_ANY_EXHDR(a) == VARSIZE_ANY_EXHDR(b) &&
           memcmp(VARDATA_ANY(a), VARDATA_ANY(b), VARSIZE_ANY_EXHDR(a)) == 0;
}

BIND_DIRECT(same_text)
{
    return boolean_result(fcinfo, texts_equal(fcinfo));
}

BIND_DIRECT(different_text)
{
    return boolean_result(fcinfo, !texts_equal(fcinfo));
}

BIND_FUNCTION(add_integers)
{
    return checked(pg_add_s64_overflow, a[0].integer, a[1].integer);
}

BIND_FUNCTION(subtract_integers)
{
    return checked(pg_sub_s64_overflow, a[0].integer, a[1].integer);
}

BIND_FUNCTION(negate_integer)
{
    return checked(pg_sub_s64_overflow, 0, a[0].integer);
}

BIND_FUNCTION(negate)
{
    return val_float(-a[0].number);
}

BIND_FUNCTION(multiply_integers)
{
    return checked(pg_mul_s64_overflow, a[0].integer, a[1].integer);
}

BIND_FUNCTION(remainder_integers)
{
    return val_integer(divisor((double)a[1].integer) == -1 ? 0 : a[0].integer % a[1].integer);
}

BIND_FUNCTION(remainder)
{
    return val_float(fmod(a[0].number, divisor(a[1].number)));
}

BIND_FUNCTION(same)
{
    if (a[0].kind > KIND_UV)
        refuse(FAULT_VALUE, "a %s cannot be compared", kind_name(a[0].kind));
    if (a[0].kind == KIND_INTEGER)
        return val_boolean(a[0].integer == a[1].integer);
    if (a[0].kind == KIND_FLOAT)
        return val_boolean(a[0].number == a[1].number);
    if (a[0].kind == KIND_VECTOR) {
        Vec3 left = a[0].vector, right = a[1].vector;
        return val_boolean(rounded(left.x) == rounded(right.x) && rounded(left.y) == rounded(right.y) &&
                           rounded(left.z) == rounded(right.z));
    }
    return val_boolean(strcmp(val_to_text(&a[0]), val_to_text(&a[1])) == 0);
}

BIND_FUNCTION(different)
{
    return val_boolean(!bind_same(call, a).truth);
}

BIND_FUNCTION(same_items)
{
    bool same = a[0].count == a[1].count;
    for (int i = 0; same && i < a[0].count; i++)
        same = bind_same(call, (Val[]){a[0].items[i], a[1].items[i]}).truth;
    return val_boolean(same);
}

BIND_FUNCTION(different_items)
{
    return val_boolean(!bind_same_items(call, a).truth);
}

BIND_FUNCTION(concatenate)
{
    const char *left = val_to_text(&a[0]), *right = val_to_text(&a[1]);
    if (strlen(left) + strlen(right) > MAX_SOURCE_BYTES)
        refuse(FAULT_LIMIT, "a text passes the limit of %d bytes", MAX_SOURCE_BYTES);
    return val_text(text_printf("%s%s", left, right));
}

BIND_FUNCTION(item)
{
    if (a[0].null || a[1].null)
        return NULL_VAL;
    if (a[1].integer < 1 || a[1].integer > a[0].count)
        refuse(FAULT_VALUE, "there is no item %lld among %d", (long long)a[1].integer, a[0].count);
    return a[0].items[a[1].integer - 1];
}

BIND_FUNCTION(to_text)
{
    return a[0].null ? NULL_VAL : val_text(val_to_text(&a[0]));
}

BIND_FUNCTION(random_integer)
{
    uint64 low = Min(a[0].integer, a[1].integer), choices = Max(a[0].integer, a[1].integer) - low + 1;
    uint64 chance = call_chance(call);
    return val_integer((int64)(low + (choices ? chance % choices : chance)));
}

BIND_FUNCTION(random_float)
{
    return val_float(a[0].number + (a[1].number - a[0].number) * unit_chance(call_chance(call)));
}
