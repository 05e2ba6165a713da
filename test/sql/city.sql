-- osm_city, and the operations behind it, by what must hold of any town.
\set VERBOSITY terse
\pset format unaligned
SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS postgis_raster;
SELECT pg3d_create_project('city');
CREATE SCHEMA city_data;
SET search_path = city_data, public;
CREATE FUNCTION at(wkt text) RETURNS geometry RETURN ST_SetSRID(ST_Translate(wkt::geometry, 532000, 4555000), 32629);
CREATE FUNCTION area(x0 float8, y0 float8, x1 float8, y1 float8) RETURNS text RETURN ST_AsText(ST_MakeEnvelope(x0, y0, x1, y1));

-- A valley along y = 5 that falls to the west.
CREATE FUNCTION soil(p geometry) RETURNS float8 RETURN 0.01 * (ST_X(p) - 532000) + 0.1 * abs(ST_Y(p) - 4555005);
CREATE TABLE dem AS
SELECT ST_SetValues(ST_AddBand(ST_MakeEmptyRaster(42, 22, 531790, 4555120, 10, -10, 0, 0, 32629), '64BF'::text, 0, NULL), 1, 1, 1,
    ARRAY(SELECT ARRAY(SELECT soil(ST_Point(531795 + 10 * x, 4555115 - 10 * y)) FROM generate_series(0, 41) x)
          FROM generate_series(0, 21) y)) AS rast;

CREATE TABLE map (osm_id text PRIMARY KEY, kind text, tags jsonb, geom geometry);
INSERT INTO map SELECT id, kind, tags::jsonb, at(wkt) FROM (VALUES
    ('house', 'building', '{"building": "house"}', area(10, 50, 22, 60)),
    ('mill', 'building', '{"building": "yes"}', area(100, 10, 110, 25)),
    ('high street', 'road', '{"highway": "secondary"}', 'LINESTRING(-150 40, 0 40, 60 42, 150 70)'),
    ('north', 'road', '{"highway": "residential"}', 'LINESTRING(0 25, 0 40, 0 100)'),
    ('fork', 'road', '{"highway": "service"}', 'LINESTRING(60 42, 120 46)'),
    ('bridge west', 'road', '{"highway": "residential", "bridge": "yes"}', 'LINESTRING(0 25, 0 0)'),
    ('bridge east', 'road', '{"highway": "residential", "bridge": "yes"}', 'LINESTRING(0 0, 0 -15)'),
    ('south', 'road', '{"highway": "residential"}', 'LINESTRING(0 -15, 0 -80)'),
    ('tunnel', 'road', '{"highway": "primary", "tunnel": "yes"}', 'LINESTRING(-100 -90, 100 90)'),
    ('path', 'road', '{"highway": "path"}', 'LINESTRING(-120 -60, -50 -40, 30 -50)'),
    ('railway', 'road', '{"railway": "rail"}', 'LINESTRING(-150 90, 150 90)'),
    ('centre line', 'road', '{"waterway": "river"}', 'LINESTRING(-200 5, 200 5)'),
    ('upper river', 'water', '{"natural": "water", "water": "river"}', area(-60, -5, 900, 15)),
    ('lower river', 'water', '{"natural": "water", "water": "river"}', area(-900, -5, -60, 15)),
    ('lake', 'water', '{"natural": "water"}', area(-100, -75, -70, -55)),
    ('park', 'park', '{"leisure": "park"}', area(-130, -90, 40, -10)),
    ('wood', 'park', '{"natural": "wood"}', area(-20, -70, 80, 0)),
    ('pitch', 'park', '{"leisure": "pitch"}', area(-60, -85, -30, -65)),
    ('oak', 'tree', '{"natural": "tree", "genus": "Quercus", "height": "20 m"}', 'POINT(-50 60)'),
    ('on the road', 'tree', '{"natural": "tree"}', 'POINT(-80 41)'),
    ('indoors', 'tree', '{"natural": "tree"}', 'POINT(15 55)'),
    ('afloat', 'tree', '{"natural": "tree"}', 'POINT(-90 -65)'),
    ('bench', 'furniture', '{"amenity": "bench"}', 'POINT(-40 46)'),
    ('signals', 'furniture', '{"highway": "traffic_signals"}', 'POINT(0 40)')) v (id, kind, tags, wkt);
CREATE VIEW buildings AS SELECT * FROM map WHERE kind = 'building';
CREATE VIEW roads AS SELECT * FROM map WHERE kind = 'road';
CREATE VIEW water AS SELECT * FROM map WHERE kind = 'water';
CREATE VIEW parks AS SELECT * FROM map WHERE kind = 'park';
CREATE VIEW trees AS SELECT * FROM map WHERE kind = 'tree';
CREATE VIEW furniture AS SELECT * FROM map WHERE kind = 'furniture';
\set own '{"buildings": "buildings", "roads": "roads", "water": "water", "parks": "parks", "trees": "trees", "furniture": "furniture"}'
CREATE FUNCTION run(params jsonb, workers integer = 0) RETURNS bigint
RETURN (SELECT problems FROM pg3d_generate('city', 'g', 'osm_city', key => 'osm_id', params => params, srid => 32629,
                                           workers => workers, replace => true));
SELECT run(:'own'::jsonb || '{"ground": "dem", "lod": 3}');

-- The ground is a mosaic. It covers the raster's 420 x 220 m just once, but for the mill's 50 m2 in the river.
CREATE VIEW mosaic AS SELECT * FROM city.g_polygons
WHERE symbol IN ('Asphalt', 'Pavement', 'Footway', 'Ballast', 'Brook', 'Water', 'Grass', 'Square', 'Yard', 'Terrain',
                 'RetainingWall')
  AND ST_Area(geom) > 0;
CREATE VIEW cover AS SELECT round(sum(ST_Area(geom))) AS pieces, round(ST_Area(ST_Union(geom, 1e-4))) AS together FROM mosaic;
TABLE cover;

-- Pieces that touch are at one height, but for a kerb.
CREATE FUNCTION height_on(face geometry, p geometry) RETURNS float8
RETURN ST_Z(ST_3DClosestPoint(ST_ExteriorRing(face), ST_MakeLine(ST_Force3D(p, -100), ST_Force3D(p, 100))));
SELECT a.symbol, b.symbol, round(max(abs(ST_Z(p.geom) - height_on(b.geom, ST_Force2D(p.geom))))::numeric, 2) AS step
FROM mosaic a, ST_DumpPoints(a.geom) p, mosaic b
WHERE a.symbol IN ('Asphalt', 'Footway') AND b.symbol IN ('Pavement', 'Grass', 'Terrain') AND ST_DWithin(b.geom, p.geom, 1e-5)
GROUP BY 1, 2 ORDER BY 1, 2;

-- The junction is all asphalt, and the tunnel is not on the ground.
SELECT ST_Covers(ST_Union(geom, 1e-4), ST_Buffer(at('POINT(0 40)'), 4)) AS junction, bool_or(source_id = 'tunnel') AS tunnel
FROM mosaic WHERE symbol = 'Asphalt';

-- The lake is level, the river falls, and both are below their banks.
SELECT source_id, round((max(ST_Z(p.geom)) - min(ST_Z(p.geom)))::numeric, 1) AS fall, round(max(ST_Z(p.geom) - soil(p.geom))::numeric, 2) AS over_ground
FROM mosaic, ST_DumpPoints(mosaic.geom) p WHERE symbol = 'Water' GROUP BY 1 ORDER BY 1;

-- Walls face the lake from all of its 100 m of shore. None dams the river, where its parts meet or where the land ends.
SELECT source_id = 'lake' AS lake, round(sum(ST_MaxDistance(geom, geom))) AS shore,
       count(*) FILTER (WHERE source_id <> 'lake' AND ST_YMax(geom) - ST_YMin(geom) > 6) AS dams
FROM city.g_polygons WHERE symbol = 'Quay' GROUP BY 1 ORDER BY 1;

-- The bridge's parts meet in the air, it rests on both banks, and arches reach from the water to it.
SELECT round(ST_Y(p.geom) - 4555000) AS y, round(min(ST_Z(p.geom) - soil(p.geom))::numeric, 1) AS over_ground,
       max(ST_Z(p.geom)) - min(ST_Z(p.geom)) < 0.04 AS level
FROM city.g_polygons, ST_DumpPoints(g_polygons.geom) p
WHERE symbol = 'Deck' AND color = '#66676b' AND ST_XMax(g_polygons.geom) - ST_XMin(g_polygons.geom) > 5
  AND round(ST_Y(p.geom) - 4555000) IN (-15, 0, 25) GROUP BY 1 ORDER BY 1;
SELECT min(ST_ZMin(geom)) < -1.5 AS in_water,
       bool_and(EXISTS (SELECT FROM city.g_shapes d WHERE d.symbol = 'Deck' AND ST_3DDWithin(d.geom, a.geom, 0.01))) AS under_deck
FROM city.g_shapes a WHERE symbol = 'Arch';

-- Nothing stands on a road, in a building or in water, and all of it stands on the ground.
CREATE VIEW standing AS
SELECT symbol, source_id, ST_Centroid(pg3d_footprint(mesh)) AS foot, ST_ZMin(geom) AS low, ST_ZMax(geom) - ST_ZMin(geom) AS tall
FROM city.g_shapes WHERE symbol IN ('Tree', 'Furniture') AND source_id NOT LIKE 'bridge%';
SELECT symbol, count(*) > 8 AS many, bool_and(EXISTS (SELECT FROM mosaic WHERE ST_Intersects(geom, foot)
                                                       AND ST_3DDWithin(geom, ST_Force3D(foot, low), 0.3))) AS grounded,
       count(*) FILTER (WHERE EXISTS (SELECT FROM mosaic WHERE symbol IN ('Asphalt', 'Water') AND ST_Intersects(geom, foot))
                           OR EXISTS (SELECT FROM buildings WHERE ST_Intersects(geom, foot))) AS misplaced
FROM standing GROUP BY 1 ORDER BY 1;
SELECT source_id, round(ST_Distance(foot, geom)::numeric, 1) AS moved, CASE source_id WHEN 'oak' THEN round(tall) END AS tall
FROM standing JOIN map ON osm_id = source_id WHERE kind IN ('tree', 'furniture') ORDER BY 1;

-- The trees are instances of several species.
SELECT count(DISTINCT split_part(name[1], '_', 2)) >= 5 AS species
FROM pg3d_export('city', 'g', 'glb', instancing => 'gpu'), regexp_matches(encode(substr(content, 21, 200000), 'escape'), 'tree_[a-z]+_\d', 'g') name;

-- Workers change nothing.
CREATE VIEW whole AS SELECT md5(string_agg(md5(mesh::text), '' ORDER BY md5(mesh::text))) FROM city.g_shapes;
CREATE TABLE alone AS TABLE whole;
SELECT run(:'own'::jsonb || '{"ground": "dem", "lod": 3}', 2);
SELECT (TABLE alone) = (TABLE whole) AS same;

-- Without ground, on level land. GDAL's and osm2pgsql's tables, with rows of every kind in each, give the same town.
CREATE VIEW areas AS
SELECT symbol, round(sum(ST_Area(geom)) / 10) FROM mosaic WHERE symbol NOT IN ('Terrain', 'Yard') GROUP BY 1
UNION ALL SELECT symbol, count(DISTINCT source_id) FROM city.g_shapes
WHERE symbol IN ('Roof', 'Deck') OR layer IN ('trees', 'furniture') GROUP BY 1;
SELECT run(:'own');
SELECT pieces = together AS mosaic FROM cover;
CREATE TABLE expected AS TABLE areas;
TABLE expected ORDER BY 1;
INSERT INTO map VALUES ('border', 'other', '{"boundary": "administrative"}', at(area(-200, -100, 200, 100))),
                       ('fence', 'other', '{"barrier": "fence"}', at('LINESTRING(-50 70, 50 70)')),
                       ('shop', 'other', '{"shop": "bakery"}', at('POINT(-30 60)'));
CREATE VIEW gdal AS
SELECT osm_id, tags->>'building' AS building, tags->>'landuse' AS landuse, tags->>'natural' AS "natural", tags->>'highway' AS highway,
       (SELECT string_agg(format('"%s"=>"%s"', key, value), ',') FROM jsonb_each_text(tags - '{building,landuse,natural,highway}'::text[])) AS other_tags,
       ST_Transform(geom, 4326) AS wkb_geometry FROM map;
CREATE VIEW multipolygons AS SELECT * FROM gdal WHERE ST_Dimension(wkb_geometry) = 2;
CREATE VIEW lines AS SELECT * FROM gdal WHERE ST_Dimension(wkb_geometry) = 1;
CREATE VIEW points AS SELECT * FROM gdal WHERE ST_Dimension(wkb_geometry) = 0;
SELECT run('{"buildings": "multipolygons", "parts": "lines", "roads": "lines", "water": "multipolygons", "parks": "multipolygons",
             "trees": "points", "furniture": "points"}');
TABLE areas EXCEPT TABLE expected;
CREATE TABLE planet AS
SELECT osm_id, t.*, ST_Transform(geom, 3857) AS way
FROM map, jsonb_to_record(tags) t (building text, landuse text, leisure text, "natural" text, highway text, railway text, waterway text,
                                   water text, bridge text, tunnel text, amenity text, boundary text, shop text, barrier text);
CREATE VIEW planet_osm_polygon AS SELECT * FROM planet WHERE ST_Dimension(way) = 2;
CREATE VIEW planet_osm_line AS SELECT * FROM planet WHERE ST_Dimension(way) = 1;
CREATE VIEW planet_osm_point AS SELECT * FROM planet WHERE ST_Dimension(way) = 0;
SELECT run('{"buildings": "planet_osm_polygon", "roads": "planet_osm_line", "water": "planet_osm_polygon",
             "parks": "planet_osm_polygon", "trees": "planet_osm_point", "furniture": "planet_osm_point"}');
TABLE areas EXCEPT TABLE expected;

-- The sea is to a coastline's right. The roads that run into it become causeways.
INSERT INTO map VALUES ('coast', 'road', '{"natural": "coastline"}', at('LINESTRING(-140 300, -135 0, -140 -300)'));
SELECT run(:'own');
SELECT pieces = together AS mosaic FROM cover;
SELECT round(max(ST_XMax(geom)) - 532000) AS east, min(ST_ZMin(geom)) AS low, max(ST_ZMax(geom)) AS high
FROM mosaic WHERE symbol = 'Water' AND layer = 'plain';
SELECT symbol FROM mosaic WHERE ST_Intersects(geom, at('MULTIPOINT(-145 41, -250 60)')) ORDER BY 1;

-- The operations, one at a time.
CREATE FUNCTION made(rules text, wkt text) RETURNS TABLE (symbol text, area numeric, volume numeric, box box3d) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_set_rules('city', 'r', rules);
    RETURN QUERY SELECT d.symbol, round(pg3d_area(mesh)::numeric, 2), round(pg3d_volume(mesh)::numeric, 2),
                        Box3D(ST_SnapToGrid(ST_Points(pg3d_geometry(mesh)), 'POINT Z(0 0 0)', 0.25, 0.25, 0.25, 0))
                 FROM pg3d_derive('city', 'r', wkt::geometry) d ORDER BY 1;
END $$;
-- A 2 x 1 m beam round a corner holds 2 x 20 m3.
SELECT * FROM made('L --> sweep([-1, 1, 1, -1, -1], [0, 0, -1, -1, 0]) Beam { index(%p) = 0 : Upper };', 'LINESTRING(0 0, 10 0, 10 10)');
SELECT * FROM made('L --> sweep([1], [0]) Beam;', 'LINESTRING(0 0, 10 0)');
SELECT * FROM made('L --> sweep([0, 1], [0, 0]) Beam;', area(0, 0, 10, 10));
-- 100 m long, it climbs at 8% to its clearance.
SELECT * FROM made($$L --> span('', 'L', 3) Deck;$$, 'LINESTRING(0 0, 100 0)');
-- Masonry, and a rib, only over the water.
SELECT height, symbol, round(volume / (61 * 4 * (height + 1)), 1) AS filled, box FROM unnest('{4, 30}'::int[]) height,
    made(format($$L --> PUSH extent(10) sliceX([30, 60, %%f], ['A', 'B', 'C']) { hasTag(%%p, 'B') : W } POP B; W --> NIL;
                  B --> translate(0, 0, %s) arches('W', 4) Arches;$$, height), 'LINESTRING(0 0, 100 0)');
-- A point leaves the street, and its front (low y) looks at it.
SELECT * FROM made($$P --> PUSH extent(5) translate(0, -3, 0) S POP Q; S --> NIL;
                     Q --> standBeside('S', 1) box(2, 1, 1) { dot(normal(%p), yAxis(scope(%s))) < -0.5 : Front };$$, 'POINT(0 0)');
SELECT * FROM made($$L --> PUSH translate(6, 0, 0) M POP N; M --> NIL; N --> PUSH clipTo('M') Both POP keepRightOf('M') Outside;$$, area(0, 0, 10, 10));
-- A disc of many points takes all of a square in its middle, and a quarter of its 7,857 m2 from a corner.
SELECT * FROM made($$L --> cutOut(100, 100, 100) { hasTag(%p, 'Inside') : M } N; M --> NIL;
                     N --> extent() PUSH setback(95) { hasTag(%p, 'N.Inside') : Middle } POP sliceX([100, %f], ['A', 'B'])
                           sliceY([100, %f], ['C', 'D']) { hasTag(%p, 'A') AND hasTag(%p, 'C') : Corner };
                     Middle --> subtract('M') { true : Left } NIL; Corner --> subtract('M') Cut;$$, area(0, 0, 200, 200));
SELECT * FROM made($$L --> fillWater('', 'L', 'None', 2, 1) { hasTag(%p, 'Surface') : Top, dot(normal(%p), centre(%s) - centre(%p)) > 1 : Inward };$$, area(0, 0, 10, 10));

DROP SCHEMA city_data CASCADE;
SELECT pg3d_drop_project('city');
