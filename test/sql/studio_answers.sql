-- What the studio asks so as to show the truth: samples, drafts of layers, problems, colours, the sun and undoing.
\set VERBOSITY terse
\pset format unaligned
SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS postgis_raster;
SELECT pg3d_create_project('sa');
CREATE SCHEMA sa_data;
SET search_path = sa_data, public;
CREATE TABLE lots AS
SELECT n AS id, 'twin' AS name, 3 + n * 3 AS height, ST_MakeEnvelope(x, 4500000, x + 10, 4500010, 32629) AS geom
FROM generate_series(0, 2) n, LATERAL (SELECT 500000 + n * 20) p (x);
CREATE FUNCTION preview(project text, rules text, draft text, layer text) RETURNS jsonb
RETURN (SELECT convert_from(content, 'UTF8')::jsonb FROM pg3d_preview(project, rules, draft, layer) WHERE path = 'preview.json');

-- A small source is sampled whole. Of two towns, one is sampled, and not the edges of both.
SELECT bool_and(ST_Covers(pg3d_sample_area('lots')::geometry, geom)) AS whole FROM lots;
CREATE TABLE towns AS SELECT ST_Point(x + side * 1000, y - side * 1000) AS geom
FROM generate_series(0, 9) x, generate_series(0, 9) y, generate_series(0, 1) side;
SELECT ST_Perimeter(pg3d_sample_area('towns')::geometry) < 40 AS one_town, dimension FROM pg3d_describe_source('towns');

-- A draft of a layer has the chance of the saved one, and a project's layer stands in for an own one that loads nothing.
SELECT pg3d_set_rules('sa', 'dice', $$other := ''; layer lots --> loadSource(@other) { true %row : Lot };
                                     Lot --> extrude(random(5.0, 50.0)) Block;$$);
\set layer '''loadSource(''''lots'''') { true %row : Lot }'''
SELECT preview('sa', 'dice', :layer, 'lots') AS previewed \gset
SELECT pg3d_set_layer('sa', 'lots', :layer);
SELECT features FROM pg3d_generate('sa', 'dice', 'dice');
SELECT to_jsonb(extent) = :'previewed'::jsonb -> 'extent' AS same, :'previewed'::jsonb -> 'layers' AS layers FROM pg3d_tileset('sa', 'dice');
SELECT features FROM pg3d_generate('sa', 'own', 'dice', params => '{"other": "towns"}');
SELECT pg3d_first_rule($$import 'dice';$$, 'sa') AS imported, pg3d_first_rule('a := 1;') IS NULL AS none;

-- Rows that build nothing are counted apart, and rules that have changed are named.
SELECT pg3d_set_rules('sa', 'house', $$import 'extrude'; layer spots --> loadSource('towns') { true %row : Spot };
    Lot --> report('tall', attr('height', 0)) report('kind', IF attr('id', 0) = 1 THEN 'shop' ELSE 'home' ENDIF)
            extrude(attr('height', 0)) Block;
    Spot --> problem('spot ' || text(x(centre(%s))) || ' is idle') NIL;$$);
SELECT FROM pg3d_generate('sa', 'v1', 'house', source => 'lots', key => 'name', srid => 32629);
SELECT layers, changed_rules FROM pg3d_get_generation('sa', 'v1');
SELECT pg3d_set_rules('sa', 'extrude', 'A --> B;');
SELECT changed_rules FROM pg3d_get_generation('sa', 'v1');

-- Problems are counted by cause, paged and searched. Of rows that share a key, the right one is found.
SELECT kind, rule, line, problems FROM pg3d_problem_causes('sa', 'v1');
SELECT count(*) AS last_page FROM pg3d_problem_causes('sa', 'v1') c, pg3d_problems('sa', 'v1', 100, 150, c.cause);
SELECT count(*) AS found FROM pg3d_problems('sa', 'v1', search => 'SPOT 1003 ');
SELECT r.bounds FROM pg3d_problems('sa', 'v1', 1, search => 'spot 1003 ') p, pg3d_source_row('sa', 'v1', p.layer, p.source_id) r;
SELECT p.fields ->> 'id' AS picked FROM lots, pg3d_pick('sa', 'v1', ARRAY[ST_XMin(geom) + 5, 4500005, height]) p ORDER BY id;

-- Colours
SELECT * FROM pg3d_reports('sa', 'v1');
\set roofs 'SELECT string_agg(color, '' '' ORDER BY ST_XMin(geom)) AS roofs FROM sa.shown_polygons WHERE ST_ZMin(geom) > 0'
SELECT * FROM pg3d_color_by('sa', 'v1', 'shown', report => 'tall');
:roofs;
SELECT FROM pg3d_color_by('sa', 'v1', 'shown', report => 'kind');
:roofs;
SELECT arguments #> '{painted,labels}' AS labels FROM pg3d_get_generation('sa', 'shown');
-- From over the first roof and under the second, only the first is seen.
SELECT * FROM pg3d_color_by('sa', 'v1', 'shown', 'visible', eye => '{500005, 4500005, 5}');
:roofs;
SELECT low, round(high) AS hours FROM pg3d_color_by('sa', 'v1', 'shown', 'sun_hours', since => '2030-03-21 00:00Z', until => '2030-03-22 00:00Z');
CREATE TABLE site AS SELECT 60 AS height, ST_MakeEnvelope(499990, 4499985, 500060, 4499995, 32629) AS geom;
SELECT FROM pg3d_generate('sa', 'wall', 'house', source => 'site', srid => 32629);
SELECT FROM pg3d_set_scenario('sa', 'both', '{v1,wall}');
SELECT high > 8 AS shaded FROM pg3d_color_by('sa', 'both', 'shown', 'hours_lost', since => '2030-03-21 00:00Z', until => '2030-03-22 00:00Z');
SELECT pg3d_color_by('sa', 'v1', 'shown', 'hours_lost');
SELECT pg3d_color_by('sa', 'v1', 'shown', report => 'none');
SELECT pg3d_color_by('sa', 'v1', 'shown');
SELECT pg3d_color_by('sa', 'v1', 'dice', report => 'tall');
SELECT count(*) AS left_behind FROM pg_class WHERE relname LIKE 'pg3d\_preview%';

-- At noon of 13 June the sun is due south. 300 km east of the meridian at 60 degrees north, the grid is turned by 4.7 degrees.
SELECT round(bearing) AS bearing, round(elevation) AS elevation
FROM unnest(ARRAY[ST_Point(500000, 6650000, 32633), ST_Point(800000, 6665000, 32633), ST_Point(5, 5)]) place,
     pg3d_sun_path(place, '2030-06-13') WHERE hour = 12;

-- A stroke is taken back exactly, in tiles and in degrees too.
SELECT pg3d_create_terrain('sa', 'hills', ST_MakeEnvelope(499500, 4499500, 500500, 4500500, 32629), 2);
SELECT pg3d_create_source('sa', 'tiled', 'SELECT ST_Tile(pg3d_terrain(ST_MakeEnvelope(10, 60, 10.02, 60.01, 4326), 20), 16, 16) AS rast');
CREATE FUNCTION strokes(name text, stroke geometry, OUT changed boolean, OUT restored boolean) LANGUAGE plpgsql AS $$
DECLARE
    before real[] := heights FROM pg3d_heights(format('sa.%I', name)::regclass, 500);
    undo jsonb := pg3d_sculpt('sa', name, 'raise', stroke, 90, 10);
BEGIN
    changed := heights <> before FROM pg3d_heights(format('sa.%I', name)::regclass, 500);
    PERFORM pg3d_unsculpt('sa', name, undo);
    restored := heights = before FROM pg3d_heights(format('sa.%I', name)::regclass, 500);
END $$;
SELECT * FROM strokes('hills', 'SRID=32629;LINESTRING(499520 4499900, 500100 4500100)');
SELECT * FROM strokes('tiled', 'SRID=4326;LINESTRING(10.005 60.004, 10.012 60.006)');

-- Streets and their blocks fill a boundary.
SELECT pg3d_set_boundary('sa', 'site', ST_MakeEnvelope(499700, 4499700, 500300, 4500200, 32629));
SELECT pg3d_create_streets('sa', 'new', 'site');
SELECT count(*) > 20 AS blocks, sum(ST_Area(geom)) / 300000 BETWEEN 0.9 AND 1 AS filled FROM sa.new_blocks;
SELECT pg3d_create_streets('sa', 'new', 'nowhere');
SELECT shape FROM pg3d_drawing('SRID=32629;MULTIPOINT(500000 0)', 4326);

SELECT pg3d_drop_project('sa');
DROP SCHEMA sa_data CASCADE;
