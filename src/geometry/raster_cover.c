#include "geometry/raster_cover.h"

#include <stdlib.h>

/* Each edge flips the first cell past it in each row that it crosses, and a running sum does the rest. */
bool *raster_cover(const Raster *raster, const Face *face)
{
    bool *covered = NEW_ZEROED(bool, raster_cells(raster));
    each_edge (a, b, face) {
        Vec2 from = raster_to_cell(raster, (Vec2){face->points[a].x, face->points[a].y});
        Vec2 to = raster_to_cell(raster, (Vec2){face->points[b].x, face->points[b].y});
        int end = (int)clamped(ceil(greater(from.y, to.y) - 0.5), 0, raster->height);
        for (int row = (int)clamped(ceil(lesser(from.y, to.y) - 0.5), 0, raster->height); row < end; row++) {
            double x = ceil(from.x + (to.x - from.x) * (row + 0.5 - from.y) / (to.y - from.y) - 0.5);
            if (x < raster->width)
                covered[(size_t)row * raster->width + (int)greater(x, 0)] ^= true;
        }
    }
    for (bool *row = covered; row < covered + raster_cells(raster); row += raster->width)
        for (int x = 1; x < raster->width; x++)
            row[x] ^= row[x - 1];
    return covered;
}

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

double percentile_of(float *values, int count, double percent)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, by_value);
    double place = percent / 100 * (count - 1);
    int below = (int)place;
    return values[below] + (below + 1 < count ? (place - below) * (values[below + 1] - values[below]) : 0);
}
