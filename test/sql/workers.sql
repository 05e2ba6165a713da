\i test/sql/spine-begin.psql
-- Lots in degrees, with rows that fail, are repaired and are skipped, and rules that use chance.
CREATE TABLE lots AS
SELECT i AS id, CASE WHEN i % 97 = 0 THEN 'tall' ELSE (3 + i % 7)::text END AS height,
       ST_Transform(CASE WHEN i % 101 = 0 THEN NULL WHEN i = 500 THEN here('POLYGON((0 -20,9 -10,9 -20,0 -10,0 -20))')
                         ELSE lot(i % 40 * 15, i / 40 * 10) END, 4326) AS geom
FROM generate_series(1, 1200) i;
SELECT pg3d_set_rules('city', 'mixed', $$
    Lot --> extrude(double(record(%p), 'height') + random(0.0, 1.0)) { hasTag(%p, 'Side') %each : Wall, %rest : Cap };
    Wall --> STOC 50% color(rgba(random(0, 255), 0, 0)) Painted 50% sliceX([%f, %f], ['A', 'B']) Split ENDSTOC;$$);
CREATE FUNCTION whole(generation text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(digest(format('city.%s_%s', generation, part)), '') FROM unnest('{shapes,polygons,vertices,features,problems}'::text[]) part);
CREATE FUNCTION form(generation text, filter text = 'true') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE VIEW form AS SELECT source_id, symbol, mesh FROM city.%s_shapes WHERE %s', generation, filter);
    RETURN digest('form');
END $$;

-- Workers change nothing, ids included.
SELECT n, g.features, g.problems FROM unnest('{0,1,3}'::integer[]) n,
    pg3d_generate('city', 'w' || n, 'mixed', source => 'lots', key => 'id', workers => n) g;
SELECT whole('w0') = whole('w1'), whole('w0') = whole('w3');

-- Workers build a large generation's indexes too, and those find the same rows.
SELECT pg3d_set_rules('city', 'fine', 'Lot --> repeatX(1) repeatY(1) { true %each : Cell };');
SELECT n, g.shapes FROM unnest('{0,2}'::integer[]) n, pg3d_generate('city', 'fine' || n, 'fine', source => 'lots', workers => n) g;
SELECT regexp_replace(indexdef, 'fine\d', 'fine', 'g'), count(*) FROM pg_indexes WHERE tablename ~ '^fine' GROUP BY 1 ORDER BY 1;
SET enable_seqscan = off;
SELECT format('SELECT count(*), (SELECT count(*) FROM %1$s WHERE id > 6e9::bigint) FROM %1$s WHERE geom && lot(15, 10)', name)
FROM unnest('{shapes,polygons,vertices}'::text[]) part, unnest('{0,2}'::integer[]) n, format('city.fine%s_%s', n, part) name \gexec
RESET enable_seqscan;

-- Chance follows the seed, the layer and the key: not the order of rows, nor other rows.
SET client_min_messages = error;
CREATE SCHEMA spine_other CREATE TABLE lots (LIKE spine.lots);
INSERT INTO spine_other.lots SELECT * FROM lots WHERE id % 3 = 0 ORDER BY id DESC;
SELECT features FROM pg3d_generate('city', 'third', 'mixed', source => 'spine_other.lots', key => 'id');
SELECT form('third') = form('w0', 'source_id::integer % 3 = 0');
DROP SCHEMA spine_other CASCADE;
SELECT features FROM pg3d_generate('city', 'reseeded', 'mixed', source => 'lots', key => 'id', seed => 1, store => 'shapes');
SELECT form('reseeded') = form('w0');

-- pg3d_derive makes the same leaves, in PostgreSQL's own parallel plans too.
SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
CREATE TABLE city.derived_shapes AS
SELECT id::text AS source_id, d.symbol, d.mesh
FROM lots, pg3d_derive('city', 'mixed', geom, jsonb_build_object('height', height), key => id::text, layer => 'lots') d;
SELECT form('derived') = form('w0');

-- Workers see what the caller's transaction has done, and a temporary or volatile source.
BEGIN;
CREATE TEMPORARY VIEW fresh AS SELECT * FROM lots WHERE random() < 2;
DELETE FROM lots WHERE id > 600;
SELECT pg3d_set_rules('city', 'fresh', 'Lot --> Fresh;');
SELECT features, shapes FROM pg3d_generate('city', 'fresh', 'fresh', source => 'fresh', workers => 2);
ROLLBACK;

-- The user's own function may be parallel safe or not. The first also shows that workers do run.
CREATE FUNCTION process() RETURNS integer LANGUAGE sql STABLE PARALLEL SAFE AS 'SELECT pg_backend_pid() FROM pg_sleep(0.002)';
SELECT pg3d_set_rules('city', 'who', $$Lot --> report('process', text(spine.process())) Seen;$$);
SELECT features FROM pg3d_generate('city', 'who', 'who', source => 'lots', workers => 2);
SELECT count(DISTINCT reports ->> 'process') > 1 FROM city.who_features;
CREATE OR REPLACE FUNCTION process() RETURNS integer LANGUAGE sql STABLE PARALLEL UNSAFE RETURN pg_backend_pid();
SELECT features FROM pg3d_generate('city', 'who', 'who', source => 'lots', workers => 2, replace => true);
SELECT count(DISTINCT reports ->> 'process') FROM city.who_features;
\i test/sql/spine-end.psql
