/* Smooth noise. Each value depends on the seed and the place alone, and lies between -1 and 1. */
#pragma once

#include "base/hash.h"
#include "geometry/vec.h"

enum { MAX_OCTAVES = 16 };

/* Chance at a point of an endless lattice. */
static inline uint64_t lattice_hash(uint64_t seed, int64_t x, int64_t y)
{
    return mix(seed + (uint64_t)y * 0xd1342543de82ef95ULL, x);
}

typedef enum NoiseKind {
    NOISE_PERLIN, /* gradient noise (Perlin, 2002), with features about 1 apart */
    NOISE_SIMPLEX /* its kin on a lattice of triangles (Perlin, 2001), which favours no direction */
} NoiseKind;

/* Each octave is twice as fine as the last, and `roughness` times as strong. */
typedef struct Fractal {
    uint64_t seed;
    int octaves;
    double roughness;
} Fractal;

/* Refuses octaves or a roughness out of range. */
void noise_check(const Fractal *fractal);

double noise_fractal(const Fractal *fractal, NoiseKind kind, Vec2 at);

/* The same for many places: faster if each is near the last. */
void noise_along(const Fractal *fractal, NoiseKind kind, const Vec2 *places, int count, double *values);

/* Fractal Perlin noise that repeats outside the unit square, with `columns` x `rows` features inside it. */
double noise_tileable(const Fractal *fractal, int columns, int rows, Vec2 at);
