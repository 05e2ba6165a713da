-- The library's buildings: as many as Aachen has at lods 1 and 2, and as many as Porto has at lod 3.
CREATE TABLE town AS
SELECT id, 'yes' AS building, CASE WHEN id % 5 = 0 THEN '"building:levels"=>"4"' END AS other_tags, geom
FROM footprints ORDER BY id LIMIT 35000;
ALTER TABLE town ADD PRIMARY KEY (id);
CREATE TABLE centre AS SELECT * FROM town ORDER BY id LIMIT 11000;
ALTER TABLE centre ADD PRIMARY KEY (id);

-- time: extrude, 35,000 buildings
SELECT pg3d_generate('p', 'blocks', 'extrude', 'town');
-- time: osm_buildings at lod 1, 35,000 buildings
SELECT pg3d_generate('p', 'lod1', 'osm_buildings', 'town', params => '{"lod": 1}');
-- time: osm_buildings at lod 2, 35,000 buildings
SELECT pg3d_generate('p', 'lod2', 'osm_buildings', 'town');
-- time: osm_buildings at lod 3, 11,000 buildings, merged
SELECT pg3d_generate('p', 'lod3', 'osm_buildings', 'centre', params => '{"lod": 3}', store => 'merged');
