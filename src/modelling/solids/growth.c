#include "modelling/solids/growth.h"

#include <stdlib.h>

#include "geometry/measure.h"
#include "geometry/solid/boolean.h"
#include "geometry/solid/validity.h"

/* Most shapes that are extruded are a plan or a facade, which have no back. */
static bool is_solid(const Mesh *mesh)
{
    bool backed = false;
    each_face (face, mesh)
        backed |= vec3_dot(face->normal, mesh->faces->normal) < -EPSILON;
    return backed && vec3_length(mesh_area_vector(mesh)) < SNAP * sqrt(mesh_area(mesh)) &&
           enclosed_volume(mesh) > 0;
}

static int by_address(const void *a, const void *b)
{
    uintptr_t first = *(const uintptr_t *)a, second = *(const uintptr_t *)b;
    return (first > second) - (first < second);
}

Mesh grown_from(Mesh after, const Mesh *before)
{
    if (before->count < 4 || !is_solid(before))
        return after;
    uintptr_t *old = NEW_ARRAY(uintptr_t, before->count);
    for (int i = 0; i < before->count; i++)
        old[i] = (uintptr_t)before->faces[i].points;
    qsort(old, before->count, sizeof *old, by_address);
    Mesh grown = {.pivot = after.pivot}, trimmed = grown;
    each_face (face, &after)
        if (!face->tags || !text_equal(face->tags->name, "Bottom") ||
            bsearch(&(uintptr_t){(uintptr_t)face->points}, old, before->count, sizeof *old, by_address))
            mesh_add(&grown, face);

    ArenaMark mark = arena_mark(current_arena);
    Solid solid = solid_of(&grown, SNAP);
    if (!solid_check(&solid).flaw || !solid_drop_fins(&solid)) {
        arena_release(current_arena, mark);
        return grown;
    }
    solid_mesh(&trimmed, &solid);
    each_face (face, &grown)
        if (face->form != FORM_POLYGON)
            mesh_add(&trimmed, face);
    return trimmed;
}
