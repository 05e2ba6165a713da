#include "server/analysis/hills.h"

#include "analysis/rays/samples.h"
#include "geometry/box_tree.h"
#include "server/pg/crs.h"

enum { TOP_LEVEL = 7, FEWEST_STEPS = 8, COARSE_STEPS = 64, FINE_STEPS = 128 };

/* Metres over the ground within which a shape is the city's own version of it. */
#define OWN_GROUND 0.5

static void descend(Squares *squares, Square square, Bounds near, Bounds extent)
{
    Bounds box = square_bounds(square);
    if (!bounds_meet(box, extent))
        return;
    if (square.level == 0 || !bounds_meet(bounds_grown(box, (box.high.x - box.low.x) / 2), near)) {
        seq_push(*squares, square);
        return;
    }
    for (int i = 0; i < 4; i++)
        descend(squares, (Square){square.level - 1, 2 * square.column + i % 2, 2 * square.row + i / 2}, near,
                extent);
}

Squares hills_around(Bounds near, Bounds extent)
{
    Squares squares = {0};
    near = bounds_column(near);
    Bounds reach = bounds_grown(near, HILLS_METRES);
    Square low = square_at(TOP_LEVEL, reach.low), high = square_at(TOP_LEVEL, reach.high);
    for (int64 row = low.row; row <= high.row && !bounds_empty(extent); row++)
        for (int64 column = low.column; column <= high.column; column++)
            descend(&squares, (Square){TOP_LEVEL, column, row}, near, extent);
    return squares;
}

Hills hills_of(const City *city)
{
    Ground *ground = city->ground;
    if (!ground)
        return (Hills){.extent = NO_BOUNDS};
    Hills hills = {&ground->surface, bounds_column(crs_transform_bounds(ground_extent(ground, &(int64){0}),
                                                                        ground->srid, city->srid))};
    Bounds built = city_extent(city);
    if (ground->source->raster) {
        Vec3 centre = bounds_empty(built) ? (Vec3){hills.extent.low.x, hills.extent.low.y, 0}
                                          : vec3_lerp(built.low, built.high, 0.5);
        GroundFacets facets = hills.surface->facets(hills.surface, (Ring){&centre, 1});
        hills.cell = facets.count ? sqrt(2 * facet_area_vector(facets.items).z) : 1;
    }
    return hills;
}

static Vec3 facet_centre(const GroundFacet *facet)
{
    return vec3_scale(vec3_add(vec3_add(facet->corners[0], facet->corners[1]), facet->corners[2]), 1.0 / 3);
}

static GroundFacets own_facets(const Hills *hills, Bounds box)
{
    Vec3 ring[] = {box.low, {box.high.x, box.low.y, 0}, box.high, {box.low.x, box.high.y, 0}};
    GroundFacets facets = hills->surface->facets(hills->surface, (Ring){ring, 4});
    if (hills->cell == 0) /* a large polygon's centre may be in a square that is coarse, or out of reach */
        return facets;
    GroundFacets kept = {0};
    each_item (facet, facets)
        if (bounds_plan_gap(box, facet_centre(facet)) <= hills->cell &&
            bounds_plan_gap(hills->extent, facet_centre(facet)) == 0)
            seq_push(kept, *facet);
    return kept;
}

/* Nearby, gaps such as those under buildings are filled as they are for rules. Far away they stay open. */
static GroundFacets sampled_facets(const Hills *hills, Bounds box, int steps, bool fill)
{
    Vec3 *nodes = NEW_ARRAY(Vec3, (size_t)(steps + 1) * (steps + 1)), *node = nodes;
    double step = (box.high.x - box.low.x) / steps;
    for (int row = 0; row <= steps; row++)
        for (int column = 0; column <= steps; column++, node++) {
            CHECK_FOR_INTERRUPTS();
            *node = (Vec3){box.low.x + column * step, box.low.y + row * step, 0};
            hills->surface->missed = false;
            double z =
                bounds_plan_gap(hills->extent, *node) <= step ? surface_height(hills->surface, *node) : NAN;
            node->z = hills->surface->missed && !fill ? NAN : z;
        }
    GroundFacets facets = {0};
    for (int row = 0; row < steps; row++)
        for (const Vec3 *p = nodes + (size_t)row * (steps + 1), *end = p + steps; p < end; p++) {
            const Vec3 *q = p + steps + 1;
            if (!isnan(p[0].z + p[1].z + q[1].z))
                seq_push(facets, (GroundFacet){{p[0], p[1], q[1]}});
            if (!isnan(p[0].z + q[1].z + q[0].z))
                seq_push(facets, (GroundFacet){{p[0], q[1], q[0]}});
        }
    return facets;
}

typedef struct Covering {
    const GroundFacet *facets;
    bool *covered;
    GroundFacet shape;
} Covering;

/* How far the facet is above the point; NaN if it is not over or under it. */
static double height_over(const GroundFacet *facet, Vec3 point)
{
    Vec3 nearest = facet_nearest(facet, point);
    return hypot(nearest.x - point.x, nearest.y - point.y) < 0.001 ? nearest.z - point.z : NAN;
}

static bool cover_facet(int item, void *data)
{
    Covering *covering = data;
    const GroundFacet *ground = &covering->facets[item];
    covering->covered[item] = covering->covered[item] ||
                              height_over(&covering->shape, facet_centre(ground)) < OWN_GROUND ||
                              height_over(ground, facet_centre(&covering->shape)) > CLEARANCE;
    return false;
}

static void cover_with(Covering *covering, const BoxTree *tree, const Obstacles *obstacles,
                       const Shelf *shelf)
{
    ArenaMark mark = arena_mark(current_arena);
    Bytes all = shelves_read(obstacles->shelves, shelf);
    Vec3 origin = obstacles_origin(shelf);
    for (size_t i = 0; i < all.size / sizeof(Obstacle); i++) {
        const Obstacle *obstacle = (Obstacle *)all.data + i;
        Bounds box = NO_BOUNDS;
        for (int k = 0; k < 3; k++) {
            const float *p = obstacle->points[k];
            box = bounds_with(box, covering->shape.corners[k] = vec3_add(origin, (Vec3){p[0], p[1], p[2]}));
        }
        box.low.z -= OWN_GROUND, box.high.z = INFINITY;
        if (obstacle->model == NO_MODEL && facet_area_vector(&covering->shape).z > 1e-3)
            box_tree_search(tree, bounds_grown(box, 0.001), cover_facet, covering);
    }
    arena_release(current_arena, mark);
}

/* The ground gives way where the city has its own, which may be lower: a lake, or a cutting. */
static bool *find_covered(const Obstacles *obstacles, GroundFacets facets)
{
    Bounds *boxes = NEW_ARRAY(Bounds, facets.count), all = NO_BOUNDS;
    for (int i = 0; i < facets.count; i++) {
        boxes[i] = ring_bounds((Ring){facets.items[i].corners, 3});
        all = bounds_join(all, boxes[i]);
    }
    BoxTree tree = box_tree_build(boxes, facets.count, false);
    Covering covering = {facets.items, NEW_ZEROED(bool, facets.count)};
    each_item (shelf, obstacles->shelves->all)
        if (facets.count && (*shelf)->kind == SHELF_CITY && bounds_meet((*shelf)->box, bounds_column(all)))
            cover_with(&covering, &tree, obstacles, *shelf);
    return covering.covered;
}

Shelf *hills_file(const Hills *hills, Obstacles *obstacles, Square square)
{
    Shelf *shelf = shelves_find(obstacles->shelves, SHELF_GROUND, square, false);
    if (shelf)
        return shelf;
    shelf = shelves_find(obstacles->shelves, SHELF_GROUND, square, true);
    ArenaMark mark = arena_mark(current_arena);
    Bounds box = square_bounds(square);
    bool fine = square.level == 0;
    double cells = hills->cell > 0 ? (box.high.x - box.low.x) / hills->cell : FINE_STEPS;
    GroundFacets facets =
        fine && cells <= FINE_STEPS
            ? own_facets(hills, box)
            : sampled_facets(hills, box,
                             (int)clamped(ceil(cells), FEWEST_STEPS, fine ? FINE_STEPS : COARSE_STEPS), fine);
    const bool *covered = fine ? find_covered(obstacles, facets) : NULL;
    for (int i = 0; i < facets.count; i++)
        if (!covered || !covered[i])
            obstacles_put_triangle(obstacles, shelf, facets.items[i].corners);
    arena_release(current_arena, mark);
    return shelf;
}
