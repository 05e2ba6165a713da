-- A made-up town on a river, in the tables that osm/pg3d.lua fills for a real one.
-- It is planned in metres from the middle of its bridge, and then put on the map.

CREATE FUNCTION pg_temp.on_map(plan geometry) RETURNS geometry RETURN ST_SetSRID(ST_Translate(plan, 500000, 4550000), 32629);
CREATE FUNCTION pg_temp.curve(wkt text) RETURNS geometry RETURN pg_temp.on_map(ST_ChaikinSmoothing(wkt::geometry, 3, true));

SELECT pg3d_create_project('demo');
CREATE TEMP TABLE plan (kind text, tags jsonb, geom geometry);
CREATE TEMP TABLE site AS
SELECT pg_temp.on_map(ST_MakeEnvelope(-600, -340, 600, 560)) AS land, pg_temp.on_map('POINT(10 55)') AS centre,
       pg_temp.curve('LINESTRING(-700 10, -330 -45, -60 0, 60 0, 330 45, 700 -10)') AS river,
       pg_temp.curve('POLYGON((-290 -60, -170 -200, 110 -170, 290 -30, 280 170, 90 270, -130 240, -300 110, -290 -60))') AS town;

-- Hills, with a valley levelled through them and worn by rain, and a bed for the river.
CREATE TABLE dem AS
SELECT ST_Tile(pg3d_lower(quays, ST_Buffer(river, 5.5), 2.5), 30, 30) AS rast
FROM site, pg3d_terrain(land, 10, seed => 5, relief => 190, base => 10, size => 430, roughness => 0.42) hills,
     pg3d_level(hills, ST_Buffer(river, 30), 20, edge => 520) valley,
     pg3d_level(pg3d_erode(valley, rain => 0.3), ST_Buffer(river, 30), 20, edge => 60) quays;

-- Streets grow on both banks, from the road that crosses the river.

INSERT INTO plan SELECT 'water', '{"natural": "water", "water": "river"}', ST_Buffer(river, 19) FROM site;

CREATE TEMP TABLE streets AS
SELECT s.* FROM site, pg3d_streets(town, 'organic', seed => 4, spacing => 80, water => ST_Buffer(river, 22), max_slope => 25,
    ground => 'dem', roads => pg_temp.curve('LINESTRING(-90 -330, -70 -290, 0 -220, 0 -100, 0 100, 0 280, 120 330, 150 430, 40 550)')) s;

INSERT INTO plan
SELECT 'road', jsonb_strip_nulls(jsonb_build_object(
           'highway', CASE WHEN highway IS NULL THEN 'secondary' ELSE 'residential' END,
           'bridge', CASE WHEN ST_Intersects(geom, river) THEN 'yes' END,
           'sidewalk', CASE WHEN NOT ST_Within(geom, town) THEN 'no' END)), geom
FROM streets, site ORDER BY id;

-- The town thins out from its square.

CREATE TEMP TABLE blocks AS
SELECT id, geom, CASE WHEN ST_Intersects(geom, ST_Translate(centre, 25, 0)) THEN 'square'
                      WHEN ST_Intersects(geom, ST_Translate(centre, -90, -125)) THEN 'park'
                      WHEN ST_DWithin(ST_Centroid(geom), centre, 170) THEN 'terraces' ELSE 'gardens' END AS use
FROM site, pg3d_blocks((SELECT ST_Collect(geom) FROM streets));

INSERT INTO plan
SELECT 'park', CASE use WHEN 'square' THEN '{"place": "square"}' WHEN 'park' THEN '{"leisure": "park"}'
                        ELSE '{"leisure": "garden"}' END::jsonb,
       CASE use WHEN 'terraces' THEN ST_Buffer(geom, -9) ELSE geom END
FROM blocks
UNION ALL
SELECT 'park', '{"place": "square"}', ST_Intersection(ST_Buffer(river, 30), town) FROM site;

SELECT pg3d_set_rules('demo', 'plots', $$
    Block --> offset(-5.9) { hasTag(%p, 'Inside') %each : Land };
    Land --> IF attr('use') = 'terraces' THEN subdivide(210, 7, 0.3) ELSE subdivide(520, 14, 0.3) ENDIF
             { NOT hasTag(%p, 'Inner') %each : Plot };
    Plot --> IF attr('use') = 'terraces' THEN setback(random(10.0, 13.0), 0, 0, 0) { hasTag(%p, 'Border') %each : House }
             ELSE offset(-3.2) { hasTag(%p, 'Inside') %each : Garden } ENDIF;
    Garden --> innerRectangle() { hasTag(%p, 'Inside') : Villa };
    Villa --> setback(random(8.0, 11.0), 0, 0, 0) { hasTag(%p, 'Border') : House };
$$);

INSERT INTO plan
SELECT 'building', CASE use WHEN 'gardens' THEN '{"building": "house"}' ELSE jsonb_build_object(
           'building', 'yes', 'building:levels', 2 + ST_Area(house)::integer % 2 + ST_DWithin(house, centre, 100)::integer) END, house
FROM site, blocks, pg3d_derive('demo', 'plots', geom, jsonb_build_object('use', use), key => id::text) plot,
     ST_Force2D(ST_GeometryN(plot.geom, 1)) house
WHERE use IN ('terraces', 'gardens') AND symbol = 'House' AND ST_Area(house) > 40 AND ST_Area(house) > ST_Perimeter(house) * 1.4;

INSERT INTO plan
SELECT 'building', tags::jsonb, ST_Translate(outline, ST_X(middle), ST_Y(middle))
FROM blocks, ST_Centroid(geom) middle, (VALUES
    ('{"building": "church", "height": 19, "roof:shape": "gabled", "roof:height": 7}', ST_MakeEnvelope(-11, -7, 19, 7, 32629)),
    ('{"building": "church", "height": 44, "roof:shape": "pyramidal", "roof:height": 16, "roof:material": "copper"}',
     ST_MakeEnvelope(-19, -4, -11, 4, 32629))) church (tags, outline)
WHERE use = 'square';

-- Fields and woods. Woods grow where another landscape is high.

INSERT INTO plan
SELECT 'park', '{"landuse": "farmland"}', pg_temp.on_map(ST_MakeEnvelope(x, y, x + 66, y + 78))
FROM generate_series(-590, -380, 70) x, unnest('{-225, -143, 30}'::int[]) y;

INSERT INTO plan
SELECT 'park', '{"natural": "wood"}', ST_ChaikinSmoothing(ST_ConcaveHull(wood.geom, 0.2), 2)
FROM (SELECT ST_Union(cell.geom) AS geom FROM site, ST_PixelAsPolygons(pg3d_terrain(land, 20, seed => 11, size => 170)) cell
      WHERE val > 53 AND NOT EXISTS (SELECT FROM plan WHERE ST_DWithin(plan.geom, cell.geom, 25))) woods,
     ST_Dump(woods.geom) wood
WHERE ST_Area(wood.geom) > 1500;

-- Trees and benches line the quays.

INSERT INTO plan
SELECT CASE WHEN path[1] % 2 = 0 THEN 'tree' ELSE 'furniture' END,
       CASE WHEN path[1] % 2 = 0 THEN '{"natural": "tree", "genus": "Tilia"}' ELSE '{"amenity": "bench"}' END::jsonb, geom
FROM site, ST_ExteriorRing(ST_Buffer(river, 22.5)) bank, ST_Dump(ST_LineInterpolatePoints(bank, 9 / ST_Length(bank)))
WHERE ST_Within(geom, town) AND abs(ST_X(geom) - 500000) > 10 AND path[1] % 4 <> 3;

CREATE TABLE map AS
SELECT row_number() OVER () AS id, kind, tags, CASE WHEN ST_Within(geom, land) THEN geom ELSE ST_Intersection(geom, land) END AS geom
FROM plan, site WHERE ST_Intersects(geom, land);
CREATE VIEW buildings AS SELECT * FROM map WHERE kind = 'building';
CREATE VIEW roads AS SELECT * FROM map WHERE kind = 'road';
CREATE VIEW water AS SELECT * FROM map WHERE kind = 'water';
CREATE VIEW parks AS SELECT * FROM map WHERE kind = 'park';
CREATE VIEW trees AS SELECT * FROM map WHERE kind = 'tree';
CREATE VIEW furniture AS SELECT * FROM map WHERE kind = 'furniture';

SELECT pg3d_drop_rules('demo', 'plots');
SELECT * FROM pg3d_generate('demo', 'town', 'osm_city', key => 'id', store => 'shapes', params => '{
    "lod": 3, "ground": "dem", "margin": 1000, "pitched": 0.97, "buildings": "buildings", "roads": "roads",
    "water": "water", "parks": "parks", "trees": "trees", "furniture": "furniture"}');
