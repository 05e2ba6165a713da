#include "server/bindings/binding.h"

static void load(Call *call, const Val *a, bool custom)
{
    if (!call->loading)
        refuse(FAULT_VALUE, "a source is loaded only at the start of a layer");
    *call->loading = (Loading){
        .table = a[0].text, .boundary = a[1].region, .key = a[2].text, .geom = a[3].text, .custom = custom};
}

BIND_SHAPE_OP(load_source)
{
    load(call, a, false);
}

BIND_SHAPE_OP(load_custom_source)
{
    load(call, a, true);
}

BIND_SHAPE_OP(load_squares)
{
    if (!(a[1].number >= 1))
        refuse(FAULT_VALUE, "the size must be at least 1 m");
    load(call, (Val[]){a[0], {0}, {0}, {0}}, false);
    call->loading->square = a[1].number;
}
