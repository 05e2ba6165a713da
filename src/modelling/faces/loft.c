#include "modelling/faces/loft.h"

#include "geometry/measure.h"
#include "modelling/faces/primitive.h"
#include "modelling/faces/skin.h"
#include "modelling/faces/smooth.h"

#define LATHE_CREASE 35 /* degrees: twelve sides look round, and eight do not */

static Face section_of(const Face *face, Vec3 centre, CrossSection section)
{
    Vec3 *points = NEW_ARRAY(Vec3, face->count), middle = vec3_step(centre, face->normal, section.height);
    for (int i = 0; i < face->count; i++)
        points[i] =
            vec3_step(middle, vec3_rotate(vec3_sub(face->points[i], centre), face->normal, section.radians),
                      section.scale);
    Face copy = face_piece(face, points, face->count);
    copy.ends = face->ends, copy.rings = face->rings;
    copy.x = vec3_rotate(face->x, face->normal, section.radians);
    return copy;
}

static void add_cap(Mesh *out, Face cap, const Tag *tags)
{
    if (face_area(&cap) > EPSILON * EPSILON)
        mesh_add(out, &cap)->tags = tags;
}

void loft(Mesh *out, const Face *face, const CrossSection *sections, int count, const char *rule)
{
    if (face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "it works on polygons only");
    for (int i = 0; i < count; i++)
        if (sections[i].scale < 0 || !vec3_in_range((Vec3){sections[i].scale, sections[i].height, 0}))
            refuse(FAULT_VALUE, "section %d has a size of %g at a height of %g", i + 1, sections[i].scale,
                   sections[i].height);
    Tagger tagger = TAGGER(face->tags, rule, "Top", "Side", "Bottom");
    const CrossSection *last = sections + count - 1;
    bool ring = fabs(last->height - sections->height) + fabs(last->scale - sections->scale) < EPSILON;
    Vec3 centre = face_centre(face);
    Face bottom = section_of(face, centre, *sections), below = bottom, side = *face;
    side.tags = tagger_give(&tagger, "Side");
    side.siblings = count - 1;
    if (!ring)
        add_cap(out, section_of(face, centre, *last), tagger_give(&tagger, "Top"));
    for (side.index = 0; side.index + 1 < count; side.index++) {
        poll_host();
        Face above = section_of(face, centre, sections[side.index + 1]);
        each_edge (a, b, face)
            add_facet(out, &side,
                      (Vec3[]){below.points[a], below.points[b], above.points[b], above.points[a]}, 4);
        below = above;
    }
    if (!ring)
        add_cap(out, face_reversed(&bottom), tagger_give(&tagger, "Bottom"));
}

/* The point of `to` that lies most nearly the way from its centre that `from`'s first does. */
static int matching_start(const Face *from, const Face *to)
{
    Vec3 way = vec3_unit(vec3_sub(from->points[0], face_centre(from)), from->x), centre = face_centre(to);
    int best = 0;
    double nearest = -INFINITY;
    for (int i = 0; i < to->count; i++) {
        double nearness = vec3_dot(way, vec3_unit(vec3_sub(to->points[i], centre), way));
        if (nearness > nearest + EPSILON)
            best = i, nearest = nearness;
    }
    return best;
}

/* Goes round both outlines at one pace. Those with as many points are joined point to point. */
static void stitch(Mesh *out, const Face *side, const Face *from, const Face *to)
{
    int start = matching_start(from, to), n = from->count, m = to->count;
    double low_length = face_length(from), high_length = face_length(to), low = 0, high = 0;
    for (int i = 0, j = 0; i < n || j < m;) {
        Vec3 a = from->points[i % n], b = from->points[(i + 1) % n];
        Vec3 d = to->points[(start + j) % m], c = to->points[(start + j + 1) % m];
        double low_step = vec3_distance(a, b) / low_length, high_step = vec3_distance(d, c) / high_length;
        bool lower = j == m || (i < n && low + low_step / 2 < high + high_step / 2 + EPSILON);
        bool below = n == m || lower, above = n == m || !lower;
        add_facet(out, side, (Vec3[]){a, below ? b : a, above ? c : d, d}, 4);
        i += below, low += below * low_step;
        j += above, high += above * high_step;
    }
}

void loft_through(Mesh *out, const Mesh *polygons, const char *rule)
{
    int count = polygons->count;
    each_face (face, polygons)
        if (count < 2 || face->form != FORM_POLYGON || face->rings > 1)
            refuse(FAULT_VALUE, "it needs two or more polygons, without holes");
    bool falling = face_centre(&polygons->faces[count - 1]).z < face_centre(polygons->faces).z - EPSILON;
    Face *sections = NEW_ARRAY(Face, count);
    for (int i = 0; i < count; i++)
        sections[i] = polygons->faces[falling ? count - 1 - i : i];
    for (int i = 0; i < count; i++) {
        double onward = vec3_dot(sections[i].normal, vec3_sub(face_centre(&sections[i + (i + 1 < count)]),
                                                              face_centre(&sections[i - (i > 0)])));
        if (fabs(onward) < EPSILON)
            refuse(FAULT_VALUE, "the polygons must lie one beyond another, not side by side");
        if (onward < 0)
            sections[i] = face_reversed(&sections[i]);
    }
    Tagger tagger = TAGGER(sections->tags, rule, "Top", "Side", "Bottom");
    Face side = *sections;
    side.tags = tagger_give(&tagger, "Side");
    side.siblings = count - 1;
    add_cap(out, sections[count - 1], tagger_give(&tagger, "Top"));
    for (side.index = 0; side.index + 1 < count; side.index++) {
        poll_host();
        stitch(out, &side, &sections[side.index], &sections[side.index + 1]);
    }
    add_cap(out, face_reversed(sections), tagger_give(&tagger, "Bottom"));
}

void lathe(Mesh *out, const Face *face, const CrossSection *profile, int count, int64_t sides,
           const char *rule)
{
    if (sides < 3 || sides > MAX_SIDES)
        refuse(FAULT_VALUE, "there must be from 3 to %d sides", MAX_SIDES);
    double radius = 0, height = 0;
    for (int i = 0; i < count; i++)
        radius = greater(radius, profile[i].scale), height = greater(height, profile[i].height);
    Scope box = box_on_face(face, (Vec3){2 * radius, 2 * radius, greater(height, EPSILON)});
    Vec3 *circle = NEW_ARRAY(Vec3, sides);
    for (int i = 0; i < sides; i++) {
        double angle = 2 * M_PI * i / (double)sides;
        circle[i] = scope_to_world(&box, (Vec3){radius + cos(angle), radius + sin(angle), 0});
    }
    Face disc = face_offshoot(face, circle, (int)sides);
    Mesh facets = {0};
    loft(&facets, &disc, profile, count, rule);
    smooth_by_angle(out, &facets, LATHE_CREASE);
}
