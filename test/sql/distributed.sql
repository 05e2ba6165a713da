-- Without Citus, a distributed generation takes the same steps on one server. test/scale/citus runs them on three.
\set ECHO none
\i test/sql/scale-begin.psql
\set ECHO all
CREATE VIEW depots AS SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'pg3d\_depot\_%';
INSERT INTO lots VALUES (500, 9, NULL, NULL), (502, 9, NULL, lot(5, 12, 280));
CALL pg3d_generate_tiles('s', 'w', 'walls', source => 'lots', tile_size => 100, distributed => true, max_tiles => 4);
TABLE depots;
CALL pg3d_generate_tiles('s', 'w', 'walls', source => 'lots', tile_size => 100, distributed => true);
SELECT differences('w'), * FROM depots;
UPDATE lots SET height = 30 WHERE id = 41;
SELECT rederived < 10, differences('w') FROM pg3d_refresh('s', 'w');
SELECT count(*) FROM pg3d_export('s', 'w', 'glb');
DELETE FROM lots WHERE id >= 500;

-- A row that looks beyond its parcel is derived by the coordinator.
SELECT FROM pg3d_set_rules('s', 'far', $$Lot --> Plot Look; Look --> report('n', countNear(%s, 'Plot', IF attr('id', 0) < 3 THEN 400 ELSE 5 ENDIF)) Done;$$);
CALL pg3d_generate_tiles('s', 'f', 'far', source => 'lots', tile_size => 100, distributed => true, store => 'shapes');
SELECT differences('f');

-- A source in degrees, a layer, ground, a model, a named boundary and the generation's own, in the library's rules too.
CREATE VIEW degrees AS SELECT id, height, ST_Transform(geom, 4326) AS geom FROM lots WHERE id < 140;
CREATE TABLE land AS SELECT ST_Force3D(ST_Expand(lot(0, 0), 2000), 50) AS geom;
CREATE TABLE ways AS SELECT 'residential' AS highway, ST_Boundary(lot(-20, -20, 400)) AS geom;
SELECT FROM pg3d_set_boundary('s', 'centre', ST_Buffer(lot(100, 50), 60));
SELECT FROM pg3d_set_layer('s', 'lamps', $$loadSource('lots', @b_centre) { true %row : Lamp }$$);
SELECT FROM pg3d_set_rules('s', 'all', $$
    Lamp --> insert(@m_street_lamp, 6) Light;
    Lot --> placePolygonOnSurface('s.land') extrude(IF comesFrom('degrees') AND in(%s, @b_centre) THEN 9 ELSE 3 ENDIF) Block;$$);
CALL pg3d_generate_tiles('s', 'a', 'all', source => 'degrees', key => 'id', tile_size => 150, distributed => true);
CALL pg3d_generate_tiles('s', 'l', 'all', tile_size => 150, distributed => true);
CALL pg3d_generate_tiles('s', 'b', 'chain', source => 'lots', boundary => 'centre', tile_size => 60, distributed => true);
CALL pg3d_generate_tiles('s', 'o', 'osm_buildings', source => 'degrees', key => 'id', tile_size => 150, distributed => true,
                         store => 'shapes', params => '{"ground": "land", "roads": "ways"}');
SELECT name, features > 20, differences(name) FROM pg3d_generations WHERE name IN ('a', 'l', 'b', 'o') ORDER BY 1;

-- Rules that a parcel could not serve are refused.
CREATE FUNCTION most(n float8) RETURNS float8 LANGUAGE sql IMMUTABLE AS 'SELECT max(height) FROM s.lots';
SELECT FROM (VALUES ('reads', 'Lot --> extrude(s.most(area(%s))) Block;'),
    ('throws', $$Lot --> Look translate(attr('height', 0.0), 0, 0) Ball; Look --> IF existsAny('Ball') THEN Seen ENDIF;$$),
    ('spans', $$layer all --> loadSource('ways') Net; Lot --> IF existsAny('Net') THEN Seen ENDIF;$$)) v (name, text),
    pg3d_set_rules('s', name, text) r;
CALL pg3d_generate_tiles('s', 'x', 'reads', source => 'lots', distributed => true);
CALL pg3d_generate_tiles('s', 'x', 'throws', source => 'lots', distributed => true);
CALL pg3d_generate_tiles('s', 'x', 'spans', source => 'lots', distributed => true);
CALL pg3d_generate_tiles('s', 'x', 'plain', source => 'lots', distributed => true, shares => 2);
SELECT FROM pg3d_core.derive_parcel('s', '{}', '{}');

CALL pg3d_generate_tiles('s', 'x', 'plain', source => 'lots', distributed => true, max_tiles => 0);
SELECT FROM pg3d_drop_generation('s', 'x');
TABLE depots;
\set ECHO none
\i test/sql/scale-end.psql
