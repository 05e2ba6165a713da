#include "server/bindings/binding.h"

#include "analysis/objects/levels.h"
#include "analysis/objects/types.h"
#include "base/hash.h"

enum { MAX_SHAPE_REPORTS = 100 };

/* Neighbours that mean the same share one copy, which is what makes them cheap to store and to sort. */
static void add_meaning(Mesh *out, const Face *face, Semantics meaning)
{
    const Semantics *last = out->count ? out->faces[out->count - 1].meaning : NULL;
    bool same = last && text_equal(last->surface, meaning.surface) &&
                objects_equal(last->object, meaning.object) && facts_equal(last->facts, meaning.facts);
    mesh_add(out, face)->meaning = same ? last : COPY(Semantics, &meaning, 1);
}

static CityObject *edit_object(Semantics *meaning)
{
    CityObject *object = meaning->object ? COPY(CityObject, meaning->object, 1) : NEW(CityObject);
    meaning->object = object;
    return object;
}

BIND_POLYGON_OP(set_type)
{
    Semantics meaning = face_meaning(face);
    edit_object(&meaning)->type = checked_object_type(a[0].text);
    add_meaning(out, face, meaning);
}

static const char *checked_lod(const char *lod)
{
    if (!is_lod(lod))
        refuse(FAULT_VALUE, "'%s' is no level of detail; use '0' to '3', or '0.0' to '3.3'", lod);
    return lod;
}

BIND_POLYGON_OP(set_lod)
{
    Semantics meaning = face_meaning(face);
    edit_object(&meaning)->lod = checked_lod(a[0].text);
    add_meaning(out, face, meaning);
}

BIND_SHAPE_OP(keep_lod)
{
    keep_lod(out, in, a[0].null ? NULL : checked_lod(a[0].text));
}

/* From the shape's path, but without drawing by chance: naming objects must not change a city. */
static const char *fresh_id(Call *call)
{
    struct Made {
        uint32 serial;
        int count;
    } *made = run_cache(call->run, "newObject", sizeof *made);
    if (made->serial != call->serial)
        *made = (struct Made){call->serial, 0};
    return text_printf("%012llx", (unsigned long long)(mix(call->shape->path, made->count++) >> 16));
}

BIND_SHAPE_OP(new_object)
{
    const char *type = checked_object_type(a[0].text), *name = a[1].null || !*a[1].text ? NULL : a[1].text;
    const char *id = name ? name : fresh_id(call);
    each_face (face, in) {
        Semantics meaning = face_meaning(face);
        const CityObject *parent = meaning.object;
        int depth = 1;
        for (const CityObject *outer = parent; outer; outer = outer->parent)
            if (++depth > MAX_OBJECT_DEPTH)
                refuse(FAULT_VALUE, "objects would nest past the limit of %d", MAX_OBJECT_DEPTH);
        CityObject object = {parent,
                             name && !object_is_own(parent) ? text_printf("%s/%s", parent->id, name) : id,
                             type, parent ? parent->lod : NULL};
        meaning.object = COPY(CityObject, &object, 1);
        add_meaning(out, face, meaning);
    }
}

BIND_POLYGON_OP(set_surface)
{
    Semantics meaning = face_meaning(face);
    meaning.surface = *a[0].text ? checked_surface_type(a[0].text) : NULL;
    add_meaning(out, face, meaning);
}

BIND_SHAPE_OP(set_surfaces)
{
    double base = mesh_bounds(call->whole).low.z;
    mesh_reserve(out, in->count);
    each_face (face, in) {
        Semantics meaning = face_meaning(face);
        meaning.surface = face->form == FORM_POLYGON ? surface_by_slope(face, base) : NULL;
        add_meaning(out, face, meaning);
    }
}

static void add_fact(Mesh *out, const Face *face, Fact fact)
{
    Semantics meaning = face_meaning(face);
    meaning.facts = facts_with(meaning.facts, fact);
    int count = 0;
    for (const Fact *each = meaning.facts; each; each = each->next)
        if (++count > MAX_SHAPE_REPORTS)
            refuse(FAULT_VALUE, "a shape would pass the limit of %d values", MAX_SHAPE_REPORTS);
    add_meaning(out, face, meaning);
}

BIND_POLYGON_OP(report_shape_number)
{
    add_fact(out, face, (Fact){.name = a[0].text, .kind = FACT_NUMBER, .number = a[1].number});
}

BIND_POLYGON_OP(report_shape_text)
{
    add_fact(out, face, (Fact){.name = a[0].text, .kind = FACT_TEXT, .text = a[1].text});
}

static Val text_or_empty(const char *text)
{
    return val_text(text ? text : "");
}

BIND_FUNCTION(surface_type)
{
    return text_or_empty(face_meaning(a[0].face).surface);
}

BIND_FUNCTION(object_type)
{
    const CityObject *object = face_meaning(a[0].face).object;
    return text_or_empty(object ? object->type : NULL);
}

BIND_FUNCTION(object_lod)
{
    const CityObject *object = face_meaning(a[0].face).object;
    return text_or_empty(object ? object->lod : NULL);
}

BIND_FUNCTION(reported_text)
{
    if (a[0].null || a[1].null)
        return a[2];
    Semantics meaning = face_meaning(a[0].face);
    const Fact *fact = facts_find(meaning.facts, a[1].text);
    for (const CityObject *object = meaning.object; object && !fact; object = object->parent)
        fact = facts_find(object->facts, a[1].text);
    if (!fact || (fact->kind == FACT_JSON && strcmp(fact->text, "null") == 0))
        return a[2];
    return val_text(fact->kind == FACT_NUMBER ? text_of_number(fact->number) : fact->text);
}

BIND_FUNCTION(reported_float)
{
    Val text = bind_reported_text(call, (Val[]){a[0], a[1], NULL_VAL});
    double number = 0;
    return !text.null && text_to_number(text.text, &number) ? val_float(number) : a[2];
}
