/*
 * The rows outside a generation's boundary that bear on it: as context, or as part of a layer that is one
 * shape. They have no features, so their hashes are summed instead, for each cell of a coarse grid.
 */
#pragma once

#include "server/generate/job.h"

typedef struct OutsideChanges {
    Boxes places;      /* within which context rows were, or are, different */
    Boxes rows;        /* the places of all the context rows */
    bool whole_layers; /* some row of such a layer is */
} OutsideChanges;

/* Their hashes within the job's `surroundings`. */
JsonbValue outside_rows_json(Job *job);

/* Takes them again, and compares. */
OutsideChanges outside_rows_changes(Job *job, const JsonbValue *earlier);
