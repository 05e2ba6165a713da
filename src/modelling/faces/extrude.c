#include "modelling/faces/extrude.h"

#include "geometry/transform.h"

static void add_side(Mesh *out, const Face *face, const Face *top, int a, int b, const Tag *tags)
{
    Vec3 *quad = NEW_ARRAY(Vec3, 4);
    quad[0] = face->points[a], quad[1] = face->points[b], quad[2] = top->points[b], quad[3] = top->points[a];
    Vec3 normal = vec3_cross(vec3_sub(quad[1], quad[0]), vec3_sub(quad[3], quad[0]));
    if (vec3_dot(normal, normal) < 1e-24)
        return;
    Face side = face_offshoot(face, quad, 4);
    side.tags = tags;
    mesh_add(out, &side);
}

static void add_prism(Mesh *out, const Face *face, Face top, Vec3 offset, const char *rule)
{
    if (face->form == FORM_INSTANCE)
        refuse(FAULT_VALUE, "an inserted model cannot be extruded");
    Tagger tagger = TAGGER(face->tags, rule, "Top", "Side", "Bottom");
    top.tags = tagger_give(&tagger, "Top");
    if (vec3_length(offset) < EPSILON) {
        mesh_add(out, &top);
        return;
    }

    const Tag *side_tags = tagger_give(&tagger, "Side");
    mesh_reserve(out, face->count + 2);
    if (face->form == FORM_POINT) {
        Face post = face_piece(face, COPY(Vec3, ((Vec3[]){face->points[0], top.points[0]}), 2), 2);
        post.form = FORM_LINE;
        post.tags = side_tags;
        mesh_add(out, &post);
    } else if (face->form == FORM_LINE) {
        for (int i = 0; i + 1 < face->count; i++)
            add_side(out, face, &top, i, i + 1, side_tags);
    } else {
        mesh_add(out, &top);
        each_edge (a, b, face)
            add_side(out, face, &top, a, b, side_tags);
        if (vec3_dot(offset, face->normal) >= 0) {
            Face bottom = face_reversed(face);
            bottom.tags = tagger_give(&tagger, "Bottom");
            mesh_add(out, &bottom);
        }
    }
}

void extrude(Mesh *out, const Face *face, Vec3 offset, const char *rule)
{
    add_prism(out, face, face_translated(face, offset), offset, rule);
}

void extrude_to(Mesh *out, const Face *face, double z, const char *rule)
{
    Bounds bounds = face_bounds(face);
    if (face->form != FORM_POLYGON || face->normal.z < EPSILON || z < bounds.high.z + EPSILON)
        refuse(FAULT_VALUE, "it needs a polygon that faces up, and lies below that level");
    Vec3 *points = COPY(Vec3, face->points, face->count);
    for (int i = 0; i < face->count; i++)
        points[i].z = z;
    Face top = face_offshoot(face, points, ring_end(face, 0));
    top.count = face->count, top.rings = face->rings, top.ends = face->ends;
    add_prism(out, face, top, (Vec3){0, 0, z - bounds.low.z}, rule);
}
