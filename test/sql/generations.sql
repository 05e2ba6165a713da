\i test/sql/spine-begin.psql
CREATE TABLE lots (id integer PRIMARY KEY, geom geometry(Polygon, 32629));
INSERT INTO lots VALUES (1, lot()), (2, lot(10));
SELECT pg3d_set_rules('city', 'house', $$height := 3;
    Lot --> extrude(@height) report('walls', area(%p), hasTag(%p, 'Side')) { hasTag(%p, 'Top') : Roof, hasTag(%p, 'Side') %each : Wall };
    Roof --> color('#aa3300') Tiles;$$);
SELECT srid, features, shapes, polygons, vertices, iterations, problems, elapsed > '0'
FROM pg3d_generate('city', 'g', 'house', source => 'lots', seed => 5);
SELECT rules, seed, arguments ->> 'source', rule_sources ? 'house' FROM city.pg3d_generations;
SELECT layer, source_id, reports FROM city.g_features ORDER BY 2;
SELECT symbol, tags, color, cardinality(vertex_ids), count(*) FROM city.g_polygons GROUP BY 1, 2, 3, 4 ORDER BY 1;
SELECT rule, line, calls, shapes FROM pg3d_profile('city', 'g') ORDER BY 1;

-- GIS programs need a key, a typed geometry, an index and statistics.
SELECT f_table_name, type, coord_dimension, srid, reltuples,
       (SELECT string_agg(substring(indexdef FROM 'USING (.*)'), ', ' ORDER BY indexname) FROM pg_indexes WHERE schemaname = 'city' AND tablename = relname),
       EXISTS (SELECT FROM pg_stats WHERE schemaname = 'city' AND tablename = relname)
FROM geometry_columns JOIN pg_class ON relname = f_table_name AND relnamespace = 'city'::regnamespace
WHERE f_table_schema = 'city' AND f_table_name LIKE 'g\_%' ORDER BY 1;

-- A polygon's vertex ids are its corners, in order.
SELECT count(*), bool_and(ST_3DDistance(v.geom, ST_PointN(ST_ExteriorRing(p.geom), n::integer)) = 0)
FROM city.g_polygons p, unnest(vertex_ids) WITH ORDINALITY u (id, n) JOIN city.g_vertices v USING (id);

-- The views of the other ways to store hold the same rows as the tables.
SELECT store, g.shapes, g.polygons, g.vertices FROM unnest('{shapes,merged}'::text[]) store,
    pg3d_generate('city', store, 'house', source => 'lots', store => store) g;
SELECT digest('city.shapes_polygons') = digest('city.g_polygons'), digest('city.shapes_vertices') = digest('city.g_vertices');
\set columns 'layer, symbol, source_id, tags, color, vertex_ids, geom'
SELECT digest('city.merged_polygons', :'columns') = digest('city.g_polygons', :'columns'), digest('city.merged_vertices') = digest('city.g_vertices');

-- The whole tree, and a tree that is cut short.
SELECT shapes FROM pg3d_generate('city', 'tree', 'house', source => 'lots', trace => true);
SELECT s.iteration, p.symbol, s.symbol, s.leaf, count(*) FROM city.tree_shapes s LEFT JOIN city.tree_shapes p ON p.id = s.parent_id
GROUP BY 1, 2, 3, 4 ORDER BY 1, 3;
SELECT iterations FROM pg3d_generate('city', 'tree', 'house', source => 'lots', max_iterations => 2, replace => true);
SELECT DISTINCT symbol FROM city.tree_shapes ORDER BY 1;
SELECT shapes FROM pg3d_generate('city', 'tree', 'house', source => 'lots', start => 'Roof', replace => true);

SELECT pg3d_generate('city', 'h', 'house', source => 'lots', start => 'Rof');
SELECT pg3d_generate('city', 'h', 'house', source => 'lots', store => 'some');
SELECT pg3d_generate('city', 'h', 'house', source => 'lots', on_problem => 'ignore');
SELECT pg3d_generate('city', 'h', 'house', source => 'lots', workers => -1);
SELECT pg3d_generate('city', 'h', 'house', source => 'lots', params => '{"heigth": null}');

-- Replacing keeps grants, views, and the user's own indexes and columns.
SELECT pg3d_generate('city', 'g', 'house', source => 'lots');
GRANT SELECT ON city.g_shapes TO PUBLIC;
CREATE VIEW roofs AS SELECT ST_ZMax(geom) AS top FROM city.g_shapes WHERE symbol = 'Tiles';
CREATE INDEX own ON city.g_shapes (symbol);
ALTER TABLE city.g_shapes ADD note text;
SELECT shapes FROM pg3d_generate('city', 'g', 'house', source => 'lots', params => '{"height": 8}', replace => true);
SET enable_seqscan = off;
SELECT top, has_table_privilege('public', 'city.g_shapes', 'SELECT'), to_regclass('city.own') FROM roofs;
RESET enable_seqscan;

-- What would break the view is refused, and what fails or is rolled back leaves the earlier generation whole.
\set VERBOSITY terse
SELECT pg3d_generate('city', 'g', 'house', source => 'lots', srid => 3763, replace => true);
SELECT pg3d_drop_generation('city', 'g');
SELECT pg3d_drop_project('city');
INSERT INTO lots VALUES (3, NULL);
SELECT pg3d_generate('city', 'g', 'house', source => 'lots', on_problem => 'error', replace => true);
DELETE FROM lots WHERE id = 3;
BEGIN;
SELECT shapes FROM pg3d_generate('city', 'g', 'house', source => 'lots', params => '{"height": 1}', replace => true);
SELECT shapes FROM pg3d_generate('city', 'g', 'house', source => 'lots', params => '{"height": 2}', replace => true);
SELECT shapes FROM pg3d_generate('city', 'undone', 'house', source => 'lots');
SELECT * FROM roofs;
ROLLBACK;
SELECT top, to_regclass('city.undone_shapes') FROM roofs;
DROP VIEW roofs;
SELECT shapes FROM pg3d_generate('city', 'g', 'house', source => 'lots', store => 'shapes', srid => 3763, replace => true);
SELECT DISTINCT ST_SRID(geom) FROM city.g_polygons;

-- A table that pg3d did not make is neither overwritten nor dropped.
CREATE TABLE city.mine_polygons AS SELECT 1 AS precious;
SELECT pg3d_generate('city', 'mine', 'house', source => 'lots', replace => true);
DROP TABLE city.tree_vertices;
CREATE TABLE city.tree_vertices AS SELECT 2 AS precious;
SELECT pg3d_drop_generation('city', 'tree');
SELECT * FROM city.mine_polygons, city.tree_vertices;

-- One generation can be the source of another, or of its own replacement.
SELECT features FROM pg3d_generate('city', 'twice', 'block', source => 'city.g_shapes');
SELECT features FROM pg3d_generate('city', 'twice', 'block', source => 'city.twice_shapes', replace => true);

-- One row that never ends is a bad row; all of them mean a bad rule.
SELECT pg3d_set_rules('city', 'endless', $$Lot --> IF integer(record(%s), 'id') = 1 THEN Done ELSE Lot ENDIF;$$);
SELECT shapes FROM pg3d_generate('city', 'endless', 'endless', source => 'lots');
SELECT source_id, kind, rule, message FROM city.endless_problems;
\i test/sql/spine-end.psql
