-- Roofs fitted to a 0.5 m surface, on one core: 2,500 houses of 16 x 10 m, each gabled with a flat wing, and 5 cm of noise.
CREATE EXTENSION IF NOT EXISTS postgis_raster;
CREATE TABLE dsm AS
WITH tile AS (
    SELECT ST_SetValues(ST_AddBand(ST_MakeEmptyRaster(250, 250, 0, 0, 0.5, -0.5, 0, 0, 32629), '32BF'::text), 1, 1, 1,
                        array_agg(line ORDER BY y)) AS rast
    FROM (SELECT y, array_agg(random() / 10 + CASE WHEN x % 50 >= 32 OR y % 50 >= 20 THEN 0 WHEN x % 50 >= 24 THEN 3
                                                   ELSE 9 - 0.35 * abs(y % 50 - 9.5) END ORDER BY x) AS line
          FROM generate_series(0, 249) x, generate_series(0, 249) y GROUP BY y) lines)
SELECT ST_SetUpperLeft(rast, 500000 + 125 * i, 4500000 - 125 * j) AS rast FROM tile, generate_series(0, 9) i, generate_series(0, 9) j;
CREATE INDEX ON dsm USING gist (ST_ConvexHull(rast));
CREATE TABLE houses AS
SELECT i * 50 + j AS id, ST_MakeEnvelope(500000 + 25 * i, 4499990 - 25 * j, 500016 + 25 * i, 4500000 - 25 * j, 32629) AS geom
FROM generate_series(0, 49) i, generate_series(0, 49) j;

-- time: 2,500 fitted roofs
SELECT pg3d_generate('p', 'g', 'surveyed', 'houses', params => '{"surface": "dsm"}', workers => 0, on_problem => 'error');
