#include "modelling/terrain/shapes.h"

static GroundFacets facets_within(const Others *shapes, Bounds box)
{
    GroundFacets facets = {0};
    Mesh nearby = others_gather(shapes, bounds_column(box));
    each_face (face, &nearby)
        if (face->normal.z > EPSILON)
            facets_add(&facets, face);
    return facets;
}

static GroundFacets shape_facets(Surface *surface, Ring over)
{
    return facets_within(&((ShapeSurface *)surface)->shapes, bounds_grown(ring_bounds(over), 10 * EPSILON));
}

static double nearest_on_shapes(Surface *surface, Vec3 point)
{
    const Others *shapes = &((ShapeSurface *)surface)->shapes;
    for (int64_t reach = 2; reach < 8 * (int64_t)MAX_COORDINATE; reach *= 2) {
        double least = (double)reach, height = NAN;
        ArenaMark mark = arena_mark(current_arena);
        GroundFacets facets = facets_within(shapes, bounds_grown((Bounds){point, point}, least));
        each_item (facet, facets) {
            Vec3 nearest = facet_nearest(facet, point);
            double distance = hypot(nearest.x - point.x, nearest.y - point.y);
            if (distance < least)
                least = distance, height = nearest.z;
        }
        arena_release(current_arena, mark);
        if (!isnan(height))
            return height;
    }
    refuse(FAULT_VALUE, "no shape %s that faces up has been made yet", shapes->symbol);
}

ShapeSurface shape_surface(Others shapes)
{
    return (ShapeSurface){{.facets = shape_facets, .nearest = nearest_on_shapes}, shapes};
}

bool surface_is_of_shapes(const Surface *surface)
{
    return surface->facets == shape_facets;
}
