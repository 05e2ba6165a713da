/* SQL functions that measure and unpack meshes. Each measure also takes 3D geometry. */
#include "server/functions/measures.h"

#include "utils/tuplestore.h"

#include "geometry/color.h"
#include "geometry/measure.h"
#include "geometry/planar/planar.h"
#include "geometry/solid/solid.h"
#include "geometry/uv.h"
#include "server/pg/crs.h"
#include "server/pg/postgis.h"

Mesh measured(FunctionCallInfo fcinfo, int *srid)
{
    if (get_fn_expr_argtype(fcinfo->flinfo, 0) != postgis()->geometry) {
        Mesh mesh = mesh_of_datum(PG_GETARG_DATUM(0), srid);
        return mesh_surfaces(&mesh);
    }
    Bytes ewkb = ewkb_of_geometry(PG_GETARG_DATUM(0));
    *srid = ewkb_srid(ewkb.data, ewkb.size);
    if (crs_of(*srid)->metres_per_unit != 1)
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE, "Measure the mesh instead, or use ST_Transform.",
                        "SRID %d is not in metres", *srid);
    Sketch sketch = ewkb_read(ewkb.data, ewkb.size, 0.01);
    Mesh mesh = {0};
    if (!sketch.has_z)
        load_sketch(&mesh, &sketch, 1);
    else
        load_as_wound(&mesh, &sketch);
    return mesh;
}

SQL_FUNCTION(pg3d_area)
{
    int srid = 0;
    Mesh mesh = measured(fcinfo, &srid);
    PG_RETURN_FLOAT8(mesh_area(&mesh));
}

SQL_FUNCTION(pg3d_volume)
{
    int srid = 0;
    Mesh mesh = measured(fcinfo, &srid);
    double volume = enclosed_volume(&mesh);
    if (isnan(volume))
        PG_RETURN_NULL();
    PG_RETURN_FLOAT8(volume);
}

/* The mean normal; nothing for a closed solid. */
static Vec3 facing(const Mesh *mesh)
{
    Vec3 sum = mesh_area_vector(mesh);
    return vec3_length(sum) > EPSILON * mesh_area(mesh) ? vec3_unit(sum, UP) : (Vec3){0};
}

SQL_FUNCTION(pg3d_slope)
{
    int srid = 0;
    Mesh mesh = measured(fcinfo, &srid);
    Vec3 normal = facing(&mesh);
    if (vec3_length(normal) == 0)
        PG_RETURN_NULL();
    PG_RETURN_FLOAT8(rounded(to_degrees(atan2(hypot(normal.x, normal.y), normal.z))));
}

SQL_FUNCTION(pg3d_azimuth)
{
    int srid = 0;
    Mesh mesh = measured(fcinfo, &srid);
    Vec3 normal = facing(&mesh);
    if (hypot(normal.x, normal.y) < EPSILON)
        PG_RETURN_NULL();
    double degrees = to_degrees(atan2(normal.x, normal.y)) - crs_true_north(srid, mesh.faces[0].points[0]);
    PG_RETURN_FLOAT8(fmod(rounded(degrees + 720), 360));
}

/* With Z, which the SQL function drops. */
SQL_FUNCTION(pg3d_cover)
{
    int srid = 0;
    Mesh mesh = measured(fcinfo, &srid), cover = {0};
    planar_to_faces(&cover, planar_cover(&mesh, NULL), NULL, &(Face){.look = &plain_look});
    return multipolygon_of_mesh(&cover, srid);
}

SQL_FUNCTION(pg3d_geometry)
{
    int srid = 0;
    Mesh mesh = mesh_of_datum(PG_GETARG_DATUM(0), &srid);
    Bytes ewkb = varlena_begin();
    ewkb_write_mesh(&ewkb, &mesh, srid);
    return geometry_of_ewkb(&ewkb);
}

SQL_FUNCTION(pg3d_corners)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    int srid = 0;
    Mesh mesh = mesh_of_datum(PG_GETARG_DATUM(0), &srid);
    each_face (face, &mesh) {
        const Vec2 *uvs = face_uvs(face);
        const char *texture = face->look->texture;
        for (int i = 0, ring = 0; i < face->count; i++) {
            CHECK_FOR_INTERRUPTS();
            ring += i == ring_end(face, ring);
            Vec3 point = face->points[i], normal = corner_normal(face, i);
            Datum values[] = {Int32GetDatum(face - mesh.faces + 1),
                              Int32GetDatum(ring + 1),
                              Int32GetDatum(i + 1),
                              Float8GetDatum(point.x),
                              Float8GetDatum(point.y),
                              Float8GetDatum(point.z),
                              Float8GetDatum(normal.x),
                              Float8GetDatum(normal.y),
                              Float8GetDatum(normal.z),
                              Float8GetDatum(uvs[i].x),
                              Float8GetDatum(uvs[i].y),
                              CStringGetTextDatum(color_text(corner_color(face, i))),
                              texture ? CStringGetTextDatum(texture) : 0,
                              face->model ? CStringGetTextDatum(face->model) : 0};
            tuplestore_putvalues(rows->setResult, rows->setDesc, values,
                                 (bool[14]){[12] = !texture, [13] = !face->model});
        }
    }
    return 0;
}
