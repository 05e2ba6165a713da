\set ECHO none
\i test/sql/scale-begin.psql
\set ECHO all
-- 100 m tiles cut the 300 x 500 m town in 15, and rows that lie nowhere make one more.
INSERT INTO lots VALUES (500, 9, NULL, NULL), (501, 9, NULL, 'SRID=32629;POLYGON EMPTY'), (502, 9, NULL, lot(5, 12, 280));
CALL pg3d_generate_tiles('s', 'w', 'walls', source => 'lots', tile_size => 100, max_tiles => 4);
SELECT tiles, tiles_done, rows, finished FROM pg3d_tile_progress('s', 'w');
SELECT finished, (SELECT count(*) FROM w_features) FROM pg3d_generations WHERE name = 'w';
SELECT FROM pg3d_refresh('s', 'w');
CALL pg3d_generate_tiles('s', 'w', 'walls', source => 'lots', tile_size => 50);
CALL pg3d_generate_tiles('s', 'w', 'walls', source => 'lots', tile_size => 100, workers => 1);
SELECT *, differences('w') FROM pg3d_tile_progress('s', 'w');
SELECT to_regclass('w_tiles'), (SELECT count(*) FROM pg_index WHERE indrelid = 'w_polygons'::regclass);
SELECT rule, calls FROM pg3d_profile('s', 'w') WHERE rule = 'Lot';
CALL pg3d_generate_tiles('s', 'w', 'walls', source => 'lots', tile_size => 100);
CALL pg3d_generate_tiles('s', 'w', 'plain', source => 'lots');
DELETE FROM lots WHERE id >= 500;
SELECT deleted, reason FROM pg3d_refresh('s', 'w');
SELECT differences('w');

-- Replacing keeps views, in either direction.
CREATE VIEW seen AS SELECT count(*) FROM w_shapes;
CALL pg3d_generate_tiles('s', 'w', 'plain', source => 'lots', replace => true, max_tiles => 0);
SELECT * FROM seen;
SELECT shapes FROM pg3d_generate('s', 'w', 'plain', source => 'lots', replace => true);
SELECT *, to_regclass('w_tiles') FROM seen;
CALL pg3d_generate_tiles('s', 'w', 'plain', source => 'lots', replace => true, seed => 3);
SELECT *, differences('w'), (SELECT count(*) FROM pg_index WHERE indrelid = 'w_polygons'::regclass) FROM seen;

-- Context that is passed on from row to row, farther than a tile is wide; a source in degrees; a boundary.
CALL pg3d_generate_tiles('s', 'c', 'chain', source => 'lots', tile_size => 100, store => 'shapes');
SELECT differences('c');
CREATE VIEW degrees AS SELECT id, height, ST_Transform(geom, 4326) AS geom FROM lots;
CALL pg3d_generate_tiles('s', 'd', 'chain', source => 'degrees', key => 'id', tile_size => 200, params => '{"reach": 45}', workers => 1);
SELECT differences('d');
SELECT FROM pg3d_set_boundary('s', 'centre', ST_Buffer(lot(150, 250), 30));
CALL pg3d_generate_tiles('s', 'b', 'chain', source => 'lots', tile_size => 40, boundary => 'centre');
SELECT differences('b');

-- Within a boundary, each row is what it is in the whole town, however far its context reaches.
SELECT FROM pg3d_generate('s', 'whole', 'chain', source => 'lots', params => '{"reach": 70}');
SELECT FROM pg3d_generate('s', 'part', 'chain', source => 'lots', params => '{"reach": 70}', boundary => 'centre');
SELECT count(*) > 20, count(*) FILTER (WHERE w.id IS NULL)
FROM part_shapes p LEFT JOIN whole_shapes w ON (w.source_id, w.symbol, w.geom::bytea) = (p.source_id, p.symbol, p.geom::bytea);
SELECT count(*) = (SELECT count(*) FROM part_shapes) FROM whole_shapes WHERE source_id IN (SELECT source_id FROM part_features);

-- The last tile throws a shape into the first, which was done by then.
CREATE TABLE throwers AS SELECT 0 AS x, lot(0, 0) AS geom UNION ALL SELECT -3000, lot(3000, 0);
SELECT FROM pg3d_set_rules('s', 'throw', $$
    Lot --> Look translate(double(record(%p), 'x'), 0, 0) Ball;
    Look --> extrude(countNear(%s, 'Ball', 1)) Hits; $$);
CALL pg3d_generate_tiles('s', 't', 'throw', source => 'throwers', key => 'x');
SELECT source_id, ST_ZMax(geom), differences('t') FROM t_shapes WHERE symbol = 'Hits' ORDER BY 2;

-- A layer that is one shape is one tile, and a query may find its answer far away.
CREATE TABLE parks AS SELECT lot(5000, 0) AS geom UNION ALL SELECT lot(9000, 0);
CREATE TABLE wells AS SELECT lot(-4000, 0) AS geom;
SELECT FROM pg3d_set_rules('s', 'green', $$
    layer parks --> loadSource('parks') Park;
    layer wells --> loadSource('wells') { true %row : Well };
    Lot  --> IF existsAny('Well') THEN extrude(distanceTo(%s, 'Park', 9000) / 100) Green ENDIF;
    Park --> extrude(countNear(%s, 'Lot', 4750)) Trees; $$);
CALL pg3d_generate_tiles('s', 'e', 'green', source => 'lots', tile_size => 250);
SELECT tiles, differences('e') FROM pg3d_tile_progress('s', 'e');
DELETE FROM parks WHERE ST_XMin(geom) > 540000;
SELECT deleted, reason FROM pg3d_refresh('s', 'e');
SELECT differences('e');

-- Edits made in mid-run, to tiles both done and not, are caught up with at the end.
CALL pg3d_generate_tiles('s', 'p', 'plain', source => 'lots', tile_size => 100, max_tiles => 7);
CALL pg3d_generate_tiles('s', 'q', 'walls', source => 'lots', tile_size => 100, max_tiles => 7);
UPDATE lots SET geom = lot(290, 490) WHERE id = 0;
UPDATE lots SET geom = lot(20, 0) WHERE id = 399;
INSERT INTO lots VALUES (600, 5, NULL, lot(7000, 0));
CALL pg3d_generate_tiles('s', 'p', 'plain', source => 'lots', tile_size => 100);
CALL pg3d_generate_tiles('s', 'q', 'walls', source => 'lots', tile_size => 100);
SELECT differences('p'), differences('q'), to_regclass('q_tile_rows');

-- A source is read a few times, not once for each tile, even if it has no index. Fields keep their values.
CREATE TABLE bare AS SELECT id, jsonb_build_object('height', height + 0.10) AS tags, ST_Transform(geom, 4326)::geography AS geom
FROM lots WHERE id < 100;
CREATE SEQUENCE reads;
CREATE VIEW counted AS SELECT * FROM bare WHERE (SELECT nextval('reads')) > 0;
CALL pg3d_generate_tiles('s', 'u', 'walls', source => 'counted', tile_size => 40, max_tiles => 0);
SELECT last_value AS planned FROM reads \gset
CALL pg3d_generate_tiles('s', 'u', 'walls', source => 'counted', tile_size => 40);
SELECT tiles > 20, (SELECT last_value - :planned FROM reads), differences('u') FROM pg3d_tile_progress('s', 'u');

CREATE TABLE named AS SELECT id::text COLLATE "C" AS key, 'a,"{b}' COLLATE "C" AS layer, NULL::text COLLATE "POSIX" AS fields, geom
FROM lots WHERE id < 9;
SELECT FROM pg3d_set_rules('s', 'tell', $$Lot --> report('said', attr('layer', '') || attr('fields', '-') || attr('key', '')) Told;$$);
CALL pg3d_generate_tiles('s', 'n', 'tell', source => 'named', key => 'key');
SELECT reports, differences('n') FROM n_features WHERE source_id = '3';

-- Tiles that each need the whole town as context go together, after the first.
CREATE TABLE dots AS SELECT i AS id, lot(i % 50 * 20, i / 50 * 20) AS geom FROM generate_series(0, 2499) i;
SELECT FROM pg3d_set_rules('s', 'wide', $$Lot --> IF existsAny('Tower') THEN Tower ELSE Plain ENDIF;$$);
CALL pg3d_generate_tiles('s', 'v', 'wide', source => 'dots', tile_size => 100, store => 'shapes', max_tiles => 30);
SELECT tiles_done FROM pg3d_tile_progress('s', 'v');
CALL pg3d_generate_tiles('s', 'v', 'wide', source => 'dots', tile_size => 100, store => 'shapes');
SELECT count(DISTINCT xmin::text) < 10, differences('v') FROM v_features;

-- Other rules cannot finish what was begun.
CALL pg3d_generate_tiles('s', 'r', 'plain', source => 'lots', tile_size => 100, max_tiles => 1);
SELECT FROM pg3d_set_rules('s', 'plain', 'Lot --> extrude(2) Low;');
CALL pg3d_generate_tiles('s', 'r', 'plain', source => 'lots', tile_size => 100);
CALL pg3d_generate_tiles('s', 'r', 'plain', source => 'lots', tile_size => 100, replace => true);
SELECT differences('r');

CALL pg3d_generate_tiles('s', 'x', 'plain', source => 'lots', max_tiles => 0);
SELECT FROM pg3d_drop_generation('s', 'x');
SELECT count(*) FROM pg_class WHERE relnamespace = 's'::regnamespace AND relname LIKE 'x\_%';
CREATE TABLE nothing (LIKE lots);
CALL pg3d_generate_tiles('s', 'x', 'walls', source => 'nothing');
SELECT * FROM pg3d_tile_progress('s', 'x');
CALL pg3d_generate_tiles('s', 'y', 'plain', source => 'lots', tile_size => 0);
CALL pg3d_generate_tiles('s', 'y', 'plain', source => 'lots', tile_size => 'NaN');
CALL pg3d_generate_tiles('s', 'y', 'plain', source => 'lots', share => 4, shares => 3);
CALL pg3d_generate_tiles('s', NULL, 'plain', source => 'lots');

-- Buildings in degrees without an SRID are refused, however widely they lie.
CREATE TABLE unmarked AS SELECT ST_MakeEnvelope(x, 41, x + 0.0001, 41.0001) AS geom FROM generate_series(-8, -5) x;
CALL pg3d_generate_tiles('s', 'y', 'plain', source => 'unmarked');

-- A tile that holds most of the rows takes them all as context.
CREATE TABLE many AS SELECT i AS id, lot(i % 80 * 12, i / 80 * 12) AS geom FROM generate_series(0, 6399) i;
SELECT FROM pg3d_set_rules('s', 'crowd', $$Lot --> Plot Count; Count --> report('near', countNear(%s, 'Plot', 15)) NIL; Plot --> NIL;$$);
CALL pg3d_generate_tiles('s', 'm', 'crowd', source => 'many', tile_size => 1450);
SELECT differences('m'), max((reports ->> 'near')::integer), (SELECT state -> 'surroundings' -> 0 FROM pg3d_generations WHERE name = 'm')
FROM m_features;

-- An error's context is one line, which names no internal statement.
CREATE FUNCTION context_of(call text, OUT context text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE call;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
    context := SQLERRM || ': ' || regexp_replace(split_part(context, E'\nSQL statement "' || call, 1), '\(text.*?line \d+', '', 'g');
END $$;
SELECT context_of($$SELECT pg3d_generate('none', 'g', 'plain')$$);
SELECT context_of($$SELECT pg3d_generate('s', 'w', 'plain')$$);
SELECT context_of($$SELECT pg3d_generate('s', 'y', 'none')$$);
SELECT context_of($$SELECT pg3d_generate('s', 'y', 'plain', 'lots', key => '1 / (id - id)')$$);
SELECT context_of($$SELECT pg3d_refresh('s', 'none')$$);
\set ECHO none
\i test/sql/scale-end.psql
