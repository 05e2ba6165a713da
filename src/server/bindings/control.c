/* Values, calls and loops in generated code. */
#include "server/bindings/control.h"

#include "geometry/ewkb.h"
#include "base/hash.h"
#include "server/project/parts.h"
#include "server/project/types.h"
#include "server/runtime/region.h"

BIND_DIRECT(holds)
{
    Call *call = running_call();
    return BoolGetDatum(call_decides(call, PG_ARGISNULL(0), PG_GETARG_BOOL(0), PG_GETARG_INT64(1)));
}

BIND_DIRECT(steps)
{
    return Int64GetDatum(running_call()->successors.count);
}

BIND_FUNCTION(whole)
{
    if (a[0].number != rint(a[0].number))
        refuse(FAULT_VALUE, "%g stands where an integer is needed; write the attribute's default as a float",
               a[0].number);
    return val_rounded(a[0].number);
}

BIND_FUNCTION(known)
{
    return a[0];
}

BIND_FUNCTION(fixed_size)
{
    return (Val){KIND_PIECE, .piece.size = a[0].number};
}

BIND_FUNCTION(fixed_sizes)
{
    Val *sizes = NEW_ARRAY(Val, a[0].count);
    for (int i = 0; i < a[0].count; i++)
        sizes[i] = bind_fixed_size(call, &a[0].items[i]);
    return val_array(KIND_PIECE, sizes, a[0].count);
}

BIND_DIRECT(attribute)
{
    const Call *call = running_call();
    int index = index_within(PG_GETARG_INT64(0) + 1, call->grammar->program->attributes.count);
    if (!fcinfo->flinfo->fn_extra) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        fcinfo->flinfo->fn_extra = (void *)(intptr_t)kind_of_type(get_fn_expr_rettype(fcinfo->flinfo));
    const Val *value =
        call->handed && call->handed[index] ? call->handed[index] : &call->grammar->attributes[index];
    return datum_of_val(value, (Kind)(intptr_t)fcinfo->flinfo->fn_extra, &fcinfo->isnull);
}

BIND_FUNCTION(define)
{
    const Definitions *attributes = &call->grammar->program->attributes;
    int index = index_within(a[0].integer + 1, attributes->count);
    const Definition *attribute = attributes->items[index];
    require(!call->run->unit && (a[1].kind == attribute->value->kind));
    const Val *given = param_value(call->run, attribute);
    Val value = given ? *given : a[1];
    call->grammar->attributes[index] =
        value.kind == KIND_INTEGER && !value.null ? val_float((double)value.integer) : value;
    return a[0];
}

BIND_FUNCTION(boundary)
{
    return (Val){KIND_GEOMETRY, .region = part_boundary(call->run, a[0].text)};
}

BIND_FUNCTION(to_ewkb)
{
    Bytes ewkb = {0};
    int srid = Max(call->run->srid, 0);
    if (a[0].kind == KIND_SHAPE || a[0].kind == KIND_GEOMETRY)
        ewkb_write_mesh(
            &ewkb, a[0].kind == KIND_SHAPE ? &a[0].view->mesh : region_mesh(call->run, a[0].region), srid);
    else if (a[0].kind == KIND_POLYGON)
        ewkb_write_face(&ewkb, a[0].face, srid);
    else if (a[0].kind == KIND_VERTEX || a[0].kind == KIND_VECTOR)
        ewkb_write_point(&ewkb, a[0].kind == KIND_VERTEX ? a[0].face->points[a[0].corner] : a[0].vector,
                         srid);
    char *hex = NEW_ZEROED(char, 2 * ewkb.size + 1);
    hex_encode(ewkb.data, ewkb.size, hex);
    return val_text(hex);
}

BIND_FUNCTION(from_ewkb)
{
    Region *region = region_of_hex(call->run, a[0].text);
    require(region);
    return (Val){KIND_GEOMETRY, .region = region};
}

BIND_FUNCTION(passing)
{
    return a[0];
}

static const Definition *function_invoked(const Call *call, const Val *a)
{
    const Definitions *functions = &call->grammar->program->functions;
    const Definition *function = functions->items[index_within(a[0].integer + 1, functions->count)];
    require(!a[1].null && function->arity == (a[2].null ? 0 : a[2].count));
    return function;
}

static Val invoke(Call *call, const Definition *function, const Val *a, const Val *arguments)
{
    enum { MAX_CALL_DEPTH = 200 }; /* each takes about 5 kB of stack */
    if (function->recursive && call->depth >= MAX_CALL_DEPTH)
        refuse(FAULT_LIMIT, "function %s recurses past the limit of %d calls", function->name,
               MAX_CALL_DEPTH);
    const Face *outer = call->at_hand;
    call->at_hand = a[4].face;
    call->depth++;
    Val result = call_function(a[1].view, grammar_function(call->grammar, function),
                               function->variables.items, arguments, function->arity, function->value->kind);
    call->depth--;
    call->at_hand = outer;
    return result;
}

BIND_FUNCTION(invoke)
{
    return invoke(call, function_invoked(call, a), a, a[2].items);
}

BIND_FUNCTION(invoke_each)
{
    const Definition *function = function_invoked(call, a);
    require(function->arity > 0 && a[2].items[0].kind & KIND_ARRAY);
    const Val *items = a[2].items;
    if (items->null)
        return NULL_VAL;
    Val *arguments = COPY(Val, a[2].items, function->arity), *results = NEW_ARRAY(Val, items->count);
    for (int i = 0; i < items->count; i++) {
        arguments[0] = items->items[i];
        results[i] = invoke(call, function, a, arguments);
        if (call->failure)
            return NULL_VAL;
    }
    return val_array(function->value->kind, results, items->count);
}

/* ELSE takes what the weights leave of 100. Otherwise they are shares of their sum. */
BIND_FUNCTION(draw_branch)
{
    require(!a[0].null);
    call->line = (int)a[2].integer;
    double total = 0, below = 0;
    for (int i = 0; i < a[0].count; i++) {
        if (a[0].items[i].null) {
            call_fail_null(call, "a weight");
            return NULL_VAL;
        }
        if (a[0].items[i].number < 0)
            refuse(FAULT_VALUE, "a weight is negative");
        total += a[0].items[i].number;
    }
    total = a[1].truth ? greater(total, 100) : total;
    if (total == 0)
        refuse(FAULT_VALUE, "no branch of STOC has any weight");
    double roll = total * unit_chance(call_chance(call));
    int branch = 0;
    while (branch < a[0].count && roll >= (below += a[0].items[branch].number))
        branch++;
    return val_float(branch + 1);
}

BIND_FUNCTION(copy)
{
    return val_shape(a[0].view->shape, a[0].view->mesh);
}

BIND_FUNCTION(restore)
{
    view_set(a[0].view, a[1].view->mesh);
    return a[0];
}

BIND_FUNCTION(polygons)
{
    const View *view = a[0].view;
    Val *polygons = NEW_ARRAY(Val, view->mesh.count);
    int count = 0;
    for (int i = 0; i < view->mesh.count; i++)
        if (view_picks(view, i))
            polygons[count++] = val_polygon(&view->mesh.faces[i]);
    return val_array(KIND_POLYGON, polygons, count);
}

BIND_FUNCTION(vertex_count)
{
    return val_integer(a[0].face->form == FORM_INSTANCE ? 0 : a[0].face->count);
}

BIND_FUNCTION(vertex_at)
{
    return (Val){KIND_VERTEX, .face = a[0].face, .corner = index_within(a[1].integer, a[0].face->count)};
}

BIND_FUNCTION(editable)
{
    Face *face = COPY(Face, a[0].face, 1);
    face->points = COPY(Vec3, face->points, face->count);
    if (face->corners && face->corners->colors) {
        Corners *corners = face_edit_corners(face);
        corners->colors = COPY(Color, corners->colors, face->count);
    }
    return (Val){KIND_POLYGON, .face = face, .editor = call->serial};
}

BIND_FUNCTION(alone)
{
    Mesh mesh = mesh_of(a[0].face);
    mesh.pivot = call->shape->mesh.pivot;
    return val_shape(call->shape, mesh);
}

BIND_FUNCTION(gather_none)
{
    Val parts = val_shape(a[0].view->shape, (Mesh){.pivot = a[0].view->mesh.pivot});
    parts.view->editor = call->serial;
    return parts;
}

BIND_FUNCTION(gather)
{
    View *parts = a[0].view;
    require(parts->editor == call->serial && !parts->picked && !parts->taken);
    mesh_append(&parts->mesh, &a[1].view->mesh);
    parts->has_scope = false;
    return a[0];
}
