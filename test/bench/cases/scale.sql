-- Refresh and tiles, with rules that ask about neighbours, on as many footprints as Aachen has buildings.
CREATE TABLE town AS SELECT * FROM footprints ORDER BY geom LIMIT 35193;
ALTER TABLE town ADD PRIMARY KEY (id);
CREATE INDEX ON town USING gist (geom);
VACUUM ANALYZE town;
CREATE TABLE edited AS SELECT id FROM town ORDER BY md5(id::text) LIMIT 10;

-- time: osm_buildings, one transaction
SELECT pg3d_generate('p', 'whole', 'osm_buildings', 'town', store => 'shapes', workers => 0);
-- time: osm_buildings, 1 km tiles
CALL pg3d_generate_tiles('p', 'tiled', 'osm_buildings', 'town', store => 'shapes', workers => 0);
-- time: osm_buildings, 250 m tiles
CALL pg3d_generate_tiles('p', 'small', 'osm_buildings', 'town', store => 'shapes', workers => 0, tile_size => 250);
-- ratio: osm_buildings, 1 km tiles / osm_buildings, one transaction
-- ratio: osm_buildings, 250 m tiles / osm_buildings, one transaction

-- time: refresh, nothing edited
SELECT pg3d_refresh('p', 'whole');
UPDATE town SET height = height + 3 WHERE id IN (TABLE edited);
-- time: refresh, 10 edited
SELECT pg3d_refresh('p', 'whole');
SELECT pg3d_refresh('p', 'whole', '{}');
UPDATE town SET height = height + 3 WHERE id IN (TABLE edited);
-- time: refresh, 10 edited, by keys
SELECT pg3d_refresh('p', 'whole', ARRAY(SELECT id::text FROM edited));

SELECT pg3d_generate('p', 'many', 'osm_buildings', 'town', store => 'merged', workers => 0);
SELECT pg3d_refresh('p', 'many', '{}');
CREATE TABLE scattered AS SELECT id, row_number() OVER (ORDER BY md5(id::text)) <= 50 AS few FROM town ORDER BY md5(id::text) LIMIT 200;
UPDATE town SET height = height + 3 WHERE id IN (SELECT id FROM scattered WHERE few);
-- time: refresh, 50 scattered edits, by keys
SELECT pg3d_refresh('p', 'many', ARRAY(SELECT id::text FROM scattered WHERE few), workers => 0);
UPDATE town SET height = height + 3 WHERE id IN (SELECT id FROM scattered WHERE NOT few);
-- time: refresh, 150 scattered edits, by keys
SELECT pg3d_refresh('p', 'many', ARRAY(SELECT id::text FROM scattered WHERE NOT few), workers => 0);
-- ratio: refresh, 150 scattered edits, by keys / refresh, 50 scattered edits, by keys

-- time: extrude, one transaction
SELECT pg3d_generate('p', 'blocks', 'extrude', 'footprints', store => 'shapes', workers => 0);
-- time: extrude, 1 km tiles
CALL pg3d_generate_tiles('p', 'tiled_blocks', 'extrude', 'footprints', store => 'shapes', workers => 0);
-- ratio: extrude, 1 km tiles / extrude, one transaction
