-- The functions behind the studio and the pg3d command.
\set VERBOSITY terse
\pset format unaligned
SET client_min_messages = error;
SELECT pg3d_create_project('st');
CREATE SCHEMA st_data;
-- 100 lots of 10 x 6 m, 20 m apart. The key of one, and a column's name, would break careless SQL.
CREATE TABLE st_data."Lots" (id text PRIMARY KEY, "he""ight" float8, f text, geom geometry(Polygon, 32629));
INSERT INTO st_data."Lots"
SELECT CASE WHEN x + y = 0 THEN 'o''clock' ELSE x || '-' || y END, nullif(3 + x + y, 21), '<b>',
       ST_MakeEnvelope(500000 + x * 20, 4500000 + y * 20, 500010 + x * 20, 4500006 + y * 20, 32629)
FROM generate_series(0, 9) x, generate_series(0, 9) y;
\set lots '''st_data."Lots"'''
SELECT $$Lot --> extrude(double(record(%p), 'he"ight'))
    { hasTag(%p, 'Side') %each : Wall, hasTag(%p, 'Top') : Roof };
Wall --> color('#ff0000') Painted;$$ AS rules \gset

-- Saving checks the version.
SELECT modified AS first FROM pg3d_save_rules('st', 'house', 'Lot --> A;', NULL) \gset
SELECT pg3d_save_rules('st', 'house', 'Lot --> B;', NULL);
SELECT modified > :'first' AS saved FROM pg3d_save_rules('st', 'house', :'rules', :'first');
SELECT pg3d_save_rules('st', 'house', 'Lot --> C;', :'first');
SELECT source = :'rules' AS kept, library FROM pg3d_get_rules('st', 'house');
SELECT pg3d_get_rules('st', 'house', layer => true);

-- Rule sets that import each other change together, in any order, or not at all.
SELECT * FROM pg3d_load_rules('st', '{"a": "import ''b''; Lot --> extrude(@old) A;", "b": "old := 1;"}');
SELECT * FROM pg3d_load_rules('st', '{"a": "import ''b''; Lot --> extrude(@new) A;", "b": "new := 2;"}');
SELECT name, line, col, severity FROM pg3d_load_rules('st', '{"a": "import ''b'';\nLot --> extrude(@new) A;", "b": "old := 3;"}');
SELECT source FROM pg3d_get_rules('st', 'b');
SELECT pg3d_volume(mesh) FROM pg3d_derive('st', 'a', 'POLYGON((0 0,10 0,10 6,0 6,0 0))') d;

-- Sources
SELECT rows, srid, crs, degrees, extent, json_array_length(columns) AS columns, sample
FROM pg3d_describe_source(:lots, sample_rows => 1);
SELECT shape FROM pg3d_plan(:lots, within => ST_Transform(ST_MakeEnvelope(500001, 4500001, 500002, 4500002, 32629), 4326));
SELECT count(*) BETWEEN 10 AND 13 AS about_ten
FROM st_data."Lots" WHERE ST_Intersects(geom, pg3d_sample_area(:lots, rows => 10)::geometry);
SELECT id FROM st_data."Lots"
WHERE ST_Intersects(geom, pg3d_sample_area(:lots, rows => 1, near => 'POINT(500045 4500068)')::geometry);
SELECT pg3d_create_source('st', 'odd', $$SELECT g FROM unnest('{NULL:POINT EMPTY:TIN(((0 0 0,1 0 0,0 1 1,0 0 0)))}'::geometry[]) g; $$);
SELECT shape FROM pg3d_plan('st.odd');
SELECT pg3d_create_source('st', 'odd', 'SELECT geom::geography FROM ST_Point(1, 2) geom -- a comment', replace => true);
SELECT rows, srid, degrees, query FROM pg3d_describe_source('st.odd');
SELECT count(*) AS indexes FROM pg_indexes WHERE schemaname = 'st' AND tablename = 'odd' AND indexdef LIKE '%gist%';
SELECT pg3d_create_source('st', 'flat', 'SELECT 1 AS one');
SELECT pg3d_create_source('st', 'pg3d_rules', 'SELECT ST_Point(1, 2)', replace => true);

-- UTM shrinks lengths by 0.9996 on its central meridian.
SELECT pg3d_set_boundary('st', 'corner', ST_MakeEnvelope(500000, 4500000, 500100, 4500050, 32629));
SELECT round(area) AS area, round(perimeter::numeric, 2) AS perimeter, shapes FROM pg3d_get_boundary('st', 'corner', 32629);
SELECT problem FROM pg3d_measure_boundary('POLYGON((0 0,2 2,2 0,0 2,0 0))');

-- A preview runs the draft, and leaves no trace.
CREATE VIEW st_data.inventory AS
SELECT (SELECT count(*) FROM pg_class WHERE relnamespace = 'st'::regnamespace) AS relations,
       (SELECT count(*) FROM pg_proc WHERE pronamespace = 'st'::regnamespace) AS functions,
       (SELECT count(*) FROM pg3d_parts('st')) AS parts,
       (SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory') AS locks;
SELECT i::text AS before FROM st_data.inventory i \gset
BEGIN;
SELECT path, CASE path WHEN 'preview.json' THEN convert_from(content, 'UTF8')::jsonb #>> '{generation,polygons}'
                       ELSE encode(substr(content, 1, 4), 'escape') END AS shows
FROM pg3d_preview('st', 'house', 'Lot --> extrude(3) A;', source => :lots,
                  boundary => ST_AsEWKT(ST_MakeEnvelope(500001, 4500001, 500025, 4500002, 32629)));
SELECT i::text = :'before' AS unchanged FROM st_data.inventory i;
COMMIT;
-- Where a draft is as a saved rule set is, it calls that one's functions, with its own attributes and rules.
SELECT pg3d_set_rules('st', 'saved', 'bay := 10; Lot --> repeatX(@bay) { true %each : A }; A --> B;');
SELECT convert_from(content, 'UTF8')::jsonb #>> '{generation,polygons}' AS polygons
FROM pg3d_preview('st', 'saved', 'bay := 5; Lot --> repeatX(@bay) { true %each : A }; A --> extrude(1) B;', source => :lots,
                  boundary => ST_AsEWKT(ST_MakeEnvelope(500001, 4500001, 500002, 4500002, 32629))) WHERE path = 'preview.json';
SELECT pg3d_drop_rules('st', 'saved');
SELECT pg3d_set_layer('st', 'lots', 'loadSource(''nowhere'') { true %row : Lot }');
SELECT j ->> 'symbol' AS symbol, j ->> 'source_id' AS key, json_array_length(j -> 'steps') AS steps
FROM pg3d_preview('st', 'house', $$loadSource('st_data."Lots"') { true %row : Lot }$$, 'lots', boundary => 'corner',
                  pick => '{500005, 4500003, 3}'), LATERAL (SELECT convert_from(content, 'UTF8')::json) p (j);

-- Picking, with each way of storing. The lot at 9-9 has no height, so it fails.
SELECT features, problems FROM pg3d_generate('st', 'traced', 'house', source => :lots, trace => true);
SELECT features, problems FROM pg3d_generate('st', 'merged', 'house', source => :lots, store => 'merged');
SELECT symbol, source_id, tags, color, area, steps, fields FROM pg3d_pick('st', 'traced', '{500005, 4500000.01, 1}');
SELECT symbol, source_id, tags, color, area, fields FROM pg3d_pick('st', 'merged', '{500005, 4500000.01, 1}');
SELECT symbol FROM pg3d_pick('st', 'traced', '{500005, 4500000.01, 1}', iteration => 2);
SELECT count(*) AS in_the_air FROM pg3d_pick('st', 'traced', '{500005, 4500003, 4}');
SELECT source_id, kind, rule, rule_set, line, extent FROM pg3d_problems('st', 'traced');
SELECT source, type, custom FROM pg3d_sources('st') WHERE schema IN ('st', 'st_data');
SELECT kind, name FROM pg3d_parts('st') WHERE NOT library ORDER BY kind COLLATE "C", name;

-- The tiles of a larger city hold each triangle once.
CREATE VIEW st_data.many AS SELECT ST_Translate(geom, i * 200, 0) AS geom FROM st_data."Lots", generate_series(0, 14) i;
SELECT pg3d_set_rules('st', 'tower', 'Lot --> extrude(1) extrude(1, hasTag(%p, ''Side'')) extrude(1, hasTag(%p, ''Top'')) A;');
SELECT FROM pg3d_generate('st', 'many', 'tower', source => 'st_data.many', store => 'shapes');
SELECT count(*) > 1 AS several_tiles, sum(triangles) = (
    SELECT sum((gltf -> 'accessors' -> accessor::integer ->> 'count')::integer / 3) FROM pg3d_export('st', 'many', 'glb', group_by => 'material'),
        LATERAL (SELECT convert_from(substr(content, 21, get_byte(content, 12) + 256 * get_byte(content, 13)), 'UTF8')::jsonb) g (gltf),
        jsonb_path_query(gltf, '$.meshes.primitives.indices') accessor) AS each_once
FROM pg3d_tileset('st', 'many'), jsonb_path_query(tilesets, 'strict $.**.uri') uri,
     pg3d_tile('st', 'many', 'many', uri #>> '{}', origin),
     LATERAL (SELECT convert_from(substr(content, 21, get_byte(content, 12) + 256 * get_byte(content, 13)), 'UTF8')::jsonb) g (gltf),
     jsonb_path_query(gltf, '$.meshes.primitives.indices') accessor,
     LATERAL (SELECT (gltf -> 'accessors' -> accessor::integer ->> 'count')::integer / 3) t (triangles);
SELECT budget, focus FROM unnest('{1000,1000000}'::integer[]) budget, pg3d_tileset('st', 'many', budget);
CREATE VIEW st_data.lone AS SELECT i, ST_MakeEnvelope(i * 20, 0, i * 20 + 10, 10) AS geom FROM generate_series(1, 500) i;
SELECT pg3d_set_rules('st', 'lone', $$Lot --> extrude(IF attr('i', 0.0) = 333 THEN 800 ELSE 5 ENDIF) A;$$);
SELECT FROM pg3d_generate('st', 'lone', 'lone', source => 'st_data.lone');
SELECT extent AS with_the_lone_tower, focus FROM pg3d_tileset('st', 'lone');
SELECT pg3d_tile('st', 'many', 'many', '../x', '{0,0,0}');

-- A raster in tiles, in feet, whose value is 10 x column + row; then part of it, and one that it does not reach.
CREATE EXTENSION IF NOT EXISTS postgis_raster;
CREATE TABLE st_data.dem AS
SELECT ST_Tile(ST_SetValues(ST_AddBand(ST_MakeEmptyRaster(6, 4, 1000000, 200000, 10, -10, 0, 0, 2263), '32BF'::text, 0, 54),
                            1, 1, 1, (SELECT array_agg(ARRAY[10 + n, 20 + n, 30 + n, 40 + n, 50 + n, 60 + n]::float8[])
                                      FROM generate_series(1, 4) n)), 3, 3) AS rast;
SELECT srid, unit::numeric(9, 7)[], corners, ARRAY(SELECT round(z / 0.3048) FROM unnest(heights) z) AS feet
FROM (VALUES (6, NULL), (3, NULL), (6, ST_MakeEnvelope(1000025, 199982, 1000031, 199985, 2263))) v (side, area),
     pg3d_heights('st_data.dem', side, area);
SELECT heights FROM pg3d_heights('st_data.dem', within => ST_MakeEnvelope(0, 0, 1, 1, 2263));

-- Heights of 100 in Gold Coast feet, in US feet over a map in metres, in degrees, and with no CRS.
CREATE FUNCTION pg_temp.level_heights(crs integer, OUT height numeric, OUT x_unit numeric) LANGUAGE plpgsql AS $$
BEGIN
    CREATE TABLE st_data.level AS
    SELECT ST_AddBand(ST_MakeEmptyRaster(2, 2, 0, 0, 1, -1, 0, 0, crs), '32BF'::text, 100) AS rast;
    SELECT round(heights[1][1]::numeric, 3), round(unit[1]::numeric, 7) INTO height, x_unit FROM pg3d_heights('st_data.level');
    DROP TABLE st_data.level;
END $$;
INSERT INTO spatial_ref_sys (srid, auth_name, srtext) VALUES (990001, 'none', 'EPSG:32618+6360');
SELECT crs, h.* FROM unnest('{2136,990001,4326,0}'::integer[]) crs, pg_temp.level_heights(crs) h;
DELETE FROM spatial_ref_sys WHERE srid = 990001;

-- A source is described even where its SRID is unknown or no map's.
CREATE TABLE st_data.unknown AS SELECT 'SRID=990002;POINT(1 2)'::geometry AS geom;
CREATE TABLE st_data.geocentric AS SELECT 'SRID=4978;POINT(1 2 3)'::geometry AS geom;
SELECT srid, crs, degrees FROM unnest('{st_data.unknown,st_data.geocentric}'::regclass[]) source, pg3d_describe_source(source);
DROP TABLE st_data.unknown, st_data.geocentric;

-- Ground that a generation stands on is named, for a viewer to draw.
SELECT pg3d_create_terrain('st', 'my, hills', ST_MakeEnvelope(499900, 4499900, 500300, 4500300, 32629), 10);
SELECT convert_from(content, 'UTF8')::jsonb -> 'ground' AS ground
FROM pg3d_preview('st', 'house', $$Lot --> placePolygonOnSurface('st."my, hills"') A;$$, source => :lots, boundary => 'corner')
WHERE path = 'preview.json';

SELECT pg3d_drop_source('st', 'my, hills');
SELECT pg3d_drop_source('st', 'odd'), pg3d_drop_project('st');
DROP SCHEMA st_data CASCADE;
SELECT count(*) FROM pg3d_projects() WHERE project = 'st';
