/*
 * Which of a generation's rows must be derived again, in rounds: first those that changed, then those that
 * searched where the last round published something else than before. A row is derived from the sources as
 * they are, so once is enough.
 */
#pragma once

#include "server/generate/generation.h"
#include "server/generate/partitions.h"

typedef SEQ(int64) Ids;

typedef struct Changes {
    int64 added, changed, deleted; /* keys */
    bool *layers;                  /* for each layer: whether it has rows in this round */
} Changes;

/* Compares the sources with the features: all, or only the rows with those keys. */
Changes *changes_find(const Generation *generation, const Names *keys);

/* The ids of this round's features, in layers that go by row. Ask once, before any feature is removed. */
Ids changes_features(Changes *changes);

/* The rows of such a layer to derive in this round. */
Selection changes_selection(Changes *changes, const Layer *layer);

/* Goes on to the next round, once this one's features are stored from `first_id` on. With `again`, all so far
 * are in it. */
void changes_follow(Changes *changes, int64 first_id, bool again);
