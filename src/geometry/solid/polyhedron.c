/*
 * A solid as SFCGAL accepts it. That computes exactly, so a hole must lie exactly in its polygon's plane, and
 * it takes two neighbours that meet in more than one edge for a surface that crosses itself.
 */
#include "geometry/solid/sheet.h"

static bool is_level(const Face *face)
{
    for (int i = 1; i < face->count; i++)
        if (face->points[i].z != face->points[0].z)
            return false;
    return true;
}

/* Looks only at the smaller of two neighbours, so that the work follows the edges. `marks` holds, for each
 * point, the latest facet that was asked about and has it, from 1. */
static bool meets_a_neighbour_twice(const Solid *solid, int number, int *marks)
{
    const Facet *facet = &solid->facets.items[number];
    const Link *links = solid->topology->links, *own = links + solid->topology->first_link[number];
    for (int i = 0; i < facet->face.count; i++)
        marks[facet->numbers[i]] = number + 1;
    for (const Link *link = own; link < own + facet->face.count; link++) {
        const Facet *other = link->mate < 0 ? NULL : &solid->facets.items[links[link->mate].facet];
        int shared = 0;
        for (int i = 0; other && other->face.count <= facet->face.count && i < other->face.count; i++)
            shared += marks[other->numbers[i]] == number + 1;
        if (shared > 2)
            return true;
    }
    return false;
}

/* False if every facet may stay. */
static bool split_awkward(Solid *solid)
{
    int *marks = NEW_ZEROED(int, solid->weld.points.count);
    Facets facets = {0};
    for (int i = 0; i < solid->facets.count; i++) {
        const Facet *facet = &solid->facets.items[i];
        if (facet->face.count > 3 &&
            ((facet->face.rings > 1 && !is_level(&facet->face)) || meets_a_neighbour_twice(solid, i, marks)))
            facet_triangles(&facets, solid, facet);
        else
            seq_push(facets, *facet);
    }
    if (facets.count <= solid->facets.count)
        return false;
    solid->facets = facets;
    solid_connect(solid);
    return true;
}

void solid_polyhedron(Mesh *out, const Solid *solid)
{
    enum { MOST_ROUNDS = 8 }; /* a new triangle may meet a neighbour at its third corner too */
    Solid plain = *solid;
    Sheets sheets = sheets_of(&solid->facets);
    plain.facets = facets_flat(solid, &sheets, ROUNDING / 10);
    solid_connect(&plain);
    for (int round = 0; round < MOST_ROUNDS && split_awkward(&plain); round++)
        poll_host();
    solid_mesh(out, &plain);
}
