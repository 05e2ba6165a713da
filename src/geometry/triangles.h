#pragma once

#include "base/arena.h"

/* Numbers of a face's points, anticlockwise from its front. */
typedef struct Triangle {
    int corners[3];
} Triangle;

typedef SEQ(Triangle) Triangles;
