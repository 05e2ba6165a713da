/* Sorts faces, as shapes bring them, into the objects that they belong to. */
#pragma once

#include "analysis/objects/types.h"
#include "base/dictionary.h"

/* How much of an object a symbol made. */
typedef struct SymbolShare {
    const char *symbol;
    int faces;
} SymbolShare;

typedef struct GatheredObject {
    struct GatheredObject *parent; /* NULL for a row's own */
    const Origin *origin;          /* as its faces have it; with `by_key`, a copy */
    CityObject object;             /* without its parent, and with its highest lod */
    int number;                    /* its place among the objects */
    Mesh mesh;                     /* copies of its own faces, each with a symbol */
    Bounds bounds;                 /* of those */
    SEQ(SymbolShare) symbols;
    bool has_wall, has_roof;
} GatheredObject;

typedef enum Keeping {
    KEEP_ALL,
    KEEP_FORM,    /* of the highest lod, without looks and facts */
    KEEP_OWN_PLAN /* likewise; and of the row's own object, no more than its footprint needs */
} Keeping;

typedef struct Objects {
    Arena *home;
    Keeping keeping;
    bool by_key;  /* origins last no longer than their faces, so rows are told apart by their keys */
    bool one_row; /* origins do not matter */
    SEQ(GatheredObject *) all; /* a parent comes before its children */
    Dictionary known;
} Objects;

/* The mesh need not last. `symbol` is for faces that have none of their own. */
void objects_add(Objects *objects, const Mesh *mesh, const char *symbol);

/* The object of that row and id, or NULL. */
GatheredObject *objects_find(const Objects *objects, const Origin *origin, const char *id);

/*
 * Gives every object that has faces a type, and a parent the type that its parts call for. `layer` is the
 * name that rules gave the layer, or NULL.
 */
void objects_guess_types(Objects *objects, const char *layer);
