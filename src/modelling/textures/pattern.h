/* Square textures that tile: fields of values from 0 to 1, row by row from the top, and their colours. */
#pragma once

#include "geometry/mesh.h"
#include "modelling/textures/noise.h"

enum { MAX_PATTERN_SIZE = 2048, MAX_PATTERN_CELLS = 256, MAX_PATTERN_ITERATIONS = 100, MAX_KERNEL_SIDE = 15 };

/* Each cell becomes the sum of the cells around it, times these weights. */
typedef struct Kernel {
    int rows, columns;
    const double *weights;
} Kernel;

/* A grid of white noise, convolved again and again, as pigment spreads over a skin. */
typedef struct Pigment {
    Kernel kernel;
    int cells; /* along each side */
    int iterations;
    double cover;   /* the share that is pigmented */
    bool saturates; /* a cell holds only so much, which rounds spots and evens stripes out */
    uint64_t seed;
} Pigment;

/* stripes, spots or maze. */
Pigment pigment_preset(const char *name);

float *pattern_pigment(const Pigment *pigment, int size);

/* With `columns` x `rows` of its widest features. */
float *pattern_noise(const Fractal *fractal, int columns, int rows, int size);

/* The colours are spread evenly from 0 to 1. */
Color *pattern_colors(const float *field, int size, const Color *ramp, int count);
