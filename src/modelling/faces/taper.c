#include "modelling/faces/taper.h"

#include "modelling/faces/extrude.h"
#include "geometry/planar/skeleton.h"

bool extrude_taper(Mesh *out, const Face *face, double height, double inset, const char *rule)
{
    if (fabs(height) > MAX_COORDINATE || fabs(inset) > MAX_COORDINATE)
        refuse(FAULT_VALUE, "a height of %g with a taper of %g is out of range", height, 2 * inset);
    Skeleton skeleton;
    bool straight = face->form != FORM_POLYGON || fabs(inset) < 2 * EPSILON;
    if (straight || !skeleton_build(&skeleton, face, inset, NULL)) {
        extrude(out, face, vec3_scale(face->normal, height), rule);
        return straight;
    }

    Tagger tagger = TAGGER(face->tags, rule, "Top", "Side", "Bottom");
    const Tag *top = tagger_give(&tagger, "Top"), *side = tagger_give(&tagger, "Side");
    int first = out->count;
    Mesh sides = {0};
    mesh_reserve(out, face->count + 2);
    skeleton_raise(&skeleton, height / fabs(inset), &sides, out);
    for (int i = first; i < out->count; i++)
        out->faces[i].tags = top;
    each_face (sweep, &sides) {
        Face *added = mesh_add(out, sweep);
        added->tags = side, added->index = face->index;
    }
    if (height >= EPSILON) {
        Face bottom = face_reversed(face);
        bottom.tags = tagger_give(&tagger, "Bottom");
        mesh_add(out, &bottom);
    }
    return true;
}
