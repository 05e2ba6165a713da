/*
 * How far rules can put an asked-about shape from its row, as far as their text proves. It follows each path
 * from a layer to such a symbol, with a range for each number. Whatever it does not know may move a shape
 * anywhere.
 */
#pragma once

#include "server/context/context.h"

#define ANY_DRIFT (2 * MAX_COORDINATE)

/* For a layer that goes by row, whose rows are each `level` or not. At most ANY_DRIFT. */
double drift_bound(const Run *run, const Layer *layer, bool level);
