#include "modelling/terrain/terrain.h"

#include "geometry/planar/parts.h"
#include "geometry/planar/prepared.h"

typedef struct Painter {
    const Raster *terrain;
    const Prepared *area;
    double edge;
    float *weights;
} Painter;

typedef struct Block {
    int x, y, width, height;
} Block;

/* The polygon around a block's cells, or a single cell's centre. */
static Planar *block_shape(const Raster *terrain, Block block)
{
    bool single = block.width == 1 && block.height == 1;
    Vec3 corners[4];
    for (int i = 0; i < 4; i++) {
        Vec2 cell = {block.x + (i == 1 || i == 2 ? block.width : 0), block.y + (i >= 2 ? block.height : 0)};
        Vec2 point = raster_to_world(terrain, single ? (Vec2){block.x + 0.5, block.y + 0.5} : cell);
        corners[i] = (Vec3){point.x, point.y, 0};
    }
    Face face = {.points = corners, .count = 4, .rings = 1, .form = single ? FORM_POINT : FORM_POLYGON};
    return planar_of_face(&face, NULL);
}

/* Halves blocks until each is wholly inside or beyond the brush, so only its rim is measured cell by cell. */
static void paint(const Painter *painter, Block block)
{
    poll_host();
    ArenaMark mark = arena_mark(current_arena);
    Planar *shape = block_shape(painter->terrain, block);
    double distance = planar_prepared_distance(painter->area, shape);
    bool whole = (block.width == 1 && block.height == 1) ||
                 (distance == 0 && planar_prepared_covers(painter->area, shape));
    arena_release(current_arena, mark);
    if (distance > painter->edge)
        return;
    if (whole) {
        double t = distance > 0 ? 1 - distance / painter->edge : 1;
        for (size_t y = block.y; y < (size_t)block.y + block.height; y++) {
            float *row = painter->weights + y * painter->terrain->width;
            for (int x = block.x; x < block.x + block.width; x++)
                row[x] = (float)greater(row[x], t * t * (3 - 2 * t));
        }
        return;
    }
    Block first = block, second = block;
    if (block.width > block.height) {
        first.width /= 2;
        second.x += first.width, second.width -= first.width;
    } else {
        first.height /= 2;
        second.y += first.height, second.height -= first.height;
    }
    paint(painter, first);
    paint(painter, second);
}

/* For each cell, from 0 to 1. */
static const float *brush_weights(const Raster *terrain, Brush brush)
{
    if (!(brush.edge >= 0))
        refuse(FAULT_VALUE, "edge must not be negative");
    float *weights = NEW_ZEROED(float, raster_cells(terrain));
    if (!brush.area) {
        for (size_t i = 0; i < raster_cells(terrain); i++)
            weights[i] = 1;
        return weights;
    }
    /* GEOS prepares only geometry of one kind. */
    bool mixed = planar_is_mixed(brush.area);
    for (int i = 0; i < (mixed ? planar_part_count(brush.area) : 1); i++) {
        const Planar *part = mixed ? planar_part(brush.area, i) : brush.area;
        if (planar_point_count(part) == 0)
            continue;
        Painter painter = {terrain, planar_prepare(part), brush.edge, weights};
        paint(&painter, (Block){0, 0, terrain->width, terrain->height});
    }
    return weights;
}

void terrain_raise(Raster *terrain, Brush brush, double height)
{
    const float *weights = brush_weights(terrain, brush);
    for (size_t i = 0; i < raster_cells(terrain); i++)
        terrain->values[i] += weights[i] * (float)height;
}

/* Of the cells that the brush acts on most fully. NaN if it touches none. */
static double mean_under(const Raster *terrain, const float *weights)
{
    double sum = 0, count = 0, most = 1e-30;
    for (size_t i = 0; i < raster_cells(terrain); i++) {
        if (weights[i] < most || isnan(terrain->values[i]))
            continue;
        if (weights[i] > most)
            most = weights[i], sum = count = 0;
        sum += terrain->values[i], count++;
    }
    return sum / count;
}

void terrain_level(Raster *terrain, Brush brush, double height)
{
    const float *weights = brush_weights(terrain, brush);
    if (isnan(height))
        height = mean_under(terrain, weights);
    for (size_t i = 0; i < raster_cells(terrain); i++)
        if (weights[i] > 0)
            terrain->values[i] = (float)(terrain->values[i] * (1.0 - weights[i]) + height * weights[i]);
}

static double neighbours_mean(const Raster *terrain, const float *values, int x, int y)
{
    double sum = 0;
    int count = 0;
    for (int row = y - (y > 0); row <= y + (y + 1 < terrain->height); row++)
        for (int column = x - (x > 0); column <= x + (x + 1 < terrain->width); column++) {
            float value = values[(size_t)row * terrain->width + column];
            if ((row != y || column != x) && !isnan(value))
                sum += value, count++;
        }
    return count ? sum / count : values[(size_t)y * terrain->width + x];
}

void terrain_smooth(Raster *terrain, Brush brush, int passes)
{
    if (passes < 0 || passes > MAX_TERRAIN_PASSES)
        refuse(FAULT_LIMIT, "passes must be from 0 to %d, not %d", MAX_TERRAIN_PASSES, passes);
    const float *weights = brush_weights(terrain, brush);
    float *spare = COPY(float, terrain->values, raster_cells(terrain));
    for (int pass = 0; pass < passes; pass++) {
        float *before = terrain->values;
        size_t i = 0;
        for (int y = 0; y < terrain->height; y++) {
            poll_host();
            for (int x = 0; x < terrain->width; x++, i++)
                if (weights[i] > 0)
                    spare[i] = (float)(before[i] +
                                       (neighbours_mean(terrain, before, x, y) - before[i]) * weights[i] / 2);
        }
        terrain->values = spare;
        spare = before;
    }
}

void terrain_flood(Raster *terrain, double sea_level)
{
    for (size_t i = 0; i < raster_cells(terrain); i++)
        if (terrain->values[i] < sea_level)
            terrain->values[i] = (float)sea_level;
}
