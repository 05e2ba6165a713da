/* SQL functions that check, combine and convert solids. */
#include "server/functions/measures.h"

#include "utils/array.h"
#include "utils/datum.h"

#include "geometry/ewkb.h"
#include "geometry/solid/boolean.h"
#include "geometry/solid/validity.h"
#include "server/pg/postgis.h"

static Datum returned(const Mesh *mesh, int srid)
{
    return datumCopy(datum_of_mesh(mesh, srid, true), false, -1);
}

static Verdict verdict_of(FunctionCallInfo fcinfo)
{
    double tolerance = PG_GETARG_FLOAT8(1);
    if (!(tolerance >= EPSILON && tolerance <= 1))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "tolerance must be from 0.000001 to 1 m, not %g",
                    tolerance);
    int srid = 0;
    Mesh mesh = measured(fcinfo, &srid);
    Solid solid = solid_of(&mesh, tolerance);
    return solid_check(&solid);
}

SQL_FUNCTION(pg3d_is_solid)
{
    PG_RETURN_BOOL(!verdict_of(fcinfo).flaw);
}

SQL_FUNCTION(pg3d_is_solid_reason)
{
    const char *reason = verdict_text(verdict_of(fcinfo));
    if (!reason)
        PG_RETURN_NULL();
    return CStringGetTextDatum(reason);
}

SQL_FUNCTION(pg3d_polyhedron)
{
    int srid = 0;
    Mesh mesh = measured(fcinfo, &srid), polygons = {0};
    Solid solid = solid_of(&mesh, SNAP);
    solid_polyhedron(&polygons, &solid);
    Bytes ewkb = varlena_begin();
    ewkb_write_polyhedron(&ewkb, &polygons, srid);
    return geometry_of_ewkb(&ewkb);
}

SQL_FUNCTION(pg3d_mesh_of_geometry)
{
    int srid = 0;
    Mesh mesh = measured(fcinfo, &srid);
    return returned(&mesh, srid);
}

/* `srid` is -1 for the first. */
static Mesh mesh_in_srid(Datum datum, int *srid)
{
    int own = 0;
    Mesh mesh = mesh_of_datum(datum, &own);
    if (*srid >= 0 && own != *srid)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "the meshes have different SRIDs, %d and %d", *srid,
                    own);
    *srid = own;
    return mesh;
}

typedef SEQ(Mesh) Meshes;

/* What array_agg's transition function has gathered, without the NULLs. */
static Meshes gathered(FunctionCallInfo fcinfo, int *srid)
{
    const ArrayBuildState *state = PG_ARGISNULL(0) ? NULL : (ArrayBuildState *)PG_GETARG_POINTER(0);
    Meshes meshes = {0};
    for (int i = 0; state && i < state->nelems; i++)
        if (!state->dnulls[i])
            seq_push(meshes, mesh_in_srid(state->dvalues[i], srid));
    return meshes;
}

SQL_FUNCTION(pg3d_collect_final)
{
    int srid = -1;
    Meshes meshes = gathered(fcinfo, &srid);
    Mesh all = {0};
    if (meshes.count == 0)
        PG_RETURN_NULL();
    each_item (mesh, meshes)
        mesh_append(&all, mesh);
    return returned(&all, srid);
}

static Datum returned_solid(Solid solid, int srid)
{
    Mesh mesh = {0};
    solid_mesh(&mesh, &solid);
    return returned(&mesh, srid);
}

SQL_FUNCTION(pg3d_union_final)
{
    int srid = -1;
    Meshes meshes = gathered(fcinfo, &srid);
    if (meshes.count == 0)
        PG_RETURN_NULL();
    each_item (mesh, meshes)
        *mesh = mesh_surfaces(mesh);
    return returned_solid(solid_valid(meshes_united(meshes.items, meshes.count)), srid);
}

static Datum combined(FunctionCallInfo fcinfo, BooleanKind operation)
{
    int srid = -1;
    Solid solids[2];
    for (int i = 0; i < 2; i++) {
        Mesh mesh = mesh_in_srid(PG_GETARG_DATUM(i), &srid);
        mesh = mesh_surfaces(&mesh);
        solids[i] = meshes_united(&mesh, 1);
    }
    return returned_solid(solid_boolean(&solids[0], &solids[1], operation), srid);
}

SQL_FUNCTION(pg3d_union)
{
    return combined(fcinfo, BOOLEAN_UNION);
}

SQL_FUNCTION(pg3d_difference)
{
    return combined(fcinfo, BOOLEAN_DIFFERENCE);
}

SQL_FUNCTION(pg3d_intersection)
{
    return combined(fcinfo, BOOLEAN_INTERSECTION);
}
