/* What a face is, and of what. All of it is immutable, and shared by the faces that inherit it. */
#pragma once

#include "base/bytes.h"

enum { MAX_OBJECT_DEPTH = 32 };

typedef enum FactKind { FACT_NUMBER, FACT_TEXT, FACT_JSON } FactKind;

/* A named value, in a list that has each name once. */
typedef struct Fact {
    const struct Fact *next;
    const char *name;
    FactKind kind;
    double number;
    const char *text; /* unless it is a number */
} Fact;

/* A thing of the city. Faces of one row whose objects have the same `id` belong together. */
typedef struct CityObject {
    const struct CityObject *parent; /* or NULL */
    const char *id;                  /* NULL for the row's own object */
    const char *type;                /* such as Building; NULL if none was set */
    const char *lod;                 /* of these faces, such as 2.2; NULL if none was set */
    const Fact *facts;
    bool imported; /* the id comes from a city model, and is exported as it is */
} CityObject;

typedef struct Semantics {
    const CityObject *object; /* NULL: the row's own, with nothing set */
    const char *surface;      /* such as RoofSurface; NULL if none was set */
    const Fact *facts;        /* reported for its shape */
} Semantics;

bool facts_equal(const Fact *a, const Fact *b);
bool objects_equal(const CityObject *a, const CityObject *b);

/* NULL if there is none of that name. */
const Fact *facts_find(const Fact *facts, const char *name);

/* The list with `fact` in it, in place of any of that name. */
const Fact *facts_with(const Fact *facts, Fact fact);

/* Whether it is the row's own object, which all the row's others are within. NULL is. */
static inline bool object_is_own(const CityObject *object)
{
    return !object || !object->id || (object->imported && !object->parent);
}

/* A copy in the current arena, with its texts. */
const Fact *facts_copy(const Fact *facts);
