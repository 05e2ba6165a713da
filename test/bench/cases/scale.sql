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

-- time: extrude, one transaction
SELECT pg3d_generate('p', 'blocks', 'extrude', 'footprints', store => 'shapes', workers => 0);
-- time: extrude, 1 km tiles
CALL pg3d_generate_tiles('p', 'tiled_blocks', 'extrude', 'footprints', store => 'shapes', workers => 0);
-- ratio: extrude, 1 km tiles / extrude, one transaction
