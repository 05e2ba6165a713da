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

const Fact *facts_find(const Fact *facts, const char *name)
{
    while (facts && strcmp(facts->name, name) != 0)
        facts = facts->next;
    return facts;
}

const Fact *facts_with(const Fact *facts, Fact fact)
{
    const Fact *old = facts_find(facts, fact.name);
    fact.next = old ? old->next : facts;
    Fact *first = COPY(Fact, &fact, 1);
    for (const Fact *newer = facts; old && newer != old; newer = newer->next) {
        Fact *copy = COPY(Fact, newer, 1);
        copy->next = first->next;
        first->next = copy;
    }
    return first;
}

const Fact *facts_copy(const Fact *facts)
{
    const Fact *first = NULL, **link = &first;
    for (; facts; facts = facts->next) {
        Fact *copy = NEW(Fact);
        *copy = (Fact){NULL, text_keep(facts->name), facts->kind, facts->number, text_keep(facts->text)};
        *link = copy;
        link = &copy->next;
    }
    return first;
}
