/* Unites many solids: only those whose boxes meet, and in pairs of pairs, so that the work grows as n log n.
 */
#include "geometry/solid/boolean.h"
#include "geometry/solid/sheet.h"
#include "geometry/solid/validity.h"

/* An outer shell with its voids. */
typedef struct Part {
    const Solid *solid;
    Facets facets;
} Part;

/* In the current arena, apart from the sources. */
static Facets facets_copied(const Facets *facets)
{
    Facets copy = {COPY(Facet, facets->items, facets->count), facets->count, facets->count};
    each_item (facet, copy) {
        Face *face = &facet->face;
        if (face->points != facet->source->points)
            face->points = COPY(Vec3, face->points, face->count);
        face->ends = face->ends ? COPY(int, face->ends, face->rings) : NULL;
        facet->numbers = NULL;
    }
    return copy;
}

/* What a large union leaves behind is freed, while its result waits in `aside`. */
static Solid unite_parts(const Part *parts, const int *numbers, int count, Arena *aside)
{
    if (count == 1) {
        const Part *part = &parts[*numbers];
        if (part->facets.count == part->solid->facets.count)
            return *part->solid;
        return solid_rewelded(&(Solid){.facets = part->facets}, 1);
    }
    ArenaMark mark = arena_mark(current_arena);
    Solid a = unite_parts(parts, numbers, count / 2, aside);
    Solid b = unite_parts(parts, numbers + count / 2, count - count / 2, aside);
    Solid united = solid_boolean(&a, &b, BOOLEAN_UNION);
    if (!aside || count < 4)
        return united;
    Arena *own = arena_switch(aside);
    Facets kept = facets_copied(&united.facets);
    arena_switch(own);
    arena_release(own, mark);
    kept = facets_copied(&kept);
    arena_reset(aside);
    return solid_rewelded(&(Solid){.facets = kept}, 1);
}

static Part *parts_of(const Solid *solids, int count, Bounds **boxes, int *total)
{
    int shells = 0;
    for (int i = 0; i < count; i++)
        shells += solids[i].shells.count;
    Part *parts = NEW_ZEROED(Part, shells), *first = parts;
    *boxes = NEW_ARRAY(Bounds, shells);
    for (const Solid *solid = solids; solid < solids + count; first += solid++->shells.count)
        for (int i = 0; i < solid->shells.count; i++) {
            const Hull *shell = &solid->shells.items[i];
            Part *part = &first[shell->around == LOOSE ? i : shell->around];
            part->solid = solid;
            each_item (number, shell->facets)
                seq_push(part->facets, solid->facets.items[*number]);
            (*boxes)[first - parts + i] = bounds_grown(shell->bounds, SNAP);
        }
    *total = 0;
    for (int i = 0; i < shells; i++)
        if (parts[i].facets.count)
            (*boxes)[*total] = (*boxes)[i], parts[(*total)++] = parts[i];
    return parts;
}

typedef struct Gathering {
    int *leaders;
    int part;
} Gathering;

static bool gather(int other, void *data)
{
    const Gathering *gathering = data;
    group_join(gathering->leaders, gathering->part, other);
    return false;
}

Solid solids_united(const Solid *solids, int count)
{
    if (count == 1 && solids->shells.count < 2 && solids->loose == 0)
        return *solids;
    Bounds *boxes = NULL;
    const Part *parts = parts_of(solids, count, &boxes, &count);
    BoxTree tree = box_tree_build(boxes, count, false);
    Gathering gathering = {groups_apart(count)};
    for (; gathering.part < count; gathering.part++) {
        poll_host();
        box_tree_search(&tree, boxes[gathering.part], gather, &gathering);
    }
    /* A few keep their order, which decides whose faces stay where they coincide. Many go by place. */
    enum { FEW = 32 };
    Numbers *groups = NEW_ZEROED(Numbers, count);
    for (int i = 0; i < count; i++) {
        int part = count > FEW ? tree.order[i] : i;
        seq_push(groups[group_of(gathering.leaders, part)], part);
    }
    SEQ(Solid) united = {0};
    Arena *aside = count > FEW ? arena_child(current_arena) : NULL;
    for (const Numbers *group = groups; group < groups + count; group++)
        if (group->count)
            seq_push(united, unite_parts(parts, group->items, group->count, aside));
    return united.count == 1 ? *united.items : solid_rewelded(united.items, united.count);
}

static void require_closed(const Solid *solid)
{
    bool inside_out = false;
    each_item (shell, solid->shells)
        inside_out |= shell->volume < -EPSILON && shell->around == LOOSE;
    if (solid->loose || inside_out)
        refuse(FAULT_VALUE, "a shape is not a closed solid: %s", verdict_text(solid_check(solid)));
}

Solid meshes_united(const Mesh *meshes, int count)
{
    SEQ(Solid) solids = {0};
    Mesh open = {0};
    for (int i = 0; i < count; i++) {
        Solid solid = solid_of(&meshes[i], SNAP);
        if (solid.loose && count > 1)
            mesh_append(&open, &meshes[i]);
        else
            seq_push(solids, solid);
    }
    if (open.count)
        seq_push(solids, solid_of(&open, SNAP));
    each_item (solid, solids)
        require_closed(solid);
    return solids_united(solids.items, solids.count);
}
