#include "server/export/window.h"

#include "formats/detail/detail.h"
#include "formats/detail/strips.h"
#include "geometry/pack.h"
#include "geometry/solid/solid.h"

#define MAX_WINDOW ((size_t)1 << 30)

enum { MAX_ROW_BYTES = 32 << 20, CENTRE_SAMPLES = 8 };

Window window_begin(void)
{
    Window window = {arena_child(current_arena), arena_child(current_arena)};
    window.arena->limit = window.spare->limit = MAX_WINDOW;
    return window;
}

void window_keep(Window *window, const Scene *scene, const Portion *portion)
{
    Arena *outer = arena_switch(window->arena);
    Portion kept = *portion;
    kept.begins |= window->portions.count == 0;
    kept.feature = kept.begins ? feature_copy(scene, &portion->feature)
                               : window->portions.items[window->portions.count - 1].feature;
    kept.mesh = duplicate(portion->mesh, portion->size, 1);
    kept.symbol = portion->symbol ? text_copy(portion->symbol, strlen(portion->symbol)) : NULL;
    seq_push(window->portions, kept);
    window->weight += portion->weight;
    arena_switch(outer);
}

void window_drop(Window *window, const Scene *scene, int count)
{
    Window before = *window;
    *window = (Window){before.spare, before.arena};
    for (int i = count; i < before.portions.count; i++)
        window_keep(window, scene, &before.portions.items[i]);
    arena_reset(before.arena);
}

Vec3 window_centre(const Window *window, const Export *export, int count)
{
    ArenaMark mark = arena_mark(current_arena);
    Bounds bounds = NO_BOUNDS;
    for (int i = 0; i < count; i += Max(count / CENTRE_SAMPLES, 1)) {
        Mesh mesh = mesh_unpack(window->portions.items[i].mesh, window->portions.items[i].size, &(int){0});
        bounds = mesh.count ? bounds_join(bounds, mesh_bounds(&mesh)) : bounds;
    }
    arena_release(current_arena, mark);
    return bounds_empty(bounds) ? export->scene.origin : vec3_lerp(bounds.low, bounds.high, 0.5);
}

Row window_row(const Window *window, const Export *export, int *at, int end)
{
    const Portion *first = &window->portions.items[*at];
    int count = 1;
    for (size_t size = first->size; *at + count < end && size < MAX_ROW_BYTES; size += first[count++].size)
        if (first[count].row != first->row || first[count].key != first->key ||
            (first[count].begins && (export->scene.by_feature || first->coarse)))
            break;
    int *ends = NEW_ARRAY(int, count);
    Row row = {first, count, ends, portion_mesh(export, first)};
    ends[0] = row.mesh.count;
    for (int i = 1; i < count; i++) {
        Mesh more = portion_mesh(export, &first[i]);
        mesh_append(&row.mesh, &more);
        ends[i] = row.mesh.count;
    }
    *at += count;
    poll_host();
    return row;
}

Mesh mesh_tidied(const Export *export, const Mesh *mesh)
{
    const Scene *scene = &export->scene;
    Mesh tidied =
        scene->precision > 0 || scene->instancing == INSTANCE_NONE || scene->instancing == INSTANCE_LARGE
            ? small_originals_placed(mesh)
            : *mesh;
    if (!export->weld)
        return strips_join(&tidied, scene->precision > 0);
    Solid solid = solid_of(&tidied, SNAP);
    solid_merge(&solid, faces_merge_unseen);
    Mesh welded = {0};
    solid_mesh(&welded, &solid);
    each_face (face, &tidied)
        if (face->form != FORM_POLYGON)
            mesh_add(&welded, face);
    return welded;
}

void row_write(const Row *row, const Export *export, const Mesh *tidied, Writer *writer)
{
    bool by_shape = export->identify == IDENTIFY_SHAPE && row->count > 1;
    for (int i = 0; i < (by_shape ? row->count : 1); i++) {
        int from = i ? row->ends[i - 1] : 0;
        Mesh own = {row->mesh.faces + from, row->ends[i] - from};
        own = by_shape ? mesh_tidied(export, &own) : *tidied;
        if (row->portions[i].begins)
            writer->feature(writer, &row->portions[i].feature);
        writer->mesh(writer, &own);
    }
}

Feature row_feature(const Row *row, const Export *export)
{
    Feature feature = row->portions->feature;
    if (export->identify == IDENTIFY_SHAPE) {
        const char **values = COPY(const char *, feature.values, export->scene.fields.count);
        for (int i = 0; i < SHAPE_FIELDS; i++)
            values[ROW_FIELDS + i] = NULL;
        feature.values = values;
    }
    return feature;
}
