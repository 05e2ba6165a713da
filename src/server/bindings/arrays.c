/* Arrays that are built as a rule runs. */
#include "server/bindings/binding.h"

enum { MAX_ITEMS = 100000 };

static Val *room_for(double count)
{
    if (count > MAX_ITEMS)
        refuse(FAULT_LIMIT, "an array passes the limit of %d items", MAX_ITEMS);
    return NEW_ARRAY(Val, (size_t)count);
}

/* A last number that rounding leaves just out of reach still counts. */
static double series_length(double span, double step)
{
    if (step == 0)
        refuse(FAULT_VALUE, "the step is 0");
    return greater(floor(span / step + 1e-9) + 1, 0);
}

BIND_FUNCTION(series_of_integers)
{
    __int128 first = a[0].integer, step = a[2].integer;
    double count = series_length((double)(a[1].integer - first), (double)step);
    Val *items = room_for(count);
    for (int i = 0; i < count; i++)
        items[i] = val_integer((int64)(first + i * step));
    return val_array(KIND_INTEGER, items, (int)count);
}

BIND_FUNCTION(series_of_floats)
{
    double count = series_length(a[1].number - a[0].number, a[2].number);
    Val *items = room_for(count);
    for (int i = 0; i < count; i++) {
        double number = a[0].number + i * a[2].number;
        items[i] = val_float(fabs(number - a[1].number) <= fabs(a[2].number) * 1e-9 ? a[1].number : number);
    }
    return val_array(KIND_FLOAT, items, (int)count);
}

static Val array_of(const Val *item)
{
    return val_array(item->kind, item, 1);
}

BIND_FUNCTION(copies_of_items)
{
    double count = (double)Max(a[1].integer, 0) * a[0].count;
    Val *items = room_for(count);
    for (int i = 0; i < count; i++)
        items[i] = a[0].items[i % a[0].count];
    return val_array(a[0].kind, items, (int)count);
}

BIND_FUNCTION(copies)
{
    return bind_copies_of_items(call, (Val[]){array_of(&a[0]), a[1]});
}

BIND_FUNCTION(append_items)
{
    int count = a[0].count + a[1].count;
    Val *items = room_for(count);
    for (int i = 0; i < count; i++)
        items[i] = i < a[0].count ? a[0].items[i] : a[1].items[i - a[0].count];
    return val_array(a[0].kind, items, count);
}

BIND_FUNCTION(append_item)
{
    return bind_append_items(call, (Val[]){a[0], array_of(&a[1])});
}

BIND_FUNCTION(some_items)
{
    int64 first = Max(a[1].integer, 1), last = a[2].null ? a[0].count : Min(a[2].integer, a[0].count);
    return first > last ? val_array(a[0].kind, NULL, 0)
                        : val_array(a[0].kind, a[0].items + first - 1, (int)(last - first + 1));
}

BIND_FUNCTION(reverse_items)
{
    Val *items = NEW_ARRAY(Val, a[0].count);
    for (int i = 0; i < a[0].count; i++)
        items[i] = a[0].items[a[0].count - 1 - i];
    return val_array(a[0].kind, items, a[0].count);
}

BIND_FUNCTION(filter_items)
{
    if (a[0].count != a[1].count)
        refuse(FAULT_VALUE, "there are %d items and %d conditions", a[0].count, a[1].count);
    Val *items = NEW_ARRAY(Val, a[0].count);
    int count = 0;
    for (int i = 0; i < a[0].count; i++)
        if (a[1].items[i].truth)
            items[count++] = a[0].items[i];
    return val_array(a[0].kind, items, count);
}

static int by_number(const void *left, const void *right)
{
    double a = ((const Val *)left)->number, b = ((const Val *)right)->number;
    return (a > b) - (a < b);
}

BIND_FUNCTION(sort_numbers)
{
    Val *items = COPY(Val, a[0].items, a[0].count);
    qsort(items, a[0].count, sizeof(Val), by_number);
    return val_array(KIND_FLOAT, items, a[0].count);
}

BIND_FUNCTION(sum_numbers)
{
    double sum = 0;
    for (int i = 0; i < a[0].count; i++)
        sum += a[0].items[i].number;
    return val_float(sum);
}

BIND_FUNCTION(split_text)
{
    if (!*a[1].text)
        refuse(FAULT_VALUE, "the separator is empty");
    SEQ(Val) parts = {0};
    for (const char *start = *a[0].text ? a[0].text : NULL; start;) {
        const char *stop = strstr(start, a[1].text), *end = stop ? stop : start + strlen(start);
        while (start < end && *start == ' ')
            start++;
        while (end > start && end[-1] == ' ')
            end--;
        seq_push(parts, val_text(text_copy(start, end - start)));
        start = stop ? stop + strlen(a[1].text) : NULL;
    }
    return val_array(KIND_TEXT, parts.items, parts.count);
}
