-- Standing on polygon surfaces, rasters and other shapes.
\set VERBOSITY terse
SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS postgis_raster;
SELECT pg3d_create_project('ground');
CREATE FUNCTION ground.at(wkt text) RETURNS geometry RETURN ST_SetSRID(ST_Translate(wkt::geometry, 532000, 4555000), 32629);
CREATE FUNCTION ground.run(rules text, source text = 'ground.lots', workers integer = 0)
RETURNS TABLE (id text, low numeric, high numeric, plan numeric, problems bigint) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_set_rules('ground', 'r', rules);
    PERFORM pg3d_generate('ground', 'g', 'r', source, workers => workers, replace => true);
    RETURN QUERY SELECT s.source_id, round(min(ST_ZMin(pg3d_geometry(mesh)))::numeric, 2), round(max(ST_ZMax(pg3d_geometry(mesh)))::numeric, 2),
        round(sum(ST_Area(geom))::numeric, 2), (SELECT count(*) FROM ground.g_problems p WHERE p.source_id = s.source_id)
    FROM ground.g_shapes s WHERE symbol = 'Done' GROUP BY 1 ORDER BY s.source_id COLLATE "C";
END $$;

CREATE TABLE ground.lots (id text PRIMARY KEY, geom geometry);
INSERT INTO ground.lots VALUES
    ('across the pit', ground.at('POLYGON((40 40,70 40,70 70,40 70,40 40))')),
    ('around the pit', ground.at('POLYGON((30 30,80 30,80 80,30 80,30 30),(45 45,65 45,65 65,45 65,45 45))')),
    ('beyond the edge', ground.at('POLYGON((150 10,160 10,160 20,150 20,150 10))')),
    ('line', ground.at('LINESTRING(10 55,90 55)')),
    ('plain', ground.at('POLYGON((10 10,20 10,20 20,10 20,10 10))')),
    ('point', ground.at('POINT(25 25)'));

-- 100 m square, rising 1 m in 10 eastward from 100 m, with a pit 8 m deep at (55, 55). In tiles of 4 x 4 cells.
CREATE TABLE ground.dem AS
SELECT ST_Tile(ST_SetValues(ST_AddBand(ST_MakeEmptyRaster(10, 10, 532000, 4555100, 10, -10, 0, 0, 32629), '32BF'::text, 0, -9999), 1, 1, 1,
    ARRAY(SELECT ARRAY(SELECT (100.5 + x - CASE WHEN (x, y) = (5, 4) THEN 8 ELSE 0 END)::float8 FROM generate_series(0, 9) x)
          FROM generate_series(0, 9) y)), 4, 4) AS rast;
SELECT * FROM ground.run($$Lot --> placePolygonOnSurface('ground.dem') Done;$$);
SELECT * FROM ground.run($$Lot --> placeVertexOnCustomSurface('dem') Done;$$);
SELECT * FROM ground.run($$Lot --> drape('dem', 1) Done;$$);
SELECT * FROM ground.run($$Lot --> extrude(2) placeShapeOnSurface('dem') Done;$$) WHERE id IN ('plain', 'across the pit');
SELECT * FROM ground.run($$Lot --> extrude(2) { z(normal(%p)) = 0 : Wall }; Wall --> drape('dem') Done;$$) WHERE id = 'plain';
SELECT count(*) FROM ground.run($$Lot --> p := firstPolygon(%s) report('heights', text([groundMin(%s, 'dem'), groundMax(%s, 'dem'),
    groundMin(p, 'dem'), groundMax(p, 'dem'), groundAt(vector3(532055, 4555050, 0), 'dem'), groundMin(%s, '')])) Done;$$);
SELECT source_id, reports ->> 'heights' AS heights FROM ground.g_features ORDER BY source_id COLLATE "C";

-- The raster itself is a source of outlines, so draping it gives the same ground as polygons; here in degrees.
SELECT min(low), max(high), sum(plan), sum(problems) FROM ground.run($$Lot --> drape('dem') Done;$$, 'ground.dem');
CREATE TABLE ground.tin AS SELECT ST_Transform(geom, 4326) AS geom FROM ground.g_polygons;
SELECT * FROM ground.run($$Lot --> placePolygonOnCustomSurface('tin') Done;$$);
SELECT * FROM ground.run($$Lot --> placeVertexOnSurface('ground.tin') Done;$$);
SELECT * FROM ground.run($$Lot --> drape('tin', 1) Done;$$);
\set terrain 'layer terrain --> loadCustomSource(''tin'') { true %each : Terrain };'
SELECT * FROM ground.run(:'terrain' || $$Lot --> placeOnSurfaceShape('Terrain') Done;$$);
SELECT * FROM ground.run(:'terrain' || $$Lot --> drapeOnShape('Terrain', 1) Done;$$);

-- A hole in the data takes the nearest height, and is no problem.
UPDATE ground.dem SET rast = ST_SetValue(rast, ground.at('POINT(25 25)'), NULL) WHERE ST_Intersects(rast::geometry, ground.at('POINT(25 25)'));
SELECT * FROM ground.run($$Lot --> placePolygonOnSurface('dem') Done;$$) WHERE id = 'point';

-- Missing ground is reported for the row that asked, when it is under a neighbour.
CREATE TABLE ground.pair AS SELECT * FROM (VALUES ('large', ground.at('POLYGON((-90 10,60 10,60 60,-90 60,-90 10))')),
                                                  ('small', ground.at('POLYGON((55 55,58 55,58 58,55 58,55 55))'))) v (id, geom);
ALTER TABLE ground.pair ADD PRIMARY KEY (id);
SELECT id, problems FROM ground.run($$Lot --> IF area(%s) < 10 THEN levelAt(groundMin(shapeOf(%s, 'Lot'), 'dem')) ENDIF Done;$$, 'ground.pair');

-- A plane in another CRS, in many tiles and pages, gives the plane's height, with or without workers.
CREATE TABLE ground.wide AS
SELECT ST_Tile(ST_SetValues(ST_AddBand(ST_MakeEmptyRaster(600, 40, -8.63, 41.148, 0.0001, -0.0001, 0, 0, 4326), '32BF'::text, 0, NULL), 1, 1, 1,
    ARRAY(SELECT ARRAY(SELECT (x + 0.5)::float8 FROM generate_series(0, 599) x) FROM generate_series(0, 39) y)), 50, 20) AS rast;
CREATE TABLE ground.posts AS SELECT i AS id, ST_Point(-8.63 + i * 0.000037, 41.146, 4326) AS geom FROM generate_series(2, 1501) i;
ALTER TABLE ground.posts ADD PRIMARY KEY (id);
SELECT workers, count(*) FILTER (WHERE low = round(id::int * 0.37, 2) AND problems = 0) AS right
FROM (VALUES (0), (2)) w (workers), ground.run($$Lot --> placePolygonOnSurface('wide') Done;$$, 'ground.posts', workers) GROUP BY 1 ORDER BY 1;
CREATE TEMP TABLE passing AS TABLE ground.wide;
SELECT count(*) FILTER (WHERE low = round(id::int * 0.37, 2)) AS "right, on temporary ground"
FROM ground.run($$Lot --> placePolygonOnSurface('passing') Done;$$, 'ground.posts', 2);

SELECT * FROM ground.run($$Lot --> placePolygonOnSurface('nowhere') Done;$$);
DELETE FROM ground.tin;
SELECT * FROM ground.run($$Lot --> placePolygonOnSurface('tin') Done;$$);

DROP SCHEMA ground CASCADE;
