#include "modelling/terrain/cells.h"

#include "geometry/raster_cover.h"

Raster surface_cells(Surface *surface, Bounds box)
{
    Vec3 centre = vec3_lerp(box.low, box.high, 0.5);
    Lattice lattice = surface->lattice ? surface->lattice(surface, centre)
                                       : (Lattice){.frame = {.across = {0.5, 0}, .down = {0, -0.5}}};
    Raster cells = lattice.frame;
    Bounds span = NO_BOUNDS;
    for (int i = 0; i < 4; i++) {
        Vec2 cell =
            raster_to_cell(&cells, (Vec2){i & 1 ? box.high.x : box.low.x, i & 2 ? box.high.y : box.low.y});
        span = bounds_with(span, (Vec3){floor(cell.x), floor(cell.y), 0});
    }
    Vec3 size = vec3_sub(span.high, span.low);
    double stride = ceil(greater(greater(FINEST_CELL / sqrt(fabs(vec2_cross(cells.across, cells.down))),
                                         greater(size.x, size.y) / 10000),
                                 sqrt(size.x * size.y / MOST_CELLS_TAKEN)) -
                         1e-6);
    if (!(stride < 1e6 && vec3_length(span.low) < 1e15))
        refuse(FAULT_LIMIT, "it spans too many cells of the surface");
    Vec2 first = {span.low.x - 2 * stride, span.low.y - 2 * stride};
    cells.origin = raster_to_world(&cells, (Vec2){first.x + (1 - stride) / 2, first.y + (1 - stride) / 2});
    cells.across = vec2_scale(cells.across, stride), cells.down = vec2_scale(cells.down, stride);
    cells.width = (int)(size.x / stride) + 5, cells.height = (int)(size.y / stride) + 5;
    float *value = cells.values = NEW_ARRAY(float, raster_cells(&cells));
    for (int row = 0; row < cells.height; row++) {
        poll_host();
        for (int column = 0; column < cells.width; column++, value++) {
            if (lattice.value) {
                *value = lattice.value(surface, lattice.column + (int64_t)(first.x + column * stride),
                                       lattice.row + (int64_t)(first.y + row * stride));
                continue;
            }
            Vec2 at = raster_to_world(&cells, (Vec2){column + 0.5, row + 0.5});
            ArenaMark mark = arena_mark(current_arena);
            double height = surface_height(surface, (Vec3){at.x, at.y, 0});
            arena_release(current_arena, mark);
            *value = surface->missed ? NAN : (float)height;
            surface->missed = false;
        }
    }
    return cells;
}

double surface_percentile(Surface *surface, const Mesh *mesh, double percent)
{
    if (mesh->count == 0)
        return NAN;
    Raster cells = surface_cells(surface, mesh_bounds(mesh));
    SEQ(float) values = {0};
    each_face (face, mesh) {
        if (face->form != FORM_POLYGON || fabs(face->normal.z) < EPSILON)
            continue;
        const bool *covered = raster_cover(&cells, face);
        for (size_t i = 0; i < raster_cells(&cells); i++)
            if (covered[i] && !isnan(cells.values[i])) {
                seq_push(values, cells.values[i]);
                cells.values[i] = NAN; /* a solid's top and base cover the same cells */
            }
    }
    if (values.count == 0)
        each_face (face, mesh)
            for (int i = 0; i < face->count; i++)
                seq_push(values, (float)surface_height(surface, face->points[i]));
    return percentile_of(values.items, values.count, percent);
}
