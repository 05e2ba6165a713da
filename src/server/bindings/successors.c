/* Naming successors, and what is handed down to them. */
#include "server/bindings/control.h"

#include "server/runtime/derive.h"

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
                                       .handed = call->handed,
                                       .fresh = shape->fresh,
                                       .unseen = shape->unseen || call->unseen});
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

typedef SEQ(Mesh) Groups;

static Groups rows_of(const Mesh *mesh)
{
    Mesh strays = {.pivot = mesh->pivot};
    Groups groups = {0};
    SEQ(Row *) rows = {0};
    each_face (face, mesh) {
        Row *row = row_of(face);
        if (row && (row->group >= rows.count || rows.items[row->group] != row)) {
            row->group = rows.count;
            seq_push(rows, row);
            seq_push(groups, (Mesh){.pivot = mesh->pivot});
        }
        mesh_add(row ? &groups.items[row->group] : &strays, face);
    }
    if (strays.count)
        seq_push(groups, strays);
    return groups;
}

static int by_piece(const void *left, const void *right)
{
    const Face *a = *(const Face *const *)left, *b = *(const Face *const *)right;
    return a->index != b->index ? a->index - b->index : (a > b) - (a < b);
}

static void add_pieces(Groups *groups, const Mesh *mesh)
{
    const Face **faces = NEW_ARRAY(const Face *, mesh->count);
    for (int i = 0; i < mesh->count; i++)
        faces[i] = &mesh->faces[i];
    qsort((void *)faces, mesh->count, sizeof *faces, by_piece);
    for (int i = 0; i < mesh->count; i++) {
        if (i == 0 || faces[i]->index != faces[i - 1]->index)
            seq_push(*groups, (Mesh){.pivot = mesh->pivot});
        mesh_add(&groups->items[groups->count - 1], faces[i]);
    }
}

static Groups groups_of(const Mesh *mesh, Grouping grouping)
{
    Groups groups = {0};
    if (grouping == GROUP_EACH) {
        each_face (face, mesh)
            seq_push(groups, (Mesh){(Face *)face, 1, 0, mesh->pivot});
    } else if (grouping == GROUP_PIECE) {
        Groups rows = rows_of(mesh);
        each_item (row, rows)
            add_pieces(&groups, row);
    } else if (grouping == GROUP_ROW) {
        groups = rows_of(mesh);
    } else if (mesh->count) {
        seq_push(groups, *mesh);
    }
    return groups;
}

BIND_FUNCTION(emit_rows)
{
    Mesh mesh = named_polygons(a);
    Groups groups = rows_of(&mesh);
    each_item (group, groups)
        add_successor(call, *group, a);
    return val_integer(call->successors.count);
}

BIND_FUNCTION(groups)
{
    Mesh mesh = view_picked(a[0].view);
    Groups groups = groups_of(&mesh, (Grouping)a[1].integer);
    Val *shapes = NEW_ARRAY(Val, groups.count);
    for (int i = 0; i < groups.count; i++)
        shapes[i] = val_shape(a[0].view->shape, groups.items[i]);
    return val_array(KIND_SHAPE, shapes, groups.count);
}

BIND_FUNCTION(vanish)
{
    call->vanished |= !a[0].view->picked || view_picked(a[0].view).count > 0;
    return val_integer(call->successors.count);
}

BIND_FUNCTION(hand_down)
{
    const Definitions *attributes = &call->grammar->program->attributes;
    int index = index_within(a[0].integer + 1, attributes->count);
    Kind kind = attributes->items[index]->value->kind;
    require(a[1].kind == (kind == KIND_INTEGER ? KIND_FLOAT : kind));
    const Val **handed = call->handed ? COPY(const Val *, call->handed, attributes->count)
                                      : NEW_ZEROED(const Val *, attributes->count);
    handed[index] = COPY(Val, &a[1], 1);
    call->handed = handed;
    return val_integer(call->successors.count);
}

BIND_FUNCTION(mark)
{
    seq_push(call->marks, (Mark){call->successors.count, call->vanished, call->handed});
    return val_integer(call->marks.count);
}

BIND_FUNCTION(take_back)
{
    call->handed = call->marks.items[index_within(a[0].integer, call->marks.count)].handed;
    return val_integer(call->successors.count);
}

BIND_FUNCTION(derive_inline)
{
    Mark mark = call->marks.items[index_within(a[1].integer, call->marks.count)];
    require(call->walk && mark.successors <= call->successors.count);
    int count = call->successors.count - mark.successors;
    Shape *operands = count ? COPY(Shape, call->successors.items + mark.successors, count) : NULL;
    call->line = (int)a[2].integer;
    call->successors.count = mark.successors;
    call->vanished = mark.vanished;
    Mesh leaves = derive_inline(call, operands, count);
    leaves.pivot = a[0].view->mesh.pivot;
    return val_shape(a[0].view->shape, leaves);
}
