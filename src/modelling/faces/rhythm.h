/* Repeating a pattern of sizes along a length. */
#pragma once

#include "modelling/faces/slice.h"

/* Pieces for slice(), all in metres. */
typedef struct Rhythm {
    Piece *pieces;
    const char **names;
    int count;
} Rhythm;

/*
 * As many whole repeats as come nearest to fitting, counting a share as a metre. The shares take up the
 * difference, or all pieces do if there are none. If the last name is the first, repeats share that piece.
 */
Rhythm rhythm_along(double length, const Piece *pattern, const char *const *names, int count);
