/* Bracketed, stochastic L-systems and their turtle (Prusinkiewicz and Lindenmayer, 1990). */
#pragma once

#include "geometry/mesh.h"

enum { MAX_LSYSTEM_ITERATIONS = 64, MAX_LSYSTEM_SYMBOLS = 10000000, MAX_LSYSTEM_SEGMENTS = 1000000 };

/* lsystem.c: the word that `source` grows. Errors name a line and column. docs/plants.md has the notation. */
const char *lsystem_word(const char *source, int iterations, uint64_t seed);

typedef struct Walk {
    double angle;  /* degrees */
    double step;   /* the length of an F outside all brackets */
    double shrink; /* each open bracket multiplies the step by this */
    double jitter; /* each turn strays by up to this share of the angle */
    uint64_t seed;
    bool merge; /* makes one segment of each straight run */
} Walk;

typedef struct Segment {
    Vec3 ends[2];
    int parent; /* the segment it grows from, which comes earlier; -1 for none */
} Segment;

/* Where the turtle met an L. */
typedef struct Bud {
    Vec3 at, heading, left;
} Bud;

typedef struct Figure {
    SEQ(Segment) segments;
    SEQ(Bud) buds;
    int strokes; /* how many segments there would be without merging */
} Figure;

/* turtle.c: it starts at (0, 0, 0), heading up, and + turns it westward. */
Figure turtle_walk(const char *word, const Walk *walk);

typedef enum Foliage { FOLIAGE_NONE, FOLIAGE_LEAVES, FOLIAGE_CLUMPS, FOLIAGE_CONES } Foliage;

/* In metres. */
typedef struct Plant {
    double height; /* of the highest branch */
    double trunk;  /* its radius at the ground */
    Foliage foliage;
    double leaf_size;
    Color bark, leaf;
    uint64_t seed;
} Plant;

/* plant.c */
Foliage foliage_named(const char *name);

/* Appends tapered branches and their foliage, tagged Branch and Leaf, standing at `foot`. */
void plant_mesh(Mesh *out, const Figure *figure, const Plant *plant, Vec3 foot, const Face *parent,
                const char *rule);

/* A model is placed by the middle of its bounds, so this evens a crown out until its trunk is there. */
void plant_centre(const Mesh *plant);
