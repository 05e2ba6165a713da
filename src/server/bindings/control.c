/* Loops, selections and successors. Anyone can call these from SQL, so they trust no argument. */
#include "server/bindings/binding.h"

#include "geometry/ewkb.h"
#include "base/hash.h"
#include "server/project/parts.h"
#include "server/runtime/region.h"

static int index_within(int64 number, int64 count)
{
    if (number < 1 || number > count)
        refuse(FAULT_VALUE, "there is no item %lld among %lld", (long long)number, (long long)count);
    return (int)number - 1;
}

static void require(bool condition)
{
    if (!condition)
        refuse(FAULT_VALUE, "a built-in was called in a way that no rule is compiled to");
}

BIND_FUNCTION(holds)
{
    call->line = (int)a[1].integer;
    if (a[0].null)
        call_fail_null(call, "a condition");
    return val_boolean(!a[0].null && a[0].truth);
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

BIND_FUNCTION(attribute)
{
    return call->grammar
        ->attributes[index_within(a[0].integer + 1, call->grammar->program->attributes.count)];
}

BIND_FUNCTION(define)
{
    const Definitions *attributes = &call->grammar->program->attributes;
    int index = index_within(a[1].integer + 1, attributes->count);
    const Definition *attribute = attributes->items[index];
    require(!call->run->unit && (a[2].kind == attribute->value->kind));
    const Val *given = param_value(call->run, attribute);
    Val value = given ? *given : a[2];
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

BIND_FUNCTION(passing)
{
    return a[0];
}

BIND_FUNCTION(invoke)
{
    const Definitions *functions = &call->grammar->program->functions;
    const Definition *function = functions->items[index_within(a[0].integer + 1, functions->count)];
    require(!a[1].null && function->arity == (a[2].null ? 0 : a[2].count));
    const Face *outer = call->at_hand;
    call->at_hand = a[4].face;
    Val result = call_function(a[1].view, grammar_function(call->grammar, function),
                               function->variables.items, a[2].items, function->arity, function->value->kind);
    call->at_hand = outer;
    return result;
}

BIND_FUNCTION(polygon_count)
{
    return val_integer(a[0].view->mesh.count);
}

BIND_FUNCTION(polygon_at)
{
    return val_polygon(&a[0].view->mesh.faces[index_within(a[1].integer, a[0].view->mesh.count)]);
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
    require(parts->editor == call->serial && !parts->picked);
    mesh_append(&parts->mesh, &a[1].view->mesh);
    parts->has_scope = false;
    return a[0];
}

BIND_FUNCTION(pick_none)
{
    Val picking = val_shape(a[0].view->shape, a[0].view->mesh);
    picking.view->picked = NEW_ZEROED(bool, a[0].view->mesh.count);
    picking.view->editor = call->serial;
    return picking;
}

BIND_FUNCTION(tagged)
{
    Val picking = bind_pick_none(call, a);
    TagPattern pattern = tag_pattern(a[1].text);
    for (int i = 0; i < picking.view->mesh.count; i++)
        picking.view->picked[i] = tags_match(picking.view->mesh.faces[i].tags, pattern);
    return picking;
}

BIND_FUNCTION(pick)
{
    require(a[0].view->editor == call->serial && a[0].view->picked);
    a[0].view->picked[index_within(a[1].integer, a[0].view->mesh.count)] = a[2].truth;
    return a[0];
}

static bool is_picked(const View *view, int index)
{
    return !view->picked || view->picked[index];
}

BIND_FUNCTION(pick_either)
{
    require(a[0].view->mesh.count == a[1].view->mesh.count);
    Val picking = bind_pick_none(call, a);
    for (int i = 0; i < picking.view->mesh.count; i++)
        picking.view->picked[i] = is_picked(a[0].view, i) || is_picked(a[1].view, i);
    return picking;
}

BIND_FUNCTION(pick_rest)
{
    Val picking = bind_pick_none(call, a);
    for (int i = 0; i < picking.view->mesh.count; i++)
        picking.view->picked[i] = !is_picked(a[0].view, i);
    return picking;
}

BIND_FUNCTION(is_picked)
{
    return val_boolean(is_picked(a[0].view, index_within(a[1].integer, a[0].view->mesh.count)));
}

static Row *only_row(const Mesh *mesh)
{
    each_face (face, mesh)
        if (face->origin != mesh->faces[0].origin)
            return NULL;
    return row_of(mesh->faces);
}

static void add_successor(Call *call, Mesh mesh, const Val *a)
{
    const Shape *shape = call->shape;
    call->row = shape->row ? shape->row : only_row(&mesh);
    mesh.capacity = 0;
    seq_push(call->successors, (Shape){.parent = shape->iteration ? shape : NULL,
                                       .symbol = a[1].text,
                                       .mesh = mesh,
                                       .row = call->row,
                                       .path = call_chance(call),
                                       .made = call->time,
                                       .iteration = shape->iteration + 1,
                                       .line = (int)a[3].integer,
                                       .arguments = a[2].null ? NULL : a[2].items,
                                       .arity = a[2].null ? 0 : a[2].count,
                                       .fresh = shape->fresh});
}

static Mesh named_polygons(const Val *a)
{
    require(!a[0].null && !a[1].null);
    return view_picked(a[0].view);
}

BIND_FUNCTION(emit)
{
    Mesh mesh = named_polygons(a);
    if (mesh.count)
        add_successor(call, mesh, a);
    call->vanished |= !a[0].view->picked; /* an operation may have left nothing to name */
    return val_integer(call->successors.count);
}

BIND_FUNCTION(emit_each)
{
    Mesh mesh = named_polygons(a);
    each_face (face, &mesh)
        add_successor(call, (Mesh){(Face *)face, 1, 0, mesh.pivot}, a);
    return val_integer(call->successors.count);
}

BIND_FUNCTION(emit_rows)
{
    Mesh mesh = named_polygons(a), strays = {.pivot = mesh.pivot};
    SEQ(Mesh) groups = {0};
    SEQ(Row *) rows = {0};
    each_face (face, &mesh) {
        Row *row = row_of(face);
        if (row && (row->group >= rows.count || rows.items[row->group] != row)) {
            row->group = rows.count;
            seq_push(rows, row);
            seq_push(groups, (Mesh){.pivot = mesh.pivot});
        }
        mesh_add(row ? &groups.items[row->group] : &strays, face);
    }
    if (strays.count)
        seq_push(groups, strays);
    each_item (group, groups)
        add_successor(call, *group, a);
    return val_integer(call->successors.count);
}

BIND_FUNCTION(vanish)
{
    call->vanished |= !a[0].view->picked || view_picked(a[0].view).count > 0;
    return val_integer(call->successors.count);
}
