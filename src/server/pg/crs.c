#include "server/pg/crs.h"

#include "utils/hsearch.h"

#include "server/pg/postgis.h"
#include "server/pg/query.h"

#define EARTH_RADIUS 6378137.0

/* A CRS under (srid, 0), or a transformation. There are only so many in spatial_ref_sys. */
typedef struct Known {
    int key[2];
    Crs crs;
    PJ *transformation;
} Known;

PJ_CONTEXT *proj_context(void)
{
    static PJ_CONTEXT *context;
    if (!context) {
        context = proj_context_create();
        proj_log_level(context, PJ_LOG_NONE);
        proj_context_set_enable_network(context, false);
    }
    return context;
}

static Known *known(int from, int to)
{
    static HTAB *table;
    if (!table)
        table =
            hash_create("pg3d CRSs", 16, &(HASHCTL){.keysize = sizeof(int[2]), .entrysize = sizeof(Known)},
                        HASH_ELEM | HASH_BLOBS);
    bool found = false;
    Known *entry = hash_search(table, (int[]){from, to}, HASH_ENTER, &found);
    if (!found)
        *entry = (Known){.key = {from, to}};
    return entry;
}

/* By authority, WKT or PROJ string, as PostGIS tries them. */
static PJ *read_definition(int srid)
{
    Answer answer =
        query_read(text_printf("SELECT auth_name || ':' || auth_srid, srtext, proj4text || ' +type=crs' "
                               "FROM %s.spatial_ref_sys WHERE srid = %d",
                               postgis()->schema, srid),
                   NULL);
    for (int i = 0; i < 3; i++) {
        PJ *crs = answer_at(answer, 0, i) ? proj_create(proj_context(), answer_at(answer, 0, i)) : NULL;
        if (crs && proj_is_crs(crs))
            return crs;
        proj_destroy(crs);
    }
    refuse(FAULT_VALUE, "SRID %d has no usable definition in spatial_ref_sys", srid);
}

/* The first axis's unit, in metres or radians. */
static double read_unit(const PJ *crs, PJ_TYPE *type)
{
    PJ *base = proj_get_type(crs) == PJ_TYPE_BOUND_CRS ? proj_get_source_crs(proj_context(), crs) : NULL;
    PJ *axes = proj_crs_get_coordinate_system(proj_context(), base ? base : crs);
    double unit = 1;
    if (axes)
        proj_cs_get_axis_info(proj_context(), axes, 0, NULL, NULL, NULL, &unit, NULL, NULL, NULL);
    *type = proj_get_type(base ? base : crs);
    proj_destroy(axes);
    proj_destroy(base);
    return unit;
}

const Crs *crs_of(int srid)
{
    Crs *cached = &known(srid, 0)->crs;
    if (cached->metres_per_unit > 0)
        return cached;
    Crs crs = {.srid = srid, .metres_per_unit = 1, .metres_per_z = 1};
    if (srid) {
        PJ *whole = read_definition(srid);
        PJ_TYPE type = proj_get_type(whole);
        bool compound = type == PJ_TYPE_COMPOUND_CRS;
        crs.horizontal = compound ? proj_crs_get_sub_crs(proj_context(), whole, 0) : whole;
        if (compound) {
            crs.vertical = proj_crs_get_sub_crs(proj_context(), whole, 1);
            crs.metres_per_z = read_unit(crs.vertical, &type);
            proj_destroy(whole);
        }
        double unit = read_unit(crs.horizontal, &type);
        if (type == PJ_TYPE_GEOCENTRIC_CRS || type == PJ_TYPE_VERTICAL_CRS) {
            proj_destroy(crs.horizontal);
            proj_destroy(crs.vertical);
            refuse(FAULT_VALUE, "SRID %d is not a map's CRS; use ST_Transform first", srid);
        }
        crs.geographic = type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS;
        crs.metres_per_unit = crs.geographic ? unit * EARTH_RADIUS : unit;
        if (!crs.geographic && !crs.vertical)
            crs.metres_per_z = unit;
    }
    *cached = crs;
    return cached;
}

double crs_turn(int srid)
{
    return 2 * M_PI * EARTH_RADIUS / crs_of(srid)->metres_per_unit;
}

PJ *crs_transformation(int from, int to)
{
    if (from == to || from <= 0 || to <= 0)
        return NULL;
    Known *entry = known(from, to);
    if (!entry->transformation) {
        const PJ *source = crs_of(from)->horizontal, *target = crs_of(to)->horizontal;
        PJ *plain = proj_create_crs_to_crs_from_pj(proj_context(), source, target, NULL, NULL);
        entry->transformation = plain ? proj_normalize_for_visualization(proj_context(), plain) : NULL;
        proj_destroy(plain);
    }
    if (!entry->transformation)
        refuse(FAULT_VALUE, "PROJ knows no way from SRID %d to SRID %d", from, to);
    return entry->transformation;
}

void crs_transform(Vec3 *points, int count, int from, int to)
{
    PJ *transformation = crs_transformation(from, to);
    for (Vec3 *point = points; transformation && point < points + count; point++) {
        PJ_COORD moved = proj_trans(transformation, PJ_FWD, proj_coord(point->x, point->y, 0, HUGE_VAL));
        if (!isfinite(moved.xy.x) || !isfinite(moved.xy.y)) {
            proj_errno_reset(transformation);
            refuse(FAULT_VALUE, "the point (%g %g) of SRID %d has no place in SRID %d", point->x, point->y,
                   from, to);
        }
        point->x = moved.xy.x;
        point->y = moved.xy.y;
    }
}

Bounds crs_transform_bounds(Bounds bounds, int from, int to)
{
    PJ *transformation = crs_transformation(from, to);
    Bounds moved = bounds;
    if (!transformation)
        return bounds;
    if (!proj_trans_bounds(proj_context(), transformation, PJ_FWD, bounds.low.x, bounds.low.y, bounds.high.x,
                           bounds.high.y, &moved.low.x, &moved.low.y, &moved.high.x, &moved.high.y, 21) ||
        !isfinite(moved.low.x + moved.low.y + moved.high.x + moved.high.y))
        return bounds_grown((Bounds){0}, MAX_COORDINATE);
    if (moved.low.x > moved.high.x) /* across the antimeridian */
        moved.low.x = -MAX_COORDINATE, moved.high.x = MAX_COORDINATE;
    return moved;
}

/* In metres it would be a speck beside the origin. A lone point gives nothing to go by. */
static bool looks_like_degrees(Bounds box)
{
    double size = greater(box.high.x - box.low.x, box.high.y - box.low.y);
    return size > 0 && size < 0.01 && fabs(box.low.x) <= 360 && fabs(box.low.y) <= 90;
}

int crs_load(Mesh *out, const char *ewkb, size_t size, int srid, double metres_per_z)
{
    int own = ewkb_srid(ewkb, size);
    double unit = own == srid ? 1 : crs_of(own)->metres_per_unit;
    Sketch sketch = ewkb_read(ewkb, size, CURVE_TOLERANCE / unit);
    if (srid == 0 && unit != 1 && sketch.mesh.count)
        refuse(FAULT_VALUE, "the geometry has SRID %d, which is not in metres, and the city has no CRS", own);
    if (own == 0 && srid != 0 && looks_like_degrees(mesh_bounds(&sketch.mesh)))
        refuse(FAULT_VALUE, "the geometry has no SRID and looks like degrees");
    each_face (face, &sketch.mesh)
        crs_transform((Vec3 *)face->points, face->count, own, srid);
    if (metres_per_z == 0)
        metres_per_z = sketch.has_z ? crs_of(own)->metres_per_z : 1;
    return load_sketch(out, &sketch, metres_per_z);
}

Vec3 crs_on_the_globe(int srid, Vec3 point)
{
    crs_transform(&point, 1, srid, WGS84);
    return point;
}

double crs_true_north(int srid, Vec3 point)
{
    if (srid == 0)
        return 0;
    point = crs_on_the_globe(srid, point);
    Vec3 meridian[] = {{point.x, greater(point.y - 1e-4, -90), 0}, {point.x, lesser(point.y + 1e-4, 90), 0}};
    crs_transform(meridian, 2, WGS84, srid);
    return to_degrees(atan2(meridian[1].x - meridian[0].x, meridian[1].y - meridian[0].y));
}
