/* Ground that is a table of polygons with Z. Its pages are squares in the run's CRS. */
#include "server/source/ground.h"

#include "executor/tuptable.h"

#include "geometry/box_tree.h"
#include "server/pg/crs.h"

enum { ROWS_PER_PAGE = 4000 };

typedef struct Polygons {
    Ground ground;
    Bounds extent; /* in pages */
    double page_size;
} Polygons;

typedef struct FacetPage {
    GroundFacets facets;
    BoxTree tree;
} FacetPage;

typedef struct Filling {
    Polygons *polygons;
    Bounds box;
    Arena *scratch;
    GroundFacets facets;
    Field ewkb;
} Filling;

static Bounds facet_bounds(const GroundFacet *facet)
{
    return ring_bounds((Ring){facet->corners, 3});
}

static void load_row(void *data)
{
    Filling *filling = data;
    Mesh mesh = {0};
    GroundFacets facets = {0};
    Arena *cache = arena_switch(filling->scratch);
    arena_reset(filling->scratch);
    crs_load(&mesh, filling->ewkb.data, filling->ewkb.size, filling->polygons->ground.run->srid, 0);
    each_face (face, &mesh)
        facets_add(&facets, face);
    arena_switch(cache);
    each_item (facet, facets)
        if (bounds_meet(facet_bounds(facet), filling->box))
            seq_push(filling->facets, *facet);
}

/* A row that cannot be loaded is ground that is missing, which is reported where it matters. */
static void take_row(TupleTableSlot *row, void *data)
{
    const bytea *ewkb = DatumGetByteaPP(row->tts_values[0]);
    Failure failure;
    ((Filling *)data)->ewkb = (Field){VARDATA_ANY(ewkb), VARSIZE_ANY_EXHDR(ewkb)};
    if (!attempt(load_row, data, &failure) && failure.fault == FAULT_MEMORY)
        host.raise(&failure);
}

static void *load_page(Ground *ground, int64 column, int64 row)
{
    Polygons *polygons = (Polygons *)ground;
    double size = polygons->page_size;
    ground_make_room(ground);
    Bounds box = {{(double)column * size, (double)row * size, 0},
                  {(double)(column + 1) * size, (double)(row + 1) * size, 0}};
    Filling filling = {
        .polygons = polygons, .box = bounds_column(bounds_grown(box, 1)), .scratch = ground->scratch};
    Bounds own = crs_transform_bounds(bounds_grown(box, 1 + size / 100), ground->run->srid, ground->srid);
    if (own.high.x < 0)
        own.low.x += ground->turn, own.high.x += ground->turn;
    ground_read(ground, text_printf("%s::pg_catalog.bytea", ground->source->geometry), own, take_row,
                &filling);
    arena_reset(filling.scratch);

    Bounds *boxes = NEW_ARRAY(Bounds, filling.facets.count);
    for (int i = 0; i < filling.facets.count; i++)
        boxes[i] = facet_bounds(&filling.facets.items[i]);
    return COPY(FacetPage, (&(FacetPage){filling.facets, box_tree_build(boxes, filling.facets.count, false)}),
                1);
}

typedef struct Finding {
    Polygons *polygons;
    const FacetPage *page;
    int64 column, row;
    Bounds box;
    GroundFacets facets;
    Vec3 point;
    double distance, height; /* of the nearest */
} Finding;

/* A facet is in every page that it meets, and is taken from the one where its share of the box begins. */
static bool take_facet(int item, void *data)
{
    Finding *finding = data;
    const GroundFacet *facet = &finding->page->facets.items[item];
    Vec3 low = facet_bounds(facet).low;
    double size = finding->polygons->page_size;
    if ((int64)floor(greater(low.x, finding->box.low.x) / size) == finding->column &&
        (int64)floor(greater(low.y, finding->box.low.y) / size) == finding->row)
        seq_push(finding->facets, *facet);
    return false;
}

static GroundFacets facets_under(Surface *surface, Ring over)
{
    Polygons *polygons = (Polygons *)surface;
    Finding finding = {.polygons = polygons,
                       .box = bounds_column(bounds_grown(ring_bounds(over), 10 * EPSILON))};
    Vec3 low = vec3_scale(finding.box.low, 1 / polygons->page_size),
         high = vec3_scale(finding.box.high, 1 / polygons->page_size);
    const Bounds *extent = &polygons->extent;
    for (finding.row = (int64)floor(greater(low.y, extent->low.y));
         (double)finding.row <= lesser(high.y, extent->high.y); finding.row++)
        for (finding.column = (int64)floor(greater(low.x, extent->low.x));
             (double)finding.column <= lesser(high.x, extent->high.x); finding.column++) {
            finding.page = ground_page(&polygons->ground, finding.column, finding.row);
            box_tree_search(&finding.page->tree, finding.box, take_facet, &finding);
        }
    return finding.facets;
}

static double try_facet(int item, void *data)
{
    Finding *finding = data;
    Vec3 nearest = facet_nearest(&finding->page->facets.items[item], finding->point);
    double distance = hypot(nearest.x - finding->point.x, nearest.y - finding->point.y);
    if (distance < finding->distance)
        finding->distance = distance, finding->height = nearest.z;
    return distance;
}

static double search_page(int64 column, int64 row, void *data)
{
    Finding *finding = data;
    finding->page = ground_page(&finding->polygons->ground, column, row);
    return box_tree_nearest(&finding->page->tree, finding->point, finding->distance, try_facet, finding) /
           finding->polygons->page_size;
}

static double nearest_height(Surface *surface, Vec3 point)
{
    Polygons *polygons = (Polygons *)surface;
    Finding finding = {.polygons = polygons, .point = point, .distance = INFINITY};
    ground_search_outward(polygons->extent, vec3_scale(point, 1 / polygons->page_size), search_page,
                          &finding);
    if (isinf(finding.distance))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "the ground table %s has no polygons",
                    polygons->ground.source->name);
    return finding.height;
}

Surface *polygon_ground(Ground base)
{
    int64 rows = 0;
    Bounds extent =
        bounds_grown(crs_transform_bounds(ground_extent(&base, &rows), base.srid, base.run->srid), 1);
    Vec3 size = vec3_sub(extent.high, extent.low);
    /* A power of two, so that dividing by it is exact. */
    double page_size = exp2(ceil(log2(greater(size.x, size.y) / sqrt(1 + (double)rows / ROWS_PER_PAGE))));
    base.surface = (Surface){.facets = facets_under, .nearest = nearest_height};
    base.load = load_page;
    Polygons polygons = {
        base, {vec3_scale(extent.low, 1 / page_size), vec3_scale(extent.high, 1 / page_size)}, page_size};
    return &COPY(Polygons, &polygons, 1)->ground.surface;
}
