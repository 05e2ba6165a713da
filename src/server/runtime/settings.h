/* The arguments of a run. */
#pragma once

#include "server/pg/json.h"
#include "server/pg/parallel.h"

enum { SRID_UNCHOSEN = -1 };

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
    const char *draft_layer, *draft; /* for a preview: a layer, and the one that has its unsaved text */
    const char *rules_project;       /* where the rules are, if `project` only stands in for that */
    const JsonbValue *stand_ins;     /* for each layer's table, if those are elsewhere; see source_json() */
} Settings;

/* Reads the arguments that a generation records. */
Settings settings_of_json(const char *project, Jsonb *arguments);
