#include "modelling/textures/pattern.h"

#include <stdlib.h>
#include <strings.h>

#include "geometry/color.h"

enum { PRESET_REACH = 5, PRESET_SIDE = 2 * PRESET_REACH + 1 };

static double bump(double squared, double radius)
{
    double rest = greater(1 - squared / (radius * radius), 0);
    return rest * rest;
}

/* Pigment excites the cells near it and inhibits those farther off (Young, 1984); `lean` only sideways. */
static Kernel turing_kernel(double lean)
{
    double *weights = NEW_ARRAY(double, (size_t)PRESET_SIDE *PRESET_SIDE), near[PRESET_SIDE * PRESET_SIDE];
    double near_sum = 0, far_sum = 0;
    for (int i = 0; i < PRESET_SIDE * PRESET_SIDE; i++) {
        int x = i % PRESET_SIDE - PRESET_REACH, y = i / PRESET_SIDE - PRESET_REACH;
        near_sum += near[i] = bump(x * x + y * y / (1 + lean), 2.6);
        far_sum += weights[i] = bump(x * x + y * y * (1 + lean), 6);
    }
    for (int i = 0; i < PRESET_SIDE * PRESET_SIDE; i++)
        weights[i] = near[i] / near_sum - weights[i] / far_sum;
    return (Kernel){PRESET_SIDE, PRESET_SIDE, weights};
}

Pigment pigment_preset(const char *name)
{
    Pigment pigment = {.cells = 64, .iterations = 6, .cover = 0.5, .saturates = true};
    bool stripes = strcasecmp(name, "stripes") == 0;
    pigment.kernel = turing_kernel(stripes ? 1.5 : 0);
    if (strcasecmp(name, "spots") == 0)
        pigment.cover = 0.25, pigment.iterations = 14;
    else if (strcasecmp(name, "maze") == 0)
        pigment.iterations = 20;
    else if (!stripes)
        refuse(FAULT_VALUE, "the preset must be 'stripes', 'spots' or 'maze', not '%s'", name);
    return pigment;
}

static void check_size(int size)
{
    if (size < 1 || size > MAX_PATTERN_SIZE)
        refuse(FAULT_LIMIT, "size must be from 1 to %d pixels, not %d", MAX_PATTERN_SIZE, size);
}

static void check(const Pigment *pigment)
{
    Kernel kernel = pigment->kernel;
    if (pigment->cells < 4 || pigment->cells > MAX_PATTERN_CELLS)
        refuse(FAULT_LIMIT, "cells must be from 4 to %d, not %d", MAX_PATTERN_CELLS, pigment->cells);
    if (pigment->iterations < 0 || pigment->iterations > MAX_PATTERN_ITERATIONS)
        refuse(FAULT_LIMIT, "iterations must be from 0 to %d", MAX_PATTERN_ITERATIONS);
    if (kernel.rows > MAX_KERNEL_SIDE || kernel.columns > MAX_KERNEL_SIDE)
        refuse(FAULT_LIMIT, "the kernel passes the limit of %d weights a side", MAX_KERNEL_SIDE);
    if (!(pigment->cover >= 0 && pigment->cover <= 1))
        refuse(FAULT_VALUE, "cover must be between 0 and 1, not %g", pigment->cover);
    for (int i = 0; i < kernel.rows * kernel.columns; i++)
        if (!(fabs(kernel.weights[i]) <= 1e9))
            refuse(FAULT_VALUE, "the kernel has a weight of %g", kernel.weights[i]);
}

/* To a mean of 0 and a deviation of 1, so that no kernel can overflow. */
static void normalise(double *grid, int count)
{
    double mean = 0, variance = 0;
    for (int i = 0; i < count; i++)
        mean += grid[i] / count;
    for (int i = 0; i < count; i++)
        variance += (grid[i] - mean) * (grid[i] - mean) / count;
    for (int i = 0; i < count; i++)
        grid[i] = variance > 0 ? (grid[i] - mean) / sqrt(variance) : 0;
}

static int around(int index, int cells)
{
    return (index + MAX_KERNEL_SIDE * cells) % cells;
}

/* It wraps around, which is what makes the result tile. */
static void convolve(double *out, const double *grid, int cells, Kernel kernel)
{
    memset(out, 0, sizeof *out * cells * cells);
    for (int i = 0; i < kernel.rows * kernel.columns; i++) {
        poll_host();
        int right = around(kernel.columns / 2 - i % kernel.columns, cells);
        for (int y = 0; y < cells; y++) {
            const double *row =
                grid + (ptrdiff_t)around(y + kernel.rows / 2 - i / kernel.columns, cells) * cells;
            for (int x = 0; x < cells; x++)
                out[y * cells + x] += kernel.weights[i] * row[x + right - (x + right >= cells ? cells : 0)];
        }
    }
}

/* Catmull-Rom: the weights of the four cells around `t`. */
static void cubic(double t, double weights[4])
{
    weights[0] = t * ((2 - t) * t - 1) / 2;
    weights[1] = (t * t * (3 * t - 5) + 2) / 2;
    weights[2] = t * ((4 - 3 * t) * t + 1) / 2;
    weights[3] = t * t * (t - 1) / 2;
}

static double grid_at(const double *grid, int cells, Vec2 at)
{
    double across[4], down[4], sum = 0;
    int column = (int)at.x, row = (int)at.y;
    cubic(at.x - column, across);
    cubic(at.y - row, down);
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++)
            sum += down[y] * across[x] *
                   grid[around(row + y - 1, cells) * cells + around(column + x - 1, cells)];
    return sum;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

float *pattern_pigment(const Pigment *pigment, int size)
{
    check_size(size);
    check(pigment);
    int cells = pigment->cells, count = cells * cells;
    double *grid = NEW_ARRAY(double, count), *spare = NEW_ARRAY(double, count);
    double bare = 1 - pigment->cover;
    uint64_t chance = mix(pigment->seed, 0);
    for (int i = 0; i < count; i++)
        grid[i] = next_chance(&chance);
    normalise(grid, count);
    for (int i = 0; i < pigment->iterations; i++) {
        for (int cell = 0; pigment->saturates && cell < count; cell++)
            grid[cell] = clamped(grid[cell], -2 * pigment->cover * pigment->cover, 2 * bare * bare);
        convolve(spare, grid, cells, pigment->kernel);
        normalise(spare, count);
        memcpy(grid, spare, count * sizeof *grid);
    }
    memcpy(spare, grid, count * sizeof *grid);
    qsort(spare, count, sizeof *spare, ascending);
    double threshold = spare[(int)(bare * (count - 1))], step = (double)cells / size;
    float *field = NEW_ARRAY(float, (size_t)size *size);
    for (int y = 0; y < size; y++) {
        poll_host();
        for (int x = 0; x < size; x++)
            field[y * size + x] = (float)clamped(
                0.5 + 2 * (grid_at(grid, cells, (Vec2){x * step, y * step}) - threshold), 0, 1);
    }
    return field;
}

float *pattern_noise(const Fractal *fractal, int columns, int rows, int size)
{
    check_size(size);
    if (columns < 1 || columns > MAX_PATTERN_SIZE || rows < 1 || rows > MAX_PATTERN_SIZE)
        refuse(FAULT_LIMIT, "columns and rows must be from 1 to %d", MAX_PATTERN_SIZE);
    noise_check(fractal);
    float *field = NEW_ARRAY(float, (size_t)size *size);
    for (int y = 0; y < size; y++) {
        poll_host();
        for (int x = 0; x < size; x++) {
            Vec2 at = {(double)x / size, (double)y / size};
            field[y * size + x] = (float)clamped(0.5 + noise_tileable(fractal, columns, rows, at), 0, 1);
        }
    }
    return field;
}

Color *pattern_colors(const float *field, int size, const Color *ramp, int count)
{
    if (count < 2)
        refuse(FAULT_VALUE, "a texture needs at least two colours");
    Color *pixels = NEW_ARRAY(Color, (size_t)size * size);
    for (int i = 0; i < size * size; i++) {
        double place = (double)field[i] * (count - 1);
        int below = (int)lesser(place, count - 2);
        double t = place - below;
        Color a = ramp[below], b = ramp[below + 1];
        pixels[i] = color_of_numbers(a.r + t * (b.r - a.r), a.g + t * (b.g - a.g), a.b + t * (b.b - a.b),
                                     a.a + t * (b.a - a.a));
    }
    return pixels;
}
