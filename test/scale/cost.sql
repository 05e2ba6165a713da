-- What the library's osm_buildings costs for each building of an OpenStreetMap table, by lod and store.
-- It samples one in `every` squares of about 200 m, and leaves nothing behind. It needs Linux, and a superuser.
-- psql -v source=buildings -v every=16 -f test/scale/cost.sql
\set ON_ERROR_STOP on
\set QUIET on
BEGIN;
SET LOCAL client_min_messages = error;
SET LOCAL max_parallel_maintenance_workers = 0;
SELECT pg3d_create_project('pg3d_cost') AS made \gset
CREATE TABLE pg3d_cost.sample AS
SELECT * FROM :source
WHERE hashtext(ST_AsText(ST_SnapToGrid(ST_Transform(ST_Centroid(ST_Envelope(geom)), 4326), 0.002))) % :every = 0;

CREATE FUNCTION pg_temp.cpu_seconds() RETURNS float8
RETURN split_part(pg_read_file('/proc/self/schedstat'), ' ', 1)::float8 / 1e9;

CREATE FUNCTION pg_temp.cost(lod integer, store text,
    OUT buildings bigint, OUT polygons numeric, OUT "CPU ms" numeric, OUT "kB" numeric) LANGUAGE plpgsql AS $$
DECLARE
    began float8 := pg_temp.cpu_seconds();
    made pg3d_summary := pg3d_generate('pg3d_cost', 'g', 'osm_buildings', 'pg3d_cost.sample', key => 'id', store => store,
                                       params => jsonb_build_object('lod', lod), workers => 0);
BEGIN
    buildings := made.features;
    "CPU ms" := round(((pg_temp.cpu_seconds() - began) * 1000 / buildings)::numeric, 2);
    polygons := round(made.polygons::numeric / buildings, 1);
    SELECT round(sum(pg_total_relation_size(oid)) / 1000 / buildings, 1) INTO "kB"
    FROM pg_class WHERE relnamespace = 'pg3d_cost'::regnamespace AND relkind = 'r' AND relname LIKE 'g\_%';
    PERFORM pg3d_drop_generation('pg3d_cost', 'g');
END $$;

SELECT buildings AS warmed FROM pg_temp.cost(1, 'merged') \gset
SELECT * FROM generate_series(1, 3) lod, unnest('{merged,shapes,all}'::text[]) store, pg_temp.cost(lod, store) ORDER BY 1, "kB";
ROLLBACK;
