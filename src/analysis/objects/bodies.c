#include "analysis/objects/bodies.h"

#include "analysis/objects/types.h"
#include "geometry/measure.h"

bool is_film(const Hull *shell)
{
    return shell->facets.count < 4 || fabs(shell->volume) < SNAP * SNAP * SNAP;
}

bool is_embodied(const Solid *solid)
{
    double base = INFINITY, foot = INFINITY, excess = 0;
    each_item (shell, solid->shells) {
        if (is_film(shell))
            continue;
        if (shell->volume < 0 && shell->around == LOOSE)
            return false;
        foot = lesser(foot, shell->bounds.low.z);
    }
    if (solid->loose == 0 || foot == INFINITY)
        return foot < INFINITY;
    each_item (facet, solid->facets)
        base = lesser(base, face_bounds(&facet->face).low.z);
    each_item (facet, solid->facets) {
        excess += facet->shell == LOOSE ? -face_area(&facet->face) : face_area(&facet->face);
        const char *named = face_meaning(&facet->face).surface;
        if (facet->shell == LOOSE &&
            text_equal(named ? named : surface_by_slope(&facet->face, base), "GroundSurface"))
            return false;
    }
    return excess > 0 && foot <= base + GROUND_MARGIN;
}

/* Exactly at first, since snapping can catch a trimming on its body. */
Solid bodies_of(const Mesh *mesh)
{
    Solid solid = solid_of(mesh, EPSILON);
    if (solid.loose && !is_embodied(&solid))
        solid_mend_every_edge(&solid);
    return is_embodied(&solid) ? solid : solid_of(mesh, SNAP);
}

double bodies_volume(const Mesh *mesh)
{
    bool underside = false; /* most open things, such as streets, have none */
    each_face (face, mesh)
        underside |= face->form == FORM_POLYGON && face->normal.z < 0;
    if (!underside)
        return NAN;
    ArenaMark mark = arena_mark(current_arena);
    Solid solid = bodies_of(mesh);
    double volume = is_embodied(&solid) ? solid_volume(&solid) : enclosed_volume(mesh);
    arena_release(current_arena, mark);
    return volume > 0 ? volume : NAN;
}
