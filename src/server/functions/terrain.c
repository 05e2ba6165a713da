/* The SQL functions on rasters. postgis_raster is optional, so its type and functions are found when called.
 */
#include "server/pg/arguments.h"
#include "server/pg/crs.h"
#include "server/pg/postgis.h"
#include "server/pg/raster_type.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "geometry/color.h"
#include "modelling/terrain/terrain.h"

/* A raster in metres, and the way back. */
typedef struct Terrain {
    Raster raster;
    Raster stored; /* for its place in its own CRS */
    Vec3 metres;   /* in a unit of each axis */
} Terrain;

/* A degree of longitude is measured at `latitude`. */
static Vec3 metres_in(int srid, double latitude)
{
    if (srid == 0)
        return (Vec3){1, 1, 1};
    const Crs *crs = crs_of(srid);
    double narrowing = crs->geographic ? greater(cos(to_radians(latitude)), 1e-3) : 1;
    return (Vec3){crs->metres_per_unit * narrowing, crs->metres_per_unit, crs->metres_per_z};
}

static Vec3 stretched(Vec3 point, Vec3 by)
{
    return (Vec3){point.x * by.x, point.y * by.y, point.z * by.z};
}

static Vec3 inverse(Vec3 by)
{
    return (Vec3){1 / by.x, 1 / by.y, 1 / by.z};
}

static void stretch_raster(Raster *raster, Vec3 by)
{
    Vec2 *parts[] = {&raster->origin, &raster->across, &raster->down};
    for (int i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = (Vec2){parts[i]->x * by.x, parts[i]->y * by.y};
    for (size_t i = 0; by.z != 1 && i < raster_cells(raster); i++)
        raster->values[i] = (float)(raster->values[i] * by.z);
}

static Raster heights_argument(FunctionCallInfo fcinfo)
{
    Raster raster = raster_argument(fcinfo, 0, "terrain");
    if (raster_cells(&raster) == 0)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "the raster has no cells or no band");
    return raster;
}

static Terrain in_metres(Raster raster, double latitude)
{
    Terrain terrain = {raster, raster, metres_in(raster.srid, latitude)};
    stretch_raster(&terrain.raster, terrain.metres);
    return terrain;
}

static Terrain terrain_argument(FunctionCallInfo fcinfo)
{
    Raster raster = heights_argument(fcinfo);
    return in_metres(raster, raster_to_world(&raster, (Vec2){raster.width / 2.0, raster.height / 2.0}).y);
}

static Datum terrain_datum(Terrain *terrain)
{
    terrain->stored.values = terrain->raster.values;
    stretch_raster(&terrain->stored, (Vec3){1, 1, 1 / terrain->metres.z});
    return datum_of_rasters(&terrain->stored, 1);
}

/* Geometry in `srid`. One without a CRS is taken to be there already. */
static Sketch sketch_in(Datum geometry, int srid)
{
    Bytes ewkb = ewkb_of_geometry(geometry);
    int own = ewkb_srid(ewkb.data, ewkb.size);
    Sketch sketch = ewkb_read(ewkb.data, ewkb.size, 0.01 / metres_in(own, 0).y);
    if (own && !srid)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "the geometry has SRID %d, and the terrain has none",
                    own);
    each_face (face, &sketch.mesh)
        if (own)
            crs_transform((Vec3 *)face->points, face->count, own, srid);
    return sketch;
}

static void stretch_mesh(const Mesh *mesh, Vec3 by)
{
    each_face (face, mesh)
        for (int i = 0; i < face->count; i++)
            ((Vec3 *)face->points)[i] = stretched(face->points[i], by);
}

/* Reads (terrain, area, anything, edge). Degrees are measured at the area, so that all tiles agree. */
static Brush brush_arguments(FunctionCallInfo fcinfo, Terrain *terrain)
{
    Brush brush = {.edge = required_number(fcinfo, 3, "edge")};
    if (PG_ARGISNULL(1)) {
        *terrain = terrain_argument(fcinfo);
        return brush;
    }
    Raster raster = heights_argument(fcinfo);
    Sketch sketch = sketch_in(PG_GETARG_DATUM(1), raster.srid);
    *terrain = in_metres(raster, sketch.mesh.count ? sketch.mesh.faces->points->y : 0);
    stretch_mesh(&sketch.mesh, (Vec3){terrain->metres.x, terrain->metres.y, 0});
    Mesh faces = {0};
    load_sketch(&faces, &sketch, 1);
    const Planar **parts = NEW_ARRAY(const Planar *, faces.count);
    for (int i = 0; i < faces.count; i++)
        parts[i] = planar_of_face(&faces.faces[i], NULL);
    brush.area = planar_union(parts, faces.count);
    return brush;
}

static void read_controls(Relief *relief, Datum geometry, int srid)
{
    Sketch sketch = sketch_in(geometry, srid);
    if (sketch.mesh.count && !sketch.has_z)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "control points need a Z");
    stretch_mesh(&sketch.mesh, metres_in(srid, 0));
    SEQ(Vec3) points = {0};
    each_face (face, &sketch.mesh)
        for (int i = 0; i < face->count; i++)
            seq_push(points, face->points[i]);
    relief->controls = points.items;
    relief->control_count = points.count;
}

SQL_FUNCTION(pg3d_terrain)
{
    if (get_func_rettype(fcinfo->flinfo->fn_oid) != raster_type())
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "As a superuser, run SELECT pg3d_core.bind_terrain().",
                        "pg3d_terrain does not know of postgis_raster, since event triggers were off");
    Bytes ewkb = ewkb_of_geometry(required_argument(fcinfo, 0, "extent"));
    int srid = ewkb_srid(ewkb.data, ewkb.size);
    Vec3 metres = metres_in(srid, 0);
    Sketch extent = sketch_in(PG_GETARG_DATUM(0), srid);
    stretch_mesh(&extent.mesh, (Vec3){metres.x, metres.y, 0});
    Relief relief = {.cell = required_number(fcinfo, 1, "cell_size"),
                     .seed = DatumGetInt64(required_argument(fcinfo, 2, "seed")),
                     .method = relief_method(required_text_argument(fcinfo, 3, "method")),
                     .relief = required_number(fcinfo, 4, "relief"),
                     .base = required_number(fcinfo, 5, "base"),
                     .size = required_number(fcinfo, 6, "size"),
                     .roughness = required_number(fcinfo, 7, "roughness")};
    if (!PG_ARGISNULL(9))
        read_controls(&relief, PG_GETARG_DATUM(9), srid);
    Raster raster = relief_raster(&relief, mesh_bounds(&extent.mesh));
    if (!PG_ARGISNULL(8))
        terrain_flood(&raster, required_number(fcinfo, 8, "sea_level"));
    raster.srid = srid;
    stretch_raster(&raster, inverse(metres));
    return datum_of_rasters(&raster, 1);
}

SQL_FUNCTION(pg3d_add_relief)
{
    Terrain terrain = in_metres(heights_argument(fcinfo), 0);
    relief_add(&terrain.raster, (Relief){.relief = required_number(fcinfo, 1, "relief"),
                                         .seed = PG_GETARG_INT64(2),
                                         .method = relief_method(text_of_datum(PG_GETARG_DATUM(3))),
                                         .size = required_number(fcinfo, 4, "size"),
                                         .roughness = required_number(fcinfo, 5, "roughness")});
    return terrain_datum(&terrain);
}

/* These are not STRICT: a NULL area must not turn the terrain in an UPDATE into NULL. */
static Datum raise_by(FunctionCallInfo fcinfo, double sign)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();
    required_argument(fcinfo, 1, "area");
    Terrain terrain;
    Brush brush = brush_arguments(fcinfo, &terrain);
    terrain_raise(&terrain.raster, brush, sign * required_number(fcinfo, 2, "height"));
    return terrain_datum(&terrain);
}

SQL_FUNCTION(pg3d_raise)
{
    return raise_by(fcinfo, 1);
}

SQL_FUNCTION(pg3d_lower)
{
    return raise_by(fcinfo, -1);
}

SQL_FUNCTION(pg3d_level)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();
    required_argument(fcinfo, 1, "area");
    Terrain terrain;
    Brush brush = brush_arguments(fcinfo, &terrain);
    terrain_level(&terrain.raster, brush, optional_number(fcinfo, 2, "height", NAN));
    return terrain_datum(&terrain);
}

SQL_FUNCTION(pg3d_smooth)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();
    Terrain terrain;
    Brush brush = brush_arguments(fcinfo, &terrain);
    terrain_smooth(&terrain.raster, brush, DatumGetInt32(required_argument(fcinfo, 2, "passes")));
    return terrain_datum(&terrain);
}

SQL_FUNCTION(pg3d_flood)
{
    Terrain terrain = terrain_argument(fcinfo);
    terrain_flood(&terrain.raster, required_number(fcinfo, 1, "sea_level"));
    return terrain_datum(&terrain);
}

SQL_FUNCTION(pg3d_erode)
{
    Terrain terrain = terrain_argument(fcinfo);
    terrain_erode(&terrain.raster, PG_GETARG_FLOAT8(1), PG_GETARG_INT64(2));
    return terrain_datum(&terrain);
}

SQL_FUNCTION(pg3d_erode_peaks)
{
    Terrain terrain = terrain_argument(fcinfo);
    terrain_erode_peaks(&terrain.raster, PG_GETARG_INT32(1), PG_GETARG_FLOAT8(2));
    return terrain_datum(&terrain);
}

SQL_FUNCTION(pg3d_terrain_mesh)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    if (PG_ARGISNULL(0))
        return 0;
    Terrain terrain = terrain_argument(fcinfo);
    double rock_slope = optional_number(fcinfo, 2, "rock_slope", INFINITY);
    double snow_line = optional_number(fcinfo, 3, "snow_line", INFINITY);
    Mesh mesh = {0};
    terrain_mesh(&mesh, &terrain.raster, required_number(fcinfo, 1, "max_error"),
                 &(Face){.look = &plain_look, .x = EAST});
    each_face (face, &mesh) {
        poll_host();
        ArenaMark mark = arena_mark(current_arena);
        const Cover *cover = terrain_cover(face, rock_slope, snow_line);
        Mesh triangle = mesh_of(face);
        stretch_mesh(&triangle, inverse(terrain.metres));
        Bytes ewkb = varlena_begin();
        ewkb_write_face(&ewkb, face, terrain.raster.srid);
        Datum values[] = {CStringGetTextDatum(cover->name), CStringGetTextDatum(color_text(cover->color)),
                          geometry_of_ewkb(&ewkb)};
        tuplestore_putvalues(rows->setResult, rows->setDesc, values, (bool[3]){0});
        for (int i = 0; i < COUNT_OF(values); i++)
            pfree(DatumGetPointer(values[i]));
        arena_release(current_arena, mark);
    }
    return 0;
}
