/*
 * One call of pg3d_generate or pg3d_derive, in one process: its settings, grammars and layers. It lives in
 * the arena that was current when it was opened.
 */
#pragma once

#include "server/project/grammar.h"
#include "server/pg/json.h"
#include "server/runtime/row.h"

enum { SRID_UNCHOSEN = -1, AUTOMATIC = -1 };

typedef enum StoreMode { STORE_ALL, STORE_SHAPES, STORE_MERGED } StoreMode;

/* The arguments of the same names. Text is NULL if it was not given. */
typedef struct Settings {
    const char *project, *rules, *start, *source, *key, *geom, *z_unit, *boundary;
    const JsonbValue *layers;
    Jsonb *params;
    int64 seed;
    int srid, max_iterations, workers;
    StoreMode store;
    bool trace, stop_at_problem;
    bool may_write;
} Settings;

/* What a layer's first operation asks for. */
typedef struct Loading {
    const char *table, *key, *geom;
    bool custom;
    Region *boundary;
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
} Run;

/* Reads the arguments that a generation records. */
Settings settings_of_json(const char *project, Jsonb *arguments);

/* Opens the rule set and works out its attributes. Then add layers, and set the CRS. */
Run *run_open(Settings settings);

/* layers.c: adds the `source`, or else the project's layers; and the rule set's own. */
void run_add_layers(Run *run);

/* Adds a layer whose rows each start at `start`. */
void run_add_source(Run *run, const char *name, Source *source);

void run_set_srid(Run *run, int srid);

/* Runs a generated function that needs no shape. An error if it fails. */
void run_routine(Run *run, Grammar *grammar, const char *function, Loading *loading);

/* A binding's state, zeroed at first and kept for the run. It must point only into `run->arena` or its
 * children. */
void *run_cache(Run *run, const char *key, size_t size);

/* Gives the user a WARNING when the run ends, once however many rows and workers raise it. */
void run_warn(Run *run, const char *message);

/* params.c: the value that `params` gives an attribute; NULL if it gives none. */
const Val *param_value(const Run *run, const Definition *attribute);
void params_require_known(const Run *run);
