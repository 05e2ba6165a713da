/* A grid of heights. */
#pragma once

#include <stddef.h>

#include "geometry/vec.h"

enum { MAX_RASTER_SIDE = 65535, MAX_RASTER_CELLS = 100000000 };

/* One band. The outer corner of the first cell is `origin`; `across` and `down` lead to the next cells'. */
typedef struct Raster {
    int width, height, srid;
    Vec2 origin;
    Vec2 across;   /* ST_ScaleX, ST_SkewY */
    Vec2 down;     /* ST_SkewX, ST_ScaleY */
    float *values; /* row by row; NaN where there is no data */
} Raster;

/* Refuses a size past the limits. */
void raster_check_size(double width, double height);

static inline size_t raster_cells(const Raster *raster)
{
    return (size_t)raster->width * raster->height;
}

/* From columns and rows to the raster's CRS. The first cell's centre is (0.5, 0.5). */
static inline Vec2 raster_to_world(const Raster *raster, Vec2 cell)
{
    return vec2_add(raster->origin,
                    vec2_add(vec2_scale(raster->across, cell.x), vec2_scale(raster->down, cell.y)));
}

static inline Vec2 raster_to_cell(const Raster *raster, Vec2 point)
{
    Vec2 offset = vec2_sub(point, raster->origin);
    double area = vec2_cross(raster->across, raster->down);
    return (Vec2){vec2_cross(offset, raster->down) / area, vec2_cross(raster->across, offset) / area};
}
