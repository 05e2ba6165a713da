#include "server/runtime/likeness.h"

#include "geometry/transform.h"

/* Far below the millionth to which rules read sizes, and above the rounding of a city's coordinates. */
#define SAME_PLACE 2e-8

static bool near(Vec3 a, Vec3 b, double tolerance)
{
    return fabs(a.x - b.x) <= tolerance && fabs(a.y - b.y) <= tolerance && fabs(a.z - b.z) <= tolerance;
}

static bool tags_equal(const Tag *a, const Tag *b)
{
    while (a != b && a && b && text_equal(a->name, b->name) && text_equal(a->rule, b->rule))
        a = a->next, b = b->next;
    return a == b;
}

/* A texture that is laid already runs on across faces, and so differs from place to place. */
static bool is_plain(const Face *face)
{
    return face->rings == 1 && face->form != FORM_INSTANCE && !face->mapping && !face->corners;
}

static bool faces_are_alike(const Face *a, const Face *b, Vec3 offset)
{
    if (a->count != b->count || a->form != b->form || !is_plain(a) || !is_plain(b) ||
        a->origin != b->origin || a->meaning != b->meaning || a->bearing != b->bearing ||
        a->symbol != b->symbol || !near(a->normal, b->normal, 1e-12) || !near(a->x, b->x, 1e-12))
        return false;
    for (int i = 0; i < a->count; i++)
        if (!near(vec3_sub(b->points[i], a->points[i]), offset, SAME_PLACE))
            return false;
    return looks_equal(a->look, b->look) && tags_equal(a->tags, b->tags);
}

static bool values_equal(const Val *a, const Val *b)
{
    if (a->kind != b->kind || a->null || b->null)
        return a->kind == b->kind && a->null == b->null;
    switch (a->kind) {
    case KIND_INTEGER: return a->integer == b->integer;
    case KIND_FLOAT: return a->number == b->number;
    case KIND_BOOLEAN: return a->truth == b->truth;
    case KIND_TEXT: return text_equal(a->text, b->text);
    default: return a == b;
    }
}

static Vec3 offset_between(const Shape *a, const Shape *b)
{
    return vec3_sub(b->mesh.faces->points[0], a->mesh.faces->points[0]);
}

bool shapes_are_alike(const Shape *a, const Shape *b)
{
    if (!a->row || a->row != b->row || a->line != b->line || a->mesh.count != b->mesh.count ||
        a->arity != b->arity || a->handed != b->handed || !text_equal(a->symbol, b->symbol) ||
        !near(a->mesh.pivot, b->mesh.pivot, 0))
        return false;
    for (int i = 0; i < a->arity; i++)
        if (!values_equal(&a->arguments[i], &b->arguments[i]))
            return false;
    for (int i = 0; i < a->mesh.count; i++)
        if (!faces_are_alike(&a->mesh.faces[i], &b->mesh.faces[i], offset_between(a, b)))
            return false;
    return true;
}

Shape **precedent_follow(const Precedent *precedent, Shape *sibling)
{
    Vec3 offset = offset_between(precedent->shape, sibling);
    Shape **copies = NEW_ARRAY(Shape *, precedent->kept.count);
    const Shape *last = sibling;
    for (int i = 0; i < precedent->kept.count; i++) {
        const Shape *shape = precedent->kept.items[i].shape;
        if (shape == precedent->shape) {
            copies[i] = sibling;
            continue;
        }
        Shape *copy = copies[i] = COPY(Shape, shape, 1);
        copy->mesh.faces = NEW_ARRAY(Face, shape->mesh.count);
        for (int j = 0; j < shape->mesh.count; j++)
            copy->mesh.faces[j] = face_translated(&shape->mesh.faces[j], offset);
        while (last->iteration >= copy->iteration)
            last = last->parent;
        copy->parent = last;
        if (!precedent->kept.items[i].leaf)
            last = copy;
    }
    return copies;
}
