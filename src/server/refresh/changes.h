/* Which of a generation's rows must be derived again: those that changed, and those that can see them. */
#pragma once

#include "server/generate/generation.h"
#include "server/generate/partitions.h"

typedef SEQ(int64) Ids;

typedef struct Changes {
    int64 added, changed, deleted; /* keys */
    const char *unknown;           /* why their reach cannot be told, or NULL */
    Names keys;                    /* of the rows to derive again, in any layer that goes by row */
    bool *layers;                  /* for each layer: whether it has any */
    Boxes causes;                  /* where the edits themselves may have changed published shapes */
    struct ledger_hash *ledger;
} Changes;

/* Compares the sources with the features: all, or only the rows with those keys. Shapes
 * within `causes`, and as far around as they drift, count as changed too. */
Changes changes_find(const Generation *generation, const Names *keys, Boxes causes);

/* The ids of the features to remove, in layers that go by row. */
Ids changes_features(const Generation *generation, const Changes *changes);

/* The rows of such a layer to derive again. */
Selection changes_selection(const Generation *generation, const Changes *changes, const Layer *layer);
