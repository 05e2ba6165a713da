#include "server/binding.h"

static Val record_of(const Face *face)
{
    return (Val){KIND_RECORD, !face || !face->origin, .row = face ? row_of(face) : NULL};
}

BIND_FUNCTION(record_of_polygon)
{
    return record_of(a[0].face);
}

BIND_FUNCTION(record_of_shape)
{
    return record_of(a[0].view->mesh.count ? a[0].view->mesh.faces : NULL);
}

BIND_FUNCTION(field_text)
{
    const char *text = row_required_field(a[0].row, a[1].text);
    if (!text)
        refuse(FAULT_VALUE, "field \"%s\" is NULL", a[1].text);
    return val_text(text);
}

BIND_FUNCTION(field_float)
{
    const char *text = bind_field_text(call, a).text;
    double number = 0;
    if (!text_to_number(text, &number))
        refuse(FAULT_VALUE, "field \"%s\" is '%s', which is no number", a[1].text, text);
    return val_float(number);
}

BIND_FUNCTION(field_integer)
{
    return val_rounded(bind_field_float(call, a).number);
}

BIND_POLYGON_OP(report_float)
{
    if (call->row)
        seq_push(call->reports, (Report){call->row, a[0].text, a[1]});
    mesh_add(out, face);
}
