-- Getting 142,703 extruded buildings out, which have 1.14M polygons; and 2,000 detailed ones.
SELECT pg3d_set_rules('p', 'block', $$Lot --> extrude(double(record(%p), 'height')) Block;$$);
SELECT pg3d_generate('p', 'g', 'block', 'footprints', store => 'shapes');
CREATE TABLE some_lots AS SELECT * FROM footprints WHERE id <= 2000;
SELECT pg3d_generate('p', 'fine', 'osm_buildings', 'some_lots', params => '{"lod": 3}', store => 'shapes');
SELECT count(*) FROM pg3d_export('p', 'g', '3dtiles', features => '[1,100)');

-- time: to GLB
SELECT sum(length(content)) FROM pg3d_export('p', 'g', 'glb');
-- time: to 3D Tiles
SELECT sum(length(content)) FROM pg3d_export('p', 'g', '3dtiles');
-- time: to 3D Tiles, compressed and with an attribute
SELECT sum(length(content)) FROM pg3d_export('p', 'g', '3dtiles', compress => true, attributes => '{height}');
-- time: to GLB, a node for each building
SELECT sum(length(content)) FROM pg3d_export('p', 'g', 'glb', group_by => 'feature');
-- time: to CityJSON
SELECT sum(length(content)) FROM pg3d_export('p', 'g', 'cityjson');
-- time: to CityJSONSeq
SELECT sum(length(content)) FROM pg3d_export('p', 'g', 'cityjsonseq');
-- time: to COLLADA
SELECT sum(length(content)) FROM pg3d_export('p', 'g', 'collada');
-- time: to OBJ
SELECT sum(length(content)) FROM pg3d_export('p', 'g', 'obj');
-- time: to X3D
SELECT sum(length(content)) FROM pg3d_export('p', 'g', 'x3d');
-- time: 2,000 detailed buildings to GLB
SELECT sum(length(content)) FROM pg3d_export('p', 'fine', 'glb');
-- time: 2,000 detailed buildings to compressed 3D Tiles
SELECT sum(length(content)) FROM pg3d_export('p', 'fine', '3dtiles', compress => true);
-- time: 2,000 detailed buildings to CityJSON
SELECT sum(length(content)) FROM pg3d_export('p', 'fine', 'cityjson');

-- psql times a program only as the source of a \copy.
CREATE TABLE said (line text);
-- time: to a GLB file, by the command
\copy said FROM PROGRAM 'build/pg3d export -d bench p g "$BENCH_WORK/city.glb"'
-- time: to a folder of 3D Tiles, by the command
\copy said FROM PROGRAM 'build/pg3d export -d bench p g "$BENCH_WORK/tiles/"'
\! rm -r "$BENCH_WORK/city.glb" "$BENCH_WORK/tiles"
