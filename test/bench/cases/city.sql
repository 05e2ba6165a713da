-- 2.5 km square: 10,000 lots among 1,250 streets, 100 parks and a river with its bridges, on hills.
CREATE EXTENSION IF NOT EXISTS postgis_raster;
CREATE TABLE bench_houses AS SELECT * FROM lots(10000);
CREATE TABLE bench_ground AS
SELECT ST_Tile(pg3d_terrain(ST_MakeEnvelope(499700, 4499700, 502800, 4502800, 32629), 25), 32, 32) AS rast;
CREATE TABLE bench_streets AS
SELECT CASE WHEN j = 12 AND north = 1 THEN 'yes' END AS bridge, 'residential' AS highway,
       ST_MakeLine(corner, ST_Translate(corner, 100 * (1 - north), 100 * north)) AS geom
FROM generate_series(0, 24) i, generate_series(0, 24) j, generate_series(0, 1) north,
     ST_Point(500012.5 + 100 * i, 4500012.5 + 100 * j, 32629) corner;
CREATE TABLE bench_parks AS
SELECT ST_Expand(ST_Point(500062.5 + 200 * i, 4500062.5 + 200 * j, 32629), 50) AS geom
FROM generate_series(0, 9) i, generate_series(0, 9) j;
CREATE TABLE bench_river AS
SELECT 'water' AS "natural", 'river' AS water, ST_MakeEnvelope(499700, 4501240, 502800, 4501285, 32629) AS geom;

-- time: osm_city on 10,000 lots and 1,250 streets
SELECT polygons FROM pg3d_generate('p', 'city', 'osm_city', store => 'shapes', params => '{"ground": "bench_ground",
    "buildings": "bench_houses", "roads": "bench_streets", "parks": "bench_parks", "water": "bench_river"}');
-- time: osm_buildings on the same
SELECT polygons FROM pg3d_generate('p', 'houses', 'osm_buildings', 'bench_houses', store => 'shapes',
    params => '{"ground": "bench_ground", "roads": "bench_streets"}');
-- ratio: osm_city on 10,000 lots and 1,250 streets / osm_buildings on the same
