-- Counts what is wrong with the streets of an osm_city generation of osm/pg3d.lua's tables, made with key => 'osm_id':
--     psql -v shapes=city.v1_shapes -v roads=roads -f test/osm/faults.sql
SELECT ST_SRID(geom) AS srid FROM :shapes LIMIT 1 \gset
CREATE TEMP TABLE ways AS
SELECT osm_id::text AS id, tags, ST_Transform(geom, :srid) AS geom, coalesce(tags ->> 'bridge', 'no') <> 'no' AS bridge,
       coalesce(substring(tags ->> 'layer' FROM '^\d+$')::integer, 1) AS layer
FROM :roads WHERE tags ?| '{highway, railway}' AND coalesce(tags ->> 'tunnel', 'no') <> 'yes'
  AND osm_id::text IN (SELECT source_id FROM :shapes WHERE layer = 'roads');
CREATE INDEX ON ways USING gist (geom);

-- Each polygon that is not upright, with its plane.
CREATE TEMP TABLE floors AS
SELECT source_id AS id, symbol, ST_Force2D(s.geom) AS geom, ST_StartPoint(ST_ExteriorRing(s.geom)) AS corner,
       -tand(slope) * sind(way) AS east, -tand(slope) * cosd(way) AS north
FROM :shapes, pg3d_surfaces(mesh) s, pg3d_slope(s.mesh) slope, coalesce(pg3d_azimuth(s.mesh), 0) way
WHERE symbol IN ('Asphalt', 'Pavement', 'Footway', 'Ballast', 'Deck') AND abs(slope - 90) > 1;
CREATE INDEX ON floors USING gist (geom);
ANALYZE ways, floors;
CREATE FUNCTION pg_temp.height(f floors, p geometry) RETURNS float8
RETURN ST_Z(f.corner) + f.east * (ST_X(p) - ST_X(f.corner)) + f.north * (ST_Y(p) - ST_Y(f.corner));
CREATE FUNCTION pg_temp.surface(w ways, p geometry) RETURNS float8
RETURN (SELECT max(pg_temp.height(f, p)) FROM floors f
        WHERE ST_Intersects(f.geom, p) AND CASE WHEN w.bridge THEN f.id = w.id ELSE symbol <> 'Deck' END);

-- From each way up to the underside of a bridge that crosses it without meeting it.
CREATE TEMP TABLE crossings AS
SELECT a.id AS above, b.id AS below, p.geom,
       (SELECT min(pg_temp.height(f, p.geom)) FROM floors f WHERE f.id = a.id AND ST_Intersects(f.geom, p.geom))
       - pg_temp.surface(b, p.geom) AS headroom
FROM ways a, ways b, ST_DumpPoints(ST_CollectionExtract(ST_Intersection(a.geom, b.geom), 1)) p
WHERE a.bridge AND (NOT b.bridge OR b.layer < a.layer) AND ST_Crosses(a.geom, b.geom)
  AND NOT ST_DWithin(ST_Points(a.geom), p.geom, 0.01);
SELECT count(headroom) AS crossings, count(*) FILTER (WHERE headroom < 3.5) AS under_3_5_m FROM crossings;

-- The slope of each polygon of asphalt, square to its road's centre line.
CREATE TEMP TABLE falls AS
SELECT id, f.geom, abs(east * cos(heading) - north * sin(heading)) AS fall
FROM floors f JOIN ways w USING (id), ST_LineLocatePoint(w.geom, ST_Centroid(f.geom)) share,
     ST_Azimuth(ST_LineInterpolatePoint(w.geom, greatest(share - 1e-5, 0)),
                ST_LineInterpolatePoint(w.geom, least(share + 1e-5, 1))) heading
WHERE symbol = 'Asphalt';
SELECT round(sum(ST_Area(geom))) AS carriageway_m2,
       round((100 * coalesce(sum(ST_Area(geom)) FILTER (WHERE fall > 0.06), 0) / sum(ST_Area(geom)))::numeric, 2) AS percent_over_6
FROM falls;

-- Roads for cars whose centre line meets a building's wall 1.5 m up.
CREATE TEMP TABLE blocked AS
WITH walls AS MATERIALIZED (
    SELECT s.geom, ST_LongestLine(plan, plan) AS plan
    FROM :shapes, pg3d_surfaces(mesh) s, ST_Force2D(ST_Points(s.geom)) plan WHERE symbol = 'Wall'),
met AS MATERIALIZED (
    SELECT w, walls.geom AS wall, p.geom FROM walls JOIN ways w ON ST_Intersects(w.geom, plan), ST_DumpPoints(ST_Intersection(w.geom, plan)) p)
SELECT (w).id, (w).tags, geom FROM met p
WHERE (w).id IN (SELECT id FROM falls) AND ST_3DDWithin(wall, ST_Force3D(p.geom, pg_temp.surface(w, p.geom) + 1.5), 0.02);
SELECT (SELECT count(DISTINCT id) FROM falls) AS roads, count(DISTINCT id) AS end_in_a_wall FROM blocked;
