-- Getting 142,703 extruded buildings out, which have 1.14M polygons.
SELECT pg3d_set_rules('p', 'block', $$Lot --> extrude(double(record(%p), 'height')) Block;$$);
SELECT pg3d_generate('p', 'g', 'block', 'footprints', store => 'shapes');
SELECT count(*) FROM pg3d_export('p', 'g', '3dtiles', features => '[1,100)');

-- time: to GLB
SELECT sum(length(content)) FROM pg3d_export('p', 'g', 'glb');
-- time: to 3D Tiles
SELECT sum(length(content)) FROM pg3d_export('p', 'g', '3dtiles');
-- time: to 3D Tiles, compressed and with an attribute
SELECT sum(length(content)) FROM pg3d_export('p', 'g', '3dtiles', compress => true, attributes => '{height}');
-- time: to CityJSONSeq
SELECT sum(length(content)) FROM pg3d_export('p', 'g', 'cityjsonseq');
