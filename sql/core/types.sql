\echo Use "CREATE EXTENSION pg3d CASCADE" to load this file. \quit

-- The public interface is the pg3d_* names. This schema holds the built-ins, the library and the workings.
CREATE SCHEMA pg3d_core;
GRANT USAGE ON SCHEMA pg3d_core TO PUBLIC;

CREATE TYPE pg3d_mesh;
CREATE FUNCTION pg3d_core.mesh_in(cstring) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_mesh_in';
CREATE FUNCTION pg3d_core.mesh_out(pg3d_mesh) RETURNS cstring
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_mesh_out';
CREATE FUNCTION pg3d_core.mesh_receive(internal) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_mesh_receive';
CREATE FUNCTION pg3d_core.mesh_send(pg3d_mesh) RETURNS bytea
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_mesh_send';
CREATE TYPE pg3d_mesh (
    INPUT = pg3d_core.mesh_in, OUTPUT = pg3d_core.mesh_out,
    RECEIVE = pg3d_core.mesh_receive, SEND = pg3d_core.mesh_send, STORAGE = extended);
CREATE CAST (pg3d_mesh AS bytea) WITHOUT FUNCTION;
COMMENT ON TYPE pg3d_mesh IS 'A shape''s faces, with their tags, colours, textures and texture coordinates.';

-- What generated code holds: a colour, or a handle that means something only within one rule application.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY
        '{rgba,vector3,vectoruv,scope,region,shape,face,vertex,source_row,arguments}'::text[]
    LOOP
        CONTINUE WHEN to_regtype('pg3d_core.' || name) IS NOT NULL; -- in an update
        EXECUTE format($sql$
            CREATE TYPE pg3d_core.%1$s;
            CREATE FUNCTION pg3d_core.%1$s_in(cstring) RETURNS pg3d_core.%1$s
            LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE AS 'int8in';
            CREATE FUNCTION pg3d_core.%1$s_out(pg3d_core.%1$s) RETURNS cstring
            LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE AS 'int8out';
            CREATE TYPE pg3d_core.%1$s (INPUT = pg3d_core.%1$s_in, OUTPUT = pg3d_core.%1$s_out, LIKE = bigint)$sql$,
            name);
    END LOOP;
END $$;

-- The ids of a feature's shapes, polygons and vertices begin at its own id times this.
CREATE FUNCTION pg3d_core.ids_per_feature() RETURNS bigint
LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_ids_per_feature';

-- The columns of a generation's tables. src/server/storage/tuples.c fills them in this order.
CREATE TYPE pg3d_core.shapes_row AS (
    id bigint, parent_id bigint, feature_id bigint, iteration integer, line integer, leaf boolean,
    layer text, symbol text, source_id text, numbering bytea, mesh pg3d_mesh, geom geometry);
CREATE TYPE pg3d_core.polygons_row AS (
    id bigint, shape_id bigint, leaf boolean, layer text, symbol text, source_id text,
    tags text[], color text, vertex_ids bigint[], geom geometry);
CREATE TYPE pg3d_core.vertices_row AS (id bigint, geom geometry);
CREATE TYPE pg3d_core.features_row AS (
    id bigint, hash bigint, bounds box, searched box, place box, srid integer, elevated boolean,
    layer text, source_id text, reports jsonb, pg3d_links bytea);
CREATE TYPE pg3d_core.problems_row AS (
    feature_id bigint, layer text, source_id text, kind text, rule text, line integer, message text);
CREATE TYPE pg3d_core.footprints_row AS (
    id bigint, parent_id bigint, feature_id bigint, base double precision, top double precision, volume double precision,
    closed boolean, on_demand boolean, layer text, source_id text, name text, type text, lod text, reports jsonb,
    geom geometry);

CREATE TABLE pg3d_core.builtins (
    number integer NOT NULL, name text NOT NULL, role text NOT NULL, topic text NOT NULL,
    signature text NOT NULL, summary text NOT NULL, example text, result text);
COMMENT ON TABLE pg3d_core.builtins IS 'The operations and functions of the rule language.';

CREATE TABLE pg3d_core.library (name text PRIMARY KEY, source text NOT NULL);
CREATE TABLE pg3d_core.textures (name text PRIMARY KEY, image bytea NOT NULL);
CREATE TABLE pg3d_core.models (name text PRIMARY KEY, glb bytea NOT NULL);
COMMENT ON TABLE pg3d_core.library IS 'The rule sets that every project can run and import.';
COMMENT ON TABLE pg3d_core.textures IS 'The textures that every project has, unless it has its own of that name.';
COMMENT ON TABLE pg3d_core.models IS 'The models that every project has, unless it has its own of that name.';
GRANT SELECT ON pg3d_core.builtins, pg3d_core.library, pg3d_core.textures, pg3d_core.models TO PUBLIC;
