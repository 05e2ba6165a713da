/*
 * The rows whose shapes can bear on some searches. Those that may put a shape of a symbol where it is
 * searched for are one step away; those that may put one where these search on their way to that symbol, two;
 * and so on. Each is derived only towards the symbols that are needed of it.
 *
 * How far rows search is a guess. A symbol is trusted only where all its rows were read, so a wrong guess
 * costs a miss.
 */
#pragma once

#include "server/generate/job.h"

/* Where each bit's symbols will be searched for. */
typedef struct Needs {
    Boxes boxes[SYMBOL_BITS];
} Needs;

void needs_add(Needs *needs, Symbols symbols, Bounds box);

/* Adds where wanted rows are likely to search, and `slack` more. */
void needs_add_rows(Needs *needs, const Job *job, const Layer *layer, PlacedRows rows, double slack);

typedef struct Vicinity {
    Area trusted[SYMBOL_BITS]; /* every row that may put such a shape there is among the chunks */
    Chunks chunks;
} Vicinity;

/* Reads the rows that are at most so many steps away. The run's context must not have published yet. */
Vicinity *vicinity_read(Job *job, const Needs *needs, int steps, double slack);
