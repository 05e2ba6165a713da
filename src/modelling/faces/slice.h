/* Cutting faces into strips. */
#pragma once

#include "geometry/mesh.h"

enum { MAX_PIECES = 1000000 };

typedef enum Axis { AXIS_X, AXIS_Y } Axis;

/* A size in metres, or a share of what those leave. */
typedef struct Piece {
    double size, share;
} Piece;

/* Stands for the share of a piece whose size is a fraction of the whole. piece_within() makes metres of it.
 */
#define OF_THE_WHOLE (-1.0)

static inline Piece piece_within(Piece piece, double length)
{
    return piece.share == OF_THE_WHOLE ? (Piece){.size = piece.size * length} : piece;
}

/* For a size that stands alone, where there is nothing to share. */
static inline double piece_metres(Piece piece, double length)
{
    if (piece.share > 0)
        refuse(FAULT_VALUE, "%%f is a share of what a cut leaves; give metres or percent()");
    return piece_within(piece, length).size;
}

typedef struct Strips {
    double *ends;
    int *pieces; /* which piece each is; -1 for what none covers */
    int count;
} Strips;

/* Lays pieces along a length. There is at least one strip, and none is `thinnest` or less. */
Strips strips_along(double length, const Piece *pieces, int count, double thinnest);

/* Lays pieces along an axis of the face's scope. Piece i is tagged names[i]; what none covers stays. */
void slice(Mesh *out, const Face *face, Axis axis, const Piece *pieces, const char *const *names, int count,
           const char *rule);

/* Gives the faces from `first` on their index, as the pieces of one cut. */
void number_pieces(Mesh *mesh, int first);

/* How many equal pieces of `length` come nearest to `size`. */
int even_count(double length, double size);

/* Cuts equal pieces, as near to `size` as fit. */
void slice_evenly(Mesh *out, const Face *face, Axis axis, double size, const char *name, const char *rule);

/*
 * Cuts a polygon or line into `count` strips along the scope's x or y. Strip i ends at ends[i], which rise,
 * and gets tags[i]; the last takes all that is left.
 */
void slice_at(Mesh *out, const Face *face, const Scope *scope, Axis axis, const double *ends,
              const Tag *const *tags, int count);
