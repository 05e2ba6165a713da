\set VERBOSITY terse
\pset format unaligned
CREATE SCHEMA towns;
SET search_path = towns, public;
CREATE FUNCTION at(wkt text) RETURNS geometry RETURN ST_SetSRID(ST_Translate(wkt::geometry, 500000, 4500000), 32629);
CREATE TABLE site AS
SELECT at('POLYGON((0 0,900 0,900 700,0 700,0 0))') AS area, ST_Buffer(at('LINESTRING(-50 150,400 300,950 200)'), 20) AS river,
       at('MULTILINESTRING((600 -100,550 400,700 800),(-100 500,-20 500))') AS roads;
-- Level but for a cliff east of x = 700.
CREATE TABLE land AS
SELECT at(format('POLYGON Z((%1$s -200 %3$s,%2$s -200 %4$s,%2$s 900 %4$s,%1$s 900 %3$s,%1$s -200 %3$s))', west, east, low, high)) AS geom
FROM (VALUES (-200, 700, 0, 0), (700, 1100, 0, 200)) v (west, east, low, high);

CREATE TABLE streets AS
SELECT pattern, seed, s.* FROM site, unnest('{grid,organic,radial}'::text[]) pattern, generate_series(1, 8) seed,
     pg3d_streets(area, pattern, seed, bearing => seed * 11, water => river, roads => roads, ground => 'land') s;
SELECT pattern, bool_and(noded) AS noded, max(pieces) AS pieces, bool_and(dry AND level AND within) AS placed,
       bool_and(roads_kept) AS roads_kept, count(DISTINCT lines) AS different,
       min((SELECT count(*) FROM pg3d_blocks(lines))) > 25 AS blocks
FROM (SELECT pattern, ST_Collect(geom) AS lines, ST_IsSimple(ST_Collect(geom)) AS noded, cardinality(ST_ClusterIntersecting(geom)) AS pieces,
             bool_and(NOT ST_DWithin(geom, river, 5)) FILTER (WHERE highway IS NOT NULL) AS dry,
             bool_and(ST_XMax(geom) < 500701) FILTER (WHERE highway IS NOT NULL) AS level,
             bool_and(ST_Within(geom, ST_Expand(area, 21))) FILTER (WHERE highway IS NOT NULL) AS within,
             abs(sum(ST_Length(geom)) FILTER (WHERE highway IS NULL) - min(ST_Length(roads))) < 1e-6 AS roads_kept
      FROM streets, site GROUP BY pattern, seed) towns GROUP BY 1 ORDER BY 1;
SELECT DISTINCT highway FROM streets ORDER BY 1;

-- Degrees give the same town, in degrees, and the bearing is from true north.
SELECT count(*) = (SELECT count(*) FROM site, pg3d_streets(area, bearing => 30)) AS same, min(ST_SRID(geom)) AS srid,
       mode() WITHIN GROUP (ORDER BY round(degrees(ST_Azimuth(ST_StartPoint(geom)::geography, ST_EndPoint(geom)::geography)))::int % 90) AS bearing
FROM site, pg3d_streets(ST_Transform(area, 4326), bearing => 30);

-- A line that was drawn to end on another closes its block, and one that leads nowhere parts none.
SELECT id, round(ST_Area(geom)) FROM pg3d_blocks(at('MULTILINESTRING((0 0,100 0,100 50,0 50,0 0),(30 0.0001,30 49.9999),(70 0,70 20))'));

SELECT count(*) FROM pg3d_streets(NULL);
SELECT count(*) FROM site, pg3d_streets(area, water => ST_Expand(area, 1));
SELECT FROM site, pg3d_streets(area, 'spiral');
SELECT FROM site, pg3d_streets(roads);
SELECT FROM site, pg3d_streets(area, spacing => 0);
SELECT FROM site, pg3d_streets(area, ground => 'nowhere');
SELECT FROM site, pg3d_streets(ST_Expand(area, 12000));

RESET search_path;
SET client_min_messages = warning;
DROP SCHEMA towns CASCADE;
