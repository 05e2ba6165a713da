/*
 * Ground that is a table of raster tiles. Its grid is that of its finest tile; a node is a cell's centre, and
 * positions here are in nodes. Heights are bilinear, and facets are two or four triangles between four nodes.
 */
#include "server/source/ground.h"

#include "executor/tuptable.h"

#include "formats/raster/wkb.h"
#include "geometry/box_tree.h"
#include "server/pg/crs.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"

enum { LEAST_PAGE = 256, REMEMBERED_NODES = 64, MAX_SPAN = 1000000 };

/* Four facets stay within a sixteenth of a cell's twist of the bilinear surface, and two within a quarter. */
#define FACET_ERROR 0.1
#define WIDEST_HOLE 200.0 /* metres */
#define ANCHOR_STEP 64.0  /* metres, over which another CRS is straight to within 0.1 mm */

/* A point of a square grid in the run's CRS, and where it lies among the nodes. */
typedef struct Anchor {
    int64 x, y;
    Vec3 node;
    bool known;
} Anchor;

typedef struct GridNode {
    int64 x, y;
    Vec3 point; /* in the run's CRS */
    bool known, missing;
} GridNode;

typedef struct Grid {
    Ground ground;
    Raster frame;
    int64 page_size;
    double metres_per_z;
    bool has_extent;
    Bounds extent; /* in pages */
    GridNode nodes[REMEMBERED_NODES][REMEMBERED_NODES];
    Anchor anchors[REMEMBERED_NODES][REMEMBERED_NODES];
} Grid;

typedef struct GridPage {
    Grid *grid;
    int64 x, y;
    int64 first[2], size[2]; /* of `values`, which a lone large tile may not fill a whole page with */
    float *values;           /* NULL if it has no data */
    bool has_rim;
    SEQ(Bounds) rim; /* the nodes with data beside one without, or at the page's edge */
    BoxTree rim_tree;
} GridPage;

static Vec3 node_of_table_point(const Grid *grid, Vec2 point)
{
    Vec2 cell = raster_to_cell(&grid->frame, point);
    return (Vec3){cell.x - 0.5, cell.y - 0.5, 0};
}

static Vec2 table_point_of_node(const Grid *grid, double x, double y)
{
    return raster_to_world(&grid->frame, (Vec2){x + 0.5, y + 0.5});
}

static Bounds nodes_of_raster(const Grid *grid, const Raster *tile, Vec2 size)
{
    Bounds nodes = NO_BOUNDS;
    for (int i = 0; i < 4; i++)
        nodes = bounds_with(
            nodes,
            node_of_table_point(grid, raster_to_world(tile, (Vec2){i & 1 ? size.x : 0, i & 2 ? size.y : 0})));
    return nodes;
}

static float *value_in(const GridPage *page, int64 x, int64 y)
{
    x -= page->first[0], y -= page->first[1];
    return page->values && x >= 0 && y >= 0 && x < page->size[0] && y < page->size[1]
               ? &page->values[y * page->size[0] + x]
               : NULL;
}

typedef struct Filling {
    GridPage page;
    SEQ(Raster) tiles;
} Filling;

static void take_tile(TupleTableSlot *row, void *data)
{
    Filling *filling = data;
    const bytea *wkb = DatumGetByteaPP(row->tts_values[0]);
    seq_push(filling->tiles, raster_read(VARDATA_ANY(wkb), VARSIZE_ANY_EXHDR(wkb)));
}

/* Nodata that the band does not declare. A true height of just such a number is filled from its neighbours.
 */
static bool is_void(float value)
{
    float whole = truncf(value);
    return !(value > -20000 && value < 1e6) || whole == -9999 || whole == -999 || value == 32767 ||
           value == 65535;
}

/* A tile on another grid gives each node the cell that it falls in. */
static void copy_tile(GridPage *page, const Raster *tile)
{
    Bounds nodes = nodes_of_raster(page->grid, tile, (Vec2){tile->width, tile->height});
    for (int64 y = (int64)greater(ceil(nodes.low.y), (double)page->first[1]);
         y < page->first[1] + page->size[1] && (double)y <= nodes.high.y; y++) {
        CHECK_FOR_INTERRUPTS();
        for (int64 x = (int64)greater(ceil(nodes.low.x), (double)page->first[0]);
             x < page->first[0] + page->size[0] && (double)x <= nodes.high.x; x++) {
            Vec2 cell = raster_to_cell(tile, table_point_of_node(page->grid, (double)x, (double)y));
            float *value = value_in(page, x, y);
            if (value && isnan(*value) && cell.x >= 0 && cell.y >= 0 && cell.x < tile->width &&
                cell.y < tile->height)
                *value = tile->values[(size_t)cell.y * tile->width + (size_t)cell.x];
            if (value && is_void(*value))
                *value = NAN;
        }
    }
}

static void *load_page(Ground *ground, int64 column, int64 row)
{
    Grid *grid = (Grid *)ground;
    int64 size = grid->page_size;
    Filling filling = {.page = {.grid = grid, .x = column * size, .y = row * size}};
    GridPage *page = &filling.page;
    Bounds box = NO_BOUNDS, nodes = NO_BOUNDS;
    for (int i = 0; i < 4; i++) {
        Vec2 corner = table_point_of_node(grid, (double)(page->x + (i & 1 ? size - 1 : 0)),
                                          (double)(page->y + (i & 2 ? size - 1 : 0)));
        box = bounds_with(box, (Vec3){corner.x, corner.y, 0});
    }
    Arena *cache = arena_switch(ground->scratch);
    ground_read(ground, text_printf("%s.st_asbinary(%s, true)", postgis()->schema, ground->source->raster),
                box, take_tile, &filling);
    arena_switch(cache);
    each_item (tile, filling.tiles)
        nodes = bounds_join(nodes, nodes_of_raster(grid, tile, (Vec2){tile->width, tile->height}));
    double from[] = {greater(ceil(nodes.low.x), (double)page->x),
                     greater(ceil(nodes.low.y), (double)page->y)};
    double to[] = {lesser(floor(nodes.high.x), (double)(page->x + size - 1)),
                   lesser(floor(nodes.high.y), (double)(page->y + size - 1))};
    if (from[0] <= to[0] && from[1] <= to[1]) {
        ground_make_room(ground);
        for (int i = 0; i < 2; i++)
            page->first[i] = (int64)from[i], page->size[i] = (int64)(to[i] - from[i]) + 1;
        page->values = NEW_ARRAY(float, page->size[0] * page->size[1]);
        for (int64 i = 0; i < page->size[0] * page->size[1]; i++)
            page->values[i] = NAN;
        each_item (tile, filling.tiles)
            copy_tile(page, tile);
    }
    arena_reset(ground->scratch);
    return COPY(GridPage, page, 1);
}

static bool has_data(const GridPage *page, int64 x, int64 y)
{
    const float *value = value_in(page, x, y);
    return value && !isnan(*value);
}

static void find_rim(GridPage *page)
{
    Arena *outer = arena_switch(page->grid->ground.cache);
    for (int64 y = page->first[1]; y < page->first[1] + page->size[1]; y++)
        for (int64 x = page->first[0]; x < page->first[0] + page->size[0]; x++)
            if (has_data(page, x, y) && !(has_data(page, x - 1, y) && has_data(page, x + 1, y) &&
                                          has_data(page, x, y - 1) && has_data(page, x, y + 1)))
                seq_push(page->rim, (Bounds){{(double)x, (double)y, 0}, {(double)x, (double)y, 0}});
    page->rim_tree = box_tree_build(page->rim.items, page->rim.count, false);
    page->has_rim = true;
    arena_switch(outer);
}

typedef struct Seeking {
    Grid *grid;
    const GridPage *page;
    Vec3 point;
    double distance, value;
} Seeking;

static double try_rim_node(int item, void *data)
{
    Seeking *seeking = data;
    Vec3 node = seeking->page->rim.items[item].low;
    double distance = vec3_distance(node, seeking->point);
    const float *value = value_in(seeking->page, (int64)node.x, (int64)node.y);
    if (value && (distance < seeking->distance || (distance == seeking->distance && *value < seeking->value)))
        seeking->distance = distance, seeking->value = *value;
    return distance;
}

static double search_rim(int64 column, int64 row, void *data)
{
    Seeking *seeking = data;
    GridPage *page = ground_page(&seeking->grid->ground, column, row);
    if (!page->has_rim)
        find_rim(page);
    seeking->page = page;
    return box_tree_nearest(&page->rim_tree, seeking->point, seeking->distance, try_rim_node, seeking) /
           (double)seeking->grid->page_size;
}

/* Surveys leave holes under buildings and water. Only past those, or past the raster, is ground `missing`. */
static double nearest_value(Grid *grid, int64 x, int64 y, bool *missing)
{
    double per_page = 1 / (double)grid->page_size;
    if (!grid->has_extent) {
        int64 tiles = 0;
        Bounds box = ground_extent(&grid->ground, &tiles);
        Raster whole = {.origin = {box.low.x, box.low.y}, .across = {1, 0}, .down = {0, 1}};
        Bounds nodes = nodes_of_raster(grid, &whole, (Vec2){box.high.x - box.low.x, box.high.y - box.low.y});
        grid->extent = (Bounds){vec3_scale(nodes.low, per_page), vec3_scale(nodes.high, per_page)};
        grid->has_extent = true;
    }
    Seeking seeking = {.grid = grid, .point = {(double)x, (double)y, 0}, .distance = INFINITY};
    ground_search_outward(grid->extent, vec3_scale(seeking.point, per_page), search_rim, &seeking);
    if (isinf(seeking.distance))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "the ground table %s has no data",
                    grid->ground.source->name);
    Vec3 page = vec3_scale(seeking.point, per_page);
    double cell = vec2_length(grid->frame.across) * crs_of(grid->ground.srid)->metres_per_unit;
    *missing = bounds_plan_gap(grid->extent, page) > 0 || seeking.distance * cell > WIDEST_HOLE / 2;
    return seeking.value;
}

/* NaN if the node has none. */
static double stored_value(Grid *grid, int64 x, int64 y)
{
    double size = (double)grid->page_size;
    const float *value = value_in(
        ground_page(&grid->ground, (int64)floor((double)x / size), (int64)floor((double)y / size)), x, y);
    return value ? *value : NAN;
}

/* Its x and y are NaN until node_point() needs them. A node without data has the height of the nearest with.
 */
static GridNode *node_at(Grid *grid, int64 x, int64 y)
{
    GridNode *node = &grid->nodes[(uint64)y % REMEMBERED_NODES][(uint64)x % REMEMBERED_NODES];
    if (node->known && node->x == x && node->y == y)
        return node;
    bool missing = false;
    double height = stored_value(grid, x, y);
    height = isnan(height) ? nearest_value(grid, x, y, &missing) : height;
    *node = (GridNode){x, y, {NAN, NAN, height * grid->metres_per_z}, true, missing};
    return node;
}

static Vec3 node_point(Grid *grid, int64 x, int64 y)
{
    GridNode *node = node_at(grid, x, y);
    if (isnan(node->point.x)) {
        Vec2 own = table_point_of_node(grid, (double)x, (double)y);
        Vec3 point = {own.x, own.y, node->point.z};
        crs_transform(&point, 1, grid->ground.srid, grid->ground.run->srid);
        node->point = point;
    }
    return node->point;
}

static Vec3 projected_node(const Grid *grid, Vec3 point)
{
    crs_transform(&point, 1, grid->ground.run->srid, grid->ground.srid);
    return node_of_table_point(grid, (Vec2){point.x + (point.x < 0) * grid->ground.turn, point.y});
}

static Vec3 anchor_node(Grid *grid, int64 x, int64 y)
{
    Anchor *anchor = &grid->anchors[(uint64)y % REMEMBERED_NODES][(uint64)x % REMEMBERED_NODES];
    if (!anchor->known || anchor->x != x || anchor->y != y)
        *anchor = (Anchor){
            x, y, projected_node(grid, (Vec3){(double)x * ANCHOR_STEP, (double)y * ANCHOR_STEP, 0}), true};
    return anchor->node;
}

/* PROJ would take most of the time, so it places only anchors; but where the table's CRS bends or wraps. */
static Vec3 node_of_point(Grid *grid, Vec3 point)
{
    if (grid->ground.srid == grid->ground.run->srid)
        return projected_node(grid, point);
    double x = floor(point.x / ANCHOR_STEP), y = floor(point.y / ANCHOR_STEP),
           across = point.x / ANCHOR_STEP - x;
    Vec3 c[4];
    for (int i = 0; i < 4; i++)
        c[i] = anchor_node(grid, (int64)x + (i & 1), (int64)y + (i >> 1));
    double side = vec3_distance(c[0], c[2]);
    if (vec3_distance(vec3_add(c[0], c[3]), vec3_add(c[1], c[2])) > side / 10000 ||
        vec3_distance(c[0], c[1]) > 100 * side || side > 100 * vec3_distance(c[0], c[1]))
        return projected_node(grid, point);
    return vec3_lerp(vec3_lerp(c[0], c[1], across), vec3_lerp(c[2], c[3], across), point.y / ANCHOR_STEP - y);
}

static Ring in_nodes(Grid *grid, Ring ring)
{
    Vec3 *points = NEW_ARRAY(Vec3, ring.count);
    for (int i = 0; i < ring.count; i++)
        points[i] = node_of_point(grid, ring.points[i]);
    Bounds box = ring_bounds((Ring){points, ring.count});
    Vec3 span = vec3_sub(box.high, box.low);
    if (!(span.x < MAX_SPAN && span.y < MAX_SPAN && span.x * span.y < 4.0 * MAX_RASTER_CELLS &&
          vec3_length(box.low) < 1e15))
        refuse(FAULT_LIMIT, "it spans too many cells of the ground");
    return (Ring){points, ring.count};
}

/* The outer half of a cell at the data's edge is not missing. */
static double bilinear(Grid *grid, Vec3 at)
{
    double x = floor(at.x), y = floor(at.y), height = 0, known = 0;
    for (int i = 0; i < 4; i++) {
        double weight = (i & 1 ? at.x - x : 1 - (at.x - x)) * (i & 2 ? at.y - y : 1 - (at.y - y));
        const GridNode *node = weight > 0 ? node_at(grid, (int64)x + (i & 1), (int64)y + (i >> 1)) : NULL;
        height += node ? weight * node->point.z : 0;
        known += node && !node->missing ? weight : 0;
    }
    grid->ground.surface.missed |= known < 0.2;
    return height;
}

static double height_at(Surface *surface, Vec3 point)
{
    return bilinear((Grid *)surface, in_nodes((Grid *)surface, (Ring){&point, 1}).points[0]);
}

static double next_crossing(double from, double change, double t)
{
    double at = from + change * t;
    double line = change > 0 ? floor(at + 1e-9) + 1 : ceil(at - 1e-9) - 1;
    return change == 0 ? 1 : (line - from) / change;
}

/* Within one cell the height along a line is a parabola. */
static Range range_along(Grid *grid, Range range, Vec3 a, Vec3 b)
{
    double t = 0, first = bilinear(grid, a);
    while (t < 1) {
        CHECK_FOR_INTERRUPTS();
        double end =
            clamped(lesser(next_crossing(a.x, b.x - a.x, t), next_crossing(a.y, b.y - a.y, t)), t + 1e-9, 1);
        double middle = bilinear(grid, vec3_lerp(a, b, (t + end) / 2)),
               last = bilinear(grid, vec3_lerp(a, b, end));
        double curve = 2 * (first - 2 * middle + last), slope = last - first - curve;
        double turn = curve == 0 ? 0 : clamped(-slope / (2 * curve), 0, 1);
        range = range_with(range_with(range_with(range, first), last), first + (slope + curve * turn) * turn);
        t = end, first = last;
    }
    return range;
}

static int by_number(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A bilinear surface has its extremes at nodes or on the outline. */
static Range range_under(Surface *surface, const Face *face)
{
    Grid *grid = (Grid *)surface;
    Face outline = *face;
    const Vec3 *p = outline.points = in_nodes(grid, (Ring){face->points, face->count}).points;
    Range range = NO_RANGE;
    each_edge (a, b, face)
        if (face->form == FORM_POLYGON || a < b)
            range = range_along(grid, range, p[a], p[b]);
    Bounds box = face_bounds(&outline);
    double *crossings = NEW_ARRAY(double, face->count);
    for (int64 row = (int64)ceil(box.low.y); face->form == FORM_POLYGON && (double)row <= box.high.y; row++) {
        CHECK_FOR_INTERRUPTS();
        int count = 0;
        double y = (double)row;
        each_edge (a, b, face)
            if ((p[a].y > y) != (p[b].y > y))
                crossings[count++] = p[a].x + (p[b].x - p[a].x) * (y - p[a].y) / (p[b].y - p[a].y);
        qsort(crossings, count, sizeof *crossings, by_number);
        for (int i = 0; i + 1 < count; i += 2)
            for (int64 x = (int64)ceil(crossings[i]); (double)x <= crossings[i + 1]; x++)
                if (!isnan(stored_value(grid, x, row)))
                    range = range_with(range, stored_value(grid, x, row) * grid->metres_per_z);
    }
    return range;
}

static void add_facet(GroundFacets *facets, Vec3 a, Vec3 b, Vec3 c)
{
    bool anticlockwise = vec3_cross(vec3_sub(b, a), vec3_sub(c, a)).z > 0;
    seq_push(*facets, (GroundFacet){{a, anticlockwise ? b : c, anticlockwise ? c : b}});
}

static void add_cell(GroundFacets *facets, Grid *grid, int64 x, int64 y)
{
    Vec3 c[] = {node_point(grid, x, y), node_point(grid, x + 1, y), node_point(grid, x + 1, y + 1),
                node_point(grid, x, y + 1)};
    Vec3 centre = vec3_lerp(vec3_lerp(c[0], c[2], 0.5), vec3_lerp(c[1], c[3], 0.5), 0.5);
    if (fabs(c[0].z + c[2].z - c[1].z - c[3].z) / 4 <= FACET_ERROR) {
        add_facet(facets, c[0], c[1], c[2]);
        add_facet(facets, c[0], c[2], c[3]);
    } else {
        for (int i = 0; i < 4; i++)
            add_facet(facets, c[i], c[(i + 1) % 4], centre);
    }
}

static GroundFacets facets_under(Surface *surface, Ring over)
{
    Grid *grid = (Grid *)surface;
    Ring ring = in_nodes(grid, over);
    Bounds box = ring_bounds(ring);
    /* A long straight edge bends a little in another CRS. */
    double slack =
        0.001 + (grid->ground.srid == grid->ground.run->srid ? 0 : vec3_distance(box.low, box.high) / 500);
    GroundFacets facets = {0};
    for (int i = 0; i < ring.count; i++)
        bilinear(grid, ring.points[i]); /* notes ground that is missing */
    for (int64 y = (int64)floor(box.low.y - slack); (double)y <= box.high.y + slack; y++) {
        Ring above = ring_clip(ring, (Vec3){0, (double)y - slack, 0}, (Vec3){0, 1, 0});
        Bounds strip = ring_bounds(ring_clip(above, (Vec3){0, (double)y + 1 + slack, 0}, (Vec3){0, -1, 0}));
        for (int64 x = bounds_empty(strip) ? 0 : (int64)floor(strip.low.x - slack);
             (double)x <= strip.high.x + slack; x++)
            add_cell(&facets, grid, x, y);
    }
    return facets;
}

static float cell_value(Surface *surface, int64 x, int64 y)
{
    Grid *grid = (Grid *)surface;
    return (float)(stored_value(grid, x, y) * grid->metres_per_z);
}

/* Over a building, another CRS's grid is as good as straight. */
static Lattice lattice_near(Surface *surface, Vec3 near)
{
    enum { STEPS = 16 };
    Grid *grid = (Grid *)surface;
    Vec3 node = in_nodes(grid, (Ring){&near, 1}).points[0], p[3];
    Lattice lattice = {.column = (int64)floor(node.x), .row = (int64)floor(node.y), .value = cell_value};
    for (int i = 0; i < 3; i++) {
        Vec2 own = table_point_of_node(grid, floor(node.x) - 0.5 + STEPS * (i == 1),
                                       floor(node.y) - 0.5 + STEPS * (i == 2));
        p[i] = (Vec3){own.x, own.y, 0};
    }
    crs_transform(p, 3, grid->ground.srid, grid->ground.run->srid);
    lattice.frame = (Raster){.origin = {p[0].x, p[0].y},
                             .across = {(p[1].x - p[0].x) / STEPS, (p[1].y - p[0].y) / STEPS},
                             .down = {(p[2].x - p[0].x) / STEPS, (p[2].y - p[0].y) / STEPS}};
    return lattice;
}

static void take_frame(TupleTableSlot *row, void *data)
{
    double n[8];
    for (int i = 0; i < COUNT_OF(n); i++)
        n[i] = DatumGetFloat8(row->tts_values[i]);
    Grid *grid = data;
    grid->frame = (Raster){.origin = {n[0], n[1]}, .across = {n[2], n[3]}, .down = {n[4], n[5]}};
    grid->page_size = (int64)greater(LEAST_PAGE, greater(n[6], n[7]));
}

Surface *raster_ground(Ground base)
{
    Grid *grid = NEW(Grid);
    base.surface = (Surface){.facets = facets_under,
                             .nearest = height_at,
                             .height = height_at,
                             .range = range_under,
                             .lattice = lattice_near};
    base.load = load_page;
    grid->ground = base;
    grid->metres_per_z = crs_of(base.srid)->metres_per_z;
    query_stream(
        text_printf("SELECT upperleftx, upperlefty, scalex, skewy, skewx, scaley, width::double precision, "
                    "height::double precision "
                    "FROM (SELECT m.* FROM %s t, %s.st_metadata(%s) m) tiles WHERE scalex IS NOT NULL "
                    "ORDER BY pg_catalog.abs(scalex)::real, 7 DESC, 1, 2 LIMIT 1",
                    base.source->name, postgis()->schema, base.source->raster),
        take_frame, grid);
    if (!isnormal(vec2_cross(grid->frame.across, grid->frame.down)))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "the cells of the ground table %s have no size",
                    base.source->name);
    return &grid->ground.surface;
}
