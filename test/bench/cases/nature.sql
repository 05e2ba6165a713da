CREATE EXTENSION IF NOT EXISTS postgis_raster;
DROP TABLE IF EXISTS bench_hills;
CREATE TABLE bench_hills AS SELECT pg3d_terrain(ST_MakeEnvelope(0, 0, 2560, 2560), 5, relief => 300) AS rast;
SELECT pg3d_set_rules('p', 'mud', $$Lot --> crack('mud') { true : NIL };$$);

-- time: 4097 x 4097 diamond-square terrain
SELECT ST_Width(pg3d_terrain(ST_MakeEnvelope(0, 0, 4097, 4097), 1, method => 'diamond-square', size => 4096));
-- time: 1024 x 1024 simplex terrain
SELECT ST_Width(pg3d_terrain(ST_MakeEnvelope(0, 0, 5120, 5120), 5));
-- time: hydraulic erosion of 512 x 512 cells
SELECT ST_Width(pg3d_erode(rast)) FROM bench_hills;
-- time: mesh of 512 x 512 cells within 0.5 m
SELECT count(*) FROM bench_hills, pg3d_terrain_mesh(rast, 0.5);
-- time: L-system of 390,625 strokes
SELECT ST_NumGeometries(pg3d_lsystem('F; F = F[+F]F[-F]F', 8));
-- time: 1,000 mud crack patterns as lines
SELECT count(*) FROM generate_series(1, 1000) seed, pg3d_cracks(ST_MakeEnvelope(0, 0, 1, 1), 'mud', seed);
-- time: 1,000 glass crack patterns as lines
SELECT count(*) FROM generate_series(1, 1000) seed, pg3d_cracks(ST_MakeEnvelope(0, 0, 1, 1), 'glass', seed);
-- time: crack('mud') on 1,000 L-shaped lots
SELECT count(*) FROM (SELECT * FROM footprints ORDER BY id LIMIT 1000) f, pg3d_derive('p', 'mud', f.geom);
-- time: 512 x 512 pattern of spots as a PNG
SELECT length(pg3d_pattern('spots', 512));
