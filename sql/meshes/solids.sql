
-- Solids: validity, booleans, and the way to and from PostGIS's polyhedral surfaces.

CREATE FUNCTION pg3d_is_solid(shape pg3d_mesh, tolerance double precision DEFAULT 0.001) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500 AS 'MODULE_PATHNAME', 'pg3d_is_solid';
CREATE FUNCTION pg3d_is_solid(shape geometry, tolerance double precision DEFAULT 0.001) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500 AS 'MODULE_PATHNAME', 'pg3d_is_solid';
COMMENT ON FUNCTION pg3d_is_solid(pg3d_mesh, double precision) IS 'Whether it is one or more valid solids that do not overlap.';
COMMENT ON FUNCTION pg3d_is_solid(geometry, double precision) IS 'Whether it is one or more valid solids that do not overlap.';

CREATE FUNCTION pg3d_is_solid_reason(shape pg3d_mesh, tolerance double precision DEFAULT 0.001) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500 AS 'MODULE_PATHNAME', 'pg3d_is_solid_reason';
CREATE FUNCTION pg3d_is_solid_reason(shape geometry, tolerance double precision DEFAULT 0.001) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500 AS 'MODULE_PATHNAME', 'pg3d_is_solid_reason';
COMMENT ON FUNCTION pg3d_is_solid_reason(pg3d_mesh, double precision) IS 'Why and where it is no valid solid, or NULL.';
COMMENT ON FUNCTION pg3d_is_solid_reason(geometry, double precision) IS 'Why and where it is no valid solid, or NULL.';

CREATE FUNCTION pg3d_polyhedron(mesh pg3d_mesh) RETURNS geometry
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 200 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_polyhedron IS 'A mesh''s polygons as a PolyhedralSurface, welded and without T-junctions.';

CREATE FUNCTION pg3d_mesh(geom geometry) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 50 AS 'MODULE_PATHNAME', 'pg3d_mesh_of_geometry';
COMMENT ON FUNCTION pg3d_mesh(geometry) IS 'A geometry in metres as a mesh. Each polygon faces the way that it is wound.';
CREATE CAST (geometry AS pg3d_mesh) WITH FUNCTION pg3d_mesh(geometry);

CREATE FUNCTION pg3d_core.collect_final(internal, pg3d_mesh) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500 AS 'MODULE_PATHNAME', 'pg3d_collect_final';
CREATE AGGREGATE pg3d_collect(mesh pg3d_mesh) (
    SFUNC = pg_catalog.array_agg_transfn, STYPE = internal, FINALFUNC = pg3d_core.collect_final, FINALFUNC_EXTRA,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE pg3d_collect(pg3d_mesh) IS 'All the meshes'' faces in one mesh, unchanged.';

CREATE FUNCTION pg3d_core.union_final(internal, pg3d_mesh) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 AS 'MODULE_PATHNAME', 'pg3d_union_final';
CREATE AGGREGATE pg3d_union(mesh pg3d_mesh) (
    SFUNC = pg_catalog.array_agg_transfn, STYPE = internal, FINALFUNC = pg3d_core.union_final, FINALFUNC_EXTRA,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE pg3d_union(pg3d_mesh) IS 'What lies in any of the solids that the meshes make together.';

CREATE FUNCTION pg3d_union(a pg3d_mesh, b pg3d_mesh) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_union(pg3d_mesh, pg3d_mesh) IS 'What lies in either solid.';

CREATE FUNCTION pg3d_difference(a pg3d_mesh, b pg3d_mesh) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_difference IS 'What lies in the first solid and not in the second.';

CREATE FUNCTION pg3d_intersection(a pg3d_mesh, b pg3d_mesh) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_intersection IS 'What lies in both solids.';
