#include "geometry/meaning.h"

bool facts_equal(const Fact *a, const Fact *b)
{
    for (; a != b; a = a->next, b = b->next)
        if (!a || !b || a->kind != b->kind || !text_equal(a->name, b->name) ||
            (a->kind == FACT_NUMBER ? a->number != b->number : !text_equal(a->text, b->text)))
            return false;
    return true;
}

bool objects_equal(const CityObject *a, const CityObject *b)
{
    for (; a != b; a = a->parent, b = b->parent)
        if (!a || !b || a->imported != b->imported || !text_equal(a->id, b->id) ||
            !text_equal(a->type, b->type) || !text_equal(a->lod, b->lod) || !facts_equal(a->facts, b->facts))
            return false;
    return true;
}
