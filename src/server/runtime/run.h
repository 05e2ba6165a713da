/*
 * One call of pg3d_generate or pg3d_derive, in one process: its settings, grammars and layers. It lives in
 * the arena that was current when it was opened.
 */
#pragma once

#include "server/project/grammar.h"
#include "server/runtime/row.h"
#include "server/runtime/settings.h"

/* What a layer's first operation asks for. */
typedef struct Loading {
    const char *table, *key, *geom;
    bool custom;
    Region *boundary;
    double square; /* the most metres a side for the rows of a raster, or 0 */
} Loading;

typedef struct Layer {
    const char *name;
    Source *source;
    Grammar *grammar;
    const Definition *definition; /* NULL if each row starts at the run's `start` */
    FmgrInfo *function;
    bool by_row; /* or else all its rows are derived together */
} Layer;

/* What a rule has cost. */
typedef struct RuleCost {
    int64 calls, shapes, nanoseconds;
} RuleCost;

typedef struct Run {
    Settings settings;
    uint64 serial; /* differs for each run of this process */
    Arena *arena;
    Arena *scratch;            /* for shapes: rolled back as the derivation leaves each */
    MemoryContext call_memory; /* reset after each rule */
    int srid;
    bool srid_chosen; /* by pg3d, which then answers for its being true */
    Grammar *grammar;
    SEQ(Grammar *) grammars; /* that one, and those of the project's layers */
    const char *start;
    SEQ(Layer) layers;
    Region *boundary;
    Dictionary boundaries;
    Dictionary caches;       /* see run_cache() */
    struct Context *context; /* NULL if no rule asks about other shapes */
    struct Unit *unit;       /* being derived */
    RuleCost *costs;         /* for each rule, or NULL */
    Names warnings;
    Oid types[KIND_COUNT]; /* each looked up when first needed */
} Run;

/* A binding's state, zeroed at first and kept for the run. It must point only into `run->arena` or its
 * children. */
void *run_cache(Run *run, const char *key, size_t size);

/* Gives the user a WARNING when the run ends, once however many rows and workers raise it. */
void run_warn(Run *run, const char *message);

/* The value that `params` gives an attribute; NULL if it gives none. */
const Val *param_value(const Run *run, const Definition *attribute);
void params_require_known(const Run *run);

/* The value of a constant or an attribute; NULL for a term that must be run to be known. */
const Val *grammar_constant(const Grammar *grammar, const Term *term);
