/* Merges a solid's facets where they lie in one plane. */
#include "geometry/solid/regions.h"

static bool same_tags(const Tag *a, const Tag *b)
{
    for (; a != b; a = a->next, b = b->next)
        if (!a || !b || !text_equal(a->name, b->name) || !text_equal(a->rule, b->rule))
            return false;
    return true;
}

bool faces_merge_unseen(const Face *a, const Face *b)
{
    Semantics first = face_meaning(a), second = face_meaning(b);
    if (!text_equal(first.surface, second.surface) || !objects_equal(first.object, second.object) ||
        !facts_equal(first.facts, second.facts))
        return false;
    if (a->corners || b->corners || a->mapping != b->mapping ||
        (look_has_images(a->look) && (!a->mapping || vec3_distance(a->x, b->x) > EPSILON)))
        return false;
    return looks_equal(a->look, b->look) && same_tags(a->tags, b->tags) && text_equal(a->symbol, b->symbol) &&
           (a->origin == b->origin || (a->origin && b->origin && text_equal(a->origin->key, b->origin->key)));
}

static bool belong_together(const Facet *a, const Facet *b, Mergeable mergeable)
{
    Vec3 turn = vec3_sub(a->face.normal, b->face.normal);
    if (a->source == b->source)
        return vec3_dot(turn, turn) < 0.1;
    return vec3_dot(turn, turn) < EPSILON * EPSILON && mergeable(&a->face, &b->face);
}

/* False if there was nothing to merge. */
static bool merge_facets(Solid *solid, Mergeable mergeable)
{
    const Topology *topology = solid->topology;
    const Facet *facets = solid->facets.items;
    int count = solid->facets.count, *leaders = groups_apart(count);
    bool any = false;
    for (const Link *link = topology->links; link < topology->links + topology->link_count; link++) {
        if (link->mate < 0 || link->from > link->to)
            continue;
        int other = topology->links[link->mate].facet;
        if (belong_together(&facets[link->facet], &facets[other], mergeable)) {
            group_join(leaders, link->facet, other);
            any = true;
        }
    }
    if (!any)
        return false;

    Strokes *borders = NEW_ZEROED(Strokes, count);
    for (int i = count - 1; i >= 0; i--)
        if (group_of(leaders, i) != i || borders[i].count)
            strokes_add_facet(&borders[group_of(leaders, i)], &facets[i]);
    Facets merged = {NEW_ARRAY(Facet, count), 0, count};
    for (int i = 0; i < count; i++) {
        if (borders[i].count) {
            /* A part of a warped face has a plane of its own. */
            Facet parent = facets[i];
            Vec3 area = {0}, base = parent.face.points[0];
            each_item (stroke, borders[i])
                area = vec3_add(area, vec3_cross(vec3_sub(solid_point(solid, stroke->from), base),
                                                 vec3_sub(solid_point(solid, stroke->to), base)));
            face_orient(&parent.face, vec3_unit(area, parent.face.normal));
            regions_trace(&merged, solid, &parent, borders[i]);
        } else if (leaders[i] == i) {
            seq_push(merged, facets[i]);
        }
    }
    solid->facets = merged;
    return true;
}

/* Marks the points at which some facet turns, or that more than two edges meet at. */
static bool *find_corners(const Solid *solid)
{
    bool *needed = NEW_ZEROED(bool, solid->weld.points.count);
    uint8_t *visits = NEW_ZEROED(uint8_t, solid->weld.points.count);
    each_item (facet, solid->facets)
        for (int i = 0; i < facet->face.count; i++)
            needed[facet->numbers[i]] |= ++visits[facet->numbers[i]] > 2;
    each_item (facet, solid->facets) {
        const Face *face = &facet->face;
        each_edge (a, b, face) {
            int before = a > ring_start(face, a_ring) ? a - 1 : ring_end(face, a_ring) - 1;
            double along = 0;
            if (!needed[facet->numbers[a]])
                needed[facet->numbers[a]] =
                    !lies_along(face->points[a], face->points[before], face->points[b], ROUNDING, &along);
        }
    }
    return needed;
}

/* False if there was no straight corner. */
static bool straighten(Solid *solid)
{
    const bool *needed = find_corners(solid);
    bool any = false;
    each_item (facet, solid->facets) {
        const Face *face = &facet->face;
        int count = 0;
        for (int i = 0; i < face->count; i++)
            count += needed[facet->numbers[i]];
        if (count == face->count)
            continue;
        int *numbers = NEW_ARRAY(int, count), *ends = NEW_ARRAY(int, face->rings);
        bool whole = true;
        count = 0;
        for (int ring = 0; ring < face->rings; ring++) {
            for (int i = ring_start(face, ring); i < ring_end(face, ring); i++)
                if (needed[facet->numbers[i]])
                    numbers[count++] = facet->numbers[i];
            ends[ring] = count;
            whole &= count - (ring ? ends[ring - 1] : 0) >= 3;
        }
        if (whole)
            *facet = facet_reshaped(solid, facet, numbers, count, ends, face->rings);
        any = true;
    }
    return any;
}

void solid_merge(Solid *solid, Mergeable mergeable)
{
    bool merged = merge_facets(solid, mergeable);
    if (straighten(solid) || merged)
        solid_connect(solid);
}
