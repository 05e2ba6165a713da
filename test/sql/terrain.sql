-- Terrain as PostGIS rasters, in a database of its own where postgis_raster comes and goes.
\set VERBOSITY terse
\pset format unaligned
\pset tuples_only on
CREATE DATABASE terrain;
\c terrain
SET client_min_messages = error;
CREATE SCHEMA "Gis stuff";
CREATE SCHEMA "3d";
CREATE EXTENSION postgis SCHEMA "Gis stuff";
CREATE EXTENSION pg3d SCHEMA "3d";
SET search_path = public, "Gis stuff", "3d";
SELECT pg3d_terrain(ST_MakeEnvelope(0, 0, 100, 100), 5);
CREATE EXTENSION postgis_raster SCHEMA "Gis stuff";
CREATE TABLE dem AS SELECT pg3d_terrain(ST_MakeEnvelope(532000, 4555000, 532200, 4555100, 32629), 5, seed => 1, size => 100) AS rast;
SELECT pg_typeof(rast), ST_Width(rast), ST_Height(rast), ST_SRID(rast), Box2D(ST_Envelope(rast)), ST_BandPixelType(rast) FROM dem;
CREATE FUNCTION at(x float8, y float8) RETURNS geometry RETURN ST_Point(532000 + x, 4555000 + y, 32629);
CREATE FUNCTION change(a raster, b raster, x float8, y float8) RETURNS numeric
RETURN round((ST_Value(b, at(x, y)) - ST_Value(a, at(x, y)))::numeric, 2);

-- Two halves, made separately, are the whole.
SELECT method, ST_DumpValues(ST_Union(pg3d_terrain(ST_MakeEnvelope(x, -40, x + 50, 20), 5, 1, method)), 1)
             = ST_DumpValues(pg3d_terrain(ST_MakeEnvelope(-50, -40, 50, 20), 5, 1, method), 1)
FROM unnest('{diamond-square,perlin,simplex}'::text[]) method, unnest('{-50,0}'::float8[]) x GROUP BY 1 ORDER BY 1;

-- Control points and sea level.
SELECT round(ST_Value(rast, 'POINT(12 33)'::geometry)), (ST_SummaryStats(rast)).min
FROM pg3d_terrain(ST_MakeEnvelope(0, 0, 500, 500), 5, size => 200, sea_level => 45, control => 'POINT(12 33 250)') rast;

-- A brush in another CRS: all of the height inside, half of it halfway through the edge, and none beyond.
SELECT change(rast, raised, 52.5, 52.5), change(rast, raised, 72.5, 52.5), change(rast, raised, 92.5, 52.5),
       change(rast, pg3d_lower(rast, ST_Expand(at(50, 50), 10), 3), 52.5, 52.5),
       ST_Value(pg3d_level(rast, ST_Collect(ST_Expand(at(50, 50), 10), at(150, 50)), 7), at(52, 52)),
       change(rast, pg3d_smooth(rast, at(50, 50), 5, 20), 152.5, 52.5),
       change(rast, pg3d_raise(rast, 'POLYGON EMPTY', 5, 10), 52.5, 52.5),
       (ST_SummaryStats(pg3d_flood(rast, 60))).min
FROM dem, pg3d_raise(rast, ST_Transform(ST_Expand(at(50, 50), 10), 4326), 8, 25) raised;

-- Erosion keeps the mean height, and moves ground.
SELECT abs((ST_SummaryStats(eroded)).mean - (ST_SummaryStats(rast)).mean) < 1e-5,
       (ST_SummaryStats(eroded)).stddev < (ST_SummaryStats(rast)).stddev
FROM dem, unnest(ARRAY[pg3d_erode(rast), pg3d_erode_peaks(rast)]) eroded;

-- A sketch in whole numbers keeps its gaps, and gains what pg3d_terrain makes.
SELECT ST_Value(rough, 1, 1) IS NULL, change(pg3d_terrain(ST_Envelope(rough), 5, 4, relief => 10, base => -5, size => 200), rough, 77, 33)
FROM dem, pg3d_add_relief(ST_SetValue(ST_AddBand(ST_MakeEmptyRaster(rast), '16BSI'::text, 30, -99), 1, 1, NULL::float8), 10, 4) rough;

-- Lengths are metres in feet too.
SELECT round(ST_ScaleX(rast)::numeric, 3), round(ST_Value(rast, 1, 1)::numeric, 2)
FROM pg3d_terrain(ST_MakeEnvelope(1e6, 2e5, 1000100, 200100, 2263), 10, relief => 0, base => 100) rast;

-- The mesh covers the cells' centres, 195 x 95 m.
SELECT round(sum(ST_Area(geom))), array_agg(DISTINCT cover ORDER BY cover), min(ST_SRID(geom)), count(*) < 2 * 39 * 19
FROM dem, pg3d_terrain_mesh(rast, 1, rock_slope => 40, snow_line => 55);

-- Rules stand on the raster, and terrain() makes the same landscape.
SELECT pg3d_create_project('hills');
SELECT pg3d_set_rules('hills', 'r', $$Lot --> PUSH placeVertexOnSurface('dem') Placed POP terrain(5, size => 100, seed => 1) terrainCover() Made;$$);
WITH lot AS (SELECT * FROM pg3d_derive('hills', 'r', ST_MakeEnvelope(532012.5, 4555012.5, 532052.5, 4555042.5, 32629)))
SELECT round(ST_Area(made.geom)), count(*), max(ST_3DDistance(corner.geom, ST_Points(made.geom))) < 1e-4
FROM lot made, lot placed, ST_DumpPoints(placed.geom) corner WHERE made.symbol = 'Made' AND placed.symbol = 'Placed' GROUP BY 1;

-- Rain takes the top off a hill.
SELECT pg3d_set_rules('hills', 'r', $$Lot --> PUSH terrain(5, size => 100) Dry POP terrain(5, size => 100, rain => 2) Worn;$$);
SELECT max(ST_ZMax(geom)) FILTER (WHERE symbol = 'Dry') > max(ST_ZMax(geom)) FILTER (WHERE symbol = 'Worn') + 1
FROM pg3d_derive('hills', 'r', ST_MakeEnvelope(0, 0, 150, 150));

SELECT pg3d_terrain(ST_MakeEnvelope(0, 0, 1e6, 1e6), 1);
SELECT pg3d_terrain(ST_MakeEnvelope(0, 0, 9, 9), 0);
SELECT pg3d_terrain('POLYGON EMPTY', 1);
SELECT pg3d_terrain(ST_MakeEnvelope(0, 0, 9, 9), 1, method => 'alps');
SELECT pg3d_terrain(ST_MakeEnvelope(0, 0, 9, 9), 1, roughness => 'NaN');
SELECT pg3d_terrain(ST_MakeEnvelope(0, 0, 9, 9), 1, control => 'POINT(1 1)');
SELECT pg3d_raise(rast, NULL, 1) FROM dem;
SELECT pg3d_erode(rast, 1000) FROM dem;
SELECT pg3d_erode(ST_MakeEmptyRaster(rast)) FROM dem;
SELECT pg3d_erode(12);

-- pg3d and its meshes outlive postgis_raster, and the two can be created in the other order.
-- A line that lies wholly inside a terrain is a brush too.
SELECT ST_Value(pg3d_raise(r, stroke, 10, edge => 50), spot) - ST_Value(r, spot) BETWEEN 9.9 AND 10.1,
       ST_Value(pg3d_lower(r, stroke, 10, edge => 50), spot) - ST_Value(r, spot) BETWEEN -10.1 AND -9.9,
       ST_Value(pg3d_smooth(r, stroke, 9, edge => 50), spot) <> ST_Value(r, spot)
FROM pg3d_terrain(ST_MakeEnvelope(0, 0, 1000, 1000), 10) r, ST_Point(305, 305) spot,
     ST_GeomFromText('LINESTRING(105 105,505 505)') stroke;

-- A raster's longitudes may run from 0 to 360.
CREATE TABLE eastern AS SELECT ST_AddBand(ST_MakeEmptyRaster(20, 20, 285.99, 40.71, 0.001, -0.001, 0, 0, 4326), '32BF'::text, 40) AS rast;
SELECT FROM pg3d_create_project('east'), pg3d_set_rules('east', 'r', $$Lot --> placePolygonOnSurface('eastern') Flat;$$) r;
SELECT ST_ZMax(geom) FROM pg3d_derive('east', 'r', ST_MakeEnvelope(-74, 40.7, -73.9999, 40.7001, 4326));

-- Even ripples along a strip take time in step with its length.
SELECT count(*) FROM pg3d_terrain_mesh(ST_SetValues(
    ST_AddBand(ST_MakeEmptyRaster(20000, 2, 0, 0, 1), '32BF'::text), 1, 1, 1,
    (SELECT ARRAY[a, a] FROM (SELECT array_agg((i % 2)::float8) FROM generate_series(1, 20000) i) t (a))), 0);

CREATE TABLE kept AS SELECT pg3d_plant('F', 0) AS mesh;
DROP EXTENSION postgis_raster CASCADE;
SELECT pg3d_area(mesh) > 0 FROM kept;
SELECT pg3d_terrain(ST_MakeEnvelope(0, 0, 100, 100), 5);
CREATE EXTENSION postgis_raster SCHEMA "Gis stuff";
DROP EXTENSION pg3d CASCADE;
SELECT count(*) FROM pg_proc WHERE proname = 'pg3d_terrain';
CREATE EXTENSION pg3d SCHEMA "3d";
SELECT ST_Width(pg3d_terrain(ST_MakeEnvelope(0, 0, 100, 100), 5));

-- Dropping some other extension leaves the function, and what uses it, as they were.
CREATE VIEW hill AS SELECT pg3d_terrain(ST_MakeEnvelope(0, 0, 100, 100), 5) AS rast;
CREATE ROLE terrain_user;
SET ROLE terrain_user;
DROP EXTENSION IF EXISTS none_such;
RESET ROLE;
SELECT ST_Width(rast), pg3d_core.is_member(pg3d_core.terrain_function()) FROM hill;
\c regression
DROP DATABASE terrain;
DROP ROLE terrain_user;
