#include "server/runtime/call.h"

#include "server/pg/crs.h"

#include "base/hash.h"
#include "server/runtime/unit.h"

void raise_outside_rule(void)
{
    raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, "Use pg3d_derive to apply rules to a geometry.",
                    "pg3d's built-ins run only inside a rule");
}

void call_fail(Call *call, const char *format, ...)
{
    if (call->failure)
        return;
    Bytes text = {0};
    va_list arguments;
    va_start(arguments, format);
    current_arena->limit = 0;
    bytes_vprintf(&text, format, arguments);
    va_end(arguments);
    call->failure = bytes_text(&text);
}

void call_fail_null(Call *call, const char *what)
{
    call_fail(call, "%s is NULL%s%s", what, call->null_reason ? ": " : "",
              call->null_reason ? call->null_reason : "");
}

uint64 call_chance(Call *call)
{
    /* In a shape that spans rows each row counts its own draws, so that the others do not matter. */
    Row *row = call->row;
    if (!row || call->shape->row)
        return mix(call->shape->path, call->draws++);
    if (row->drawn_in != call->drawing)
        row->drawn_in = call->drawing, row->draws = 0;
    return mix(mix(call->shape->path, row->seed), call->round << 32 | row->draws++);
}

void call_problem(Call *call, const char *kind, const char *format, ...)
{
    Bytes text = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(&text, format, arguments);
    va_end(arguments);
    if (call->run->unit)
        unit_note(call->run->unit, (Problem){call->row, kind, call->rule, call->line, bytes_text(&text)},
                  true);
}

double call_true_north(const Call *call)
{
    const Mesh *mesh = call->shape ? &call->shape->mesh : NULL;
    return mesh && mesh->count && call->run->srid > 0
               ? crs_true_north(call->run->srid, mesh->faces[0].points[0])
               : 0;
}
