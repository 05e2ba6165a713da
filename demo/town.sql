-- A made-up town on a river, in the tables that osm/pg3d.lua fills for a real one.
-- It is planned on a straight grid, in metres from the middle of its bridge, and then bent along the valley.

SELECT setseed(0.42);

-- The bend is conformal, so corners stay square.
CREATE FUNCTION pg_temp.bent_point(plan geometry) RETURNS geometry
RETURN ST_Point(500000 + ST_X(plan) - 24 * cos(ST_X(plan) / 210) * sinh(ST_Y(plan) / 420),
                4550000 + ST_Y(plan) + 34 * sin(ST_X(plan) / 210) * cosh(ST_Y(plan) / 420), 32629);

CREATE FUNCTION pg_temp.bent(plan geometry) RETURNS geometry
RETURN (SELECT CASE ST_Dimension(plan) WHEN 0 THEN ST_StartPoint(line) WHEN 1 THEN line ELSE ST_MakePolygon(line) END
        FROM (SELECT ST_MakeLine(pg_temp.bent_point(geom) ORDER BY path) AS line
              FROM ST_DumpPoints(ST_Segmentize(plan, 20))) bent);

CREATE FUNCTION pg_temp.curve(wkt text) RETURNS geometry RETURN ST_ChaikinSmoothing(wkt::geometry, 3, true);

CREATE TEMP TABLE plan (kind text, tags jsonb, geom geometry);

-- Streets

CREATE TEMP TABLE avenues AS
SELECT * FROM unnest('{-260, -170, -85, 0, 90, 170, 255}'::float8[]) WITH ORDINALITY a (x, i);
CREATE TEMP TABLE streets AS
SELECT * FROM unnest('{-150, -92, -30, 30, 92, 156, 216}'::float8[]) WITH ORDINALITY s (y, j);

-- The town thins out from its square. The park takes the place of two blocks.
CREATE TEMP TABLE blocks AS
SELECT west.x AS x0, east.x AS x1, south.y AS y0, north.y AS y1,
       CASE WHEN (west.i, south.j) = (4, 5) THEN 'square'
            WHEN west.i IN (2, 3) AND south.j = 2 THEN 'park'
            WHEN hypot < 165 THEN 'terraces' ELSE 'gardens' END AS use
FROM avenues west JOIN avenues east ON east.i = west.i + 1, streets south JOIN streets north ON north.j = south.j + 1,
     ST_Distance(ST_Point((west.x + east.x) / 2, (south.y + north.y) / 2), ST_Point(10, 55)) hypot
WHERE south.y <> -30 AND hypot < 265;

INSERT INTO plan
SELECT 'road', CASE WHEN ST_XMin(geom) = 0 AND ST_XMax(geom) = 0 THEN '{"highway": "secondary"}'
                    ELSE '{"highway": "residential"}' END::jsonb, geom
FROM (SELECT DISTINCT ST_Normalize(side.geom) AS geom
      FROM blocks, ST_DumpSegments(ST_MakeEnvelope(x0, y0, x1, y1)) side) sides
WHERE NOT ST_Equals(geom, 'LINESTRING(-85 -92, -85 -30)'::geometry)
ORDER BY geom;

INSERT INTO plan VALUES
    ('road', '{"highway": "secondary", "bridge": "yes"}', 'LINESTRING(0 -25, 0 25)'),
    ('road', '{"highway": "secondary"}', 'LINESTRING(0 -30, 0 -25)'),
    ('road', '{"highway": "secondary"}', 'LINESTRING(0 25, 0 30)'),
    ('road', '{"highway": "footway", "bridge": "yes", "width": "3"}', 'LINESTRING(-170 -25, -170 25)'),
    ('road', '{"highway": "secondary", "sidewalk": "no"}',
        pg_temp.curve('LINESTRING(0 216, 0 280, 120 330, 150 430, 40 520, 20 600)')),
    ('road', '{"highway": "secondary", "sidewalk": "no"}',
        pg_temp.curve('LINESTRING(0 -150, 0 -220, -70 -290, -90 -380)')),
    ('road', '{"highway": "unclassified", "sidewalk": "no"}',
        pg_temp.curve('LINESTRING(255 30, 330 30, 450 60, 640 50)')),
    ('road', '{"highway": "track"}', pg_temp.curve('LINESTRING(-260 92, -330 92, -420 150, -640 130)')),
    ('road', '{"highway": "path"}', pg_temp.curve('LINESTRING(-170 -60, -140 -40, -90 -42, -50 -66, 0 -60)')),
    ('road', '{"highway": "path"}', pg_temp.curve('LINESTRING(-85 -92, -80 -70, -62 -50, -60 -30)'));

INSERT INTO plan
SELECT 'road', '{"highway": "footway", "footway": "crossing"}', ST_MakeLine(ST_Point(-5, y), ST_Point(5, y))
FROM unnest('{-39, 39, 83, 101, 147}'::float8[]) y;

-- Houses

-- Each side of a block is cut into plots of uneven width. `along` and `inward` are unit vectors.
CREATE FUNCTION pg_temp.plot(x float8, y float8, along_x float8, along_y float8, first float8, last float8,
                             near float8, far float8) RETURNS geometry
RETURN ST_Affine(ST_MakeEnvelope(first, near, last, far), along_x, -along_y, along_y, along_x, x, y);

CREATE TEMP TABLE fronts AS
SELECT use, x, y, dx, dy, skip, length - 2 * skip AS length
FROM blocks, LATERAL (SELECT x0 + CASE x0 WHEN 0 THEN 5.9 ELSE 4.9 END, x1 - CASE x1 WHEN 0 THEN 5.9 ELSE 4.9 END,
                             y0 + 4.9, y1 - 4.9) inside (w, e, s, n),
     LATERAL (VALUES (w, s, 1, 0, e - w, 0), (e, n, -1, 0, e - w, 0), (e, s, 0, 1, n - s, 12), (w, n, 0, -1, n - s, 12))
         side (x, y, dx, dy, length, skip);

INSERT INTO plan
SELECT 'building', jsonb_build_object('building', 'yes',
                                      'building:levels', 2 + floor(random() * 2.2 + (abs(x) < 100)::int * 0.8)),
       pg_temp.plot(x, y, dx, dy, skip + cuts[k], skip + cuts[k + 1], 0,
           CASE WHEN k IN (1, n) THEN 12 ELSE 9.5 + 3 * random() END)
FROM (SELECT *, ARRAY(SELECT length / n * (k + CASE WHEN k IN (0, n) THEN 0 ELSE 0.4 * random() - 0.2 END)
                      FROM generate_series(0, n) k) AS cuts
      FROM fronts, CAST(length / 9.5 AS integer) n WHERE use = 'terraces' OFFSET 0) terrace, generate_series(1, n) k;

INSERT INTO plan
SELECT 'building', '{"building": "house"}',
       CASE WHEN random() < 0.4
            THEN ST_Union(house, pg_temp.plot(x, y, dx, dy, middle - wide, middle + 1, near + 7, near + 13))
            ELSE house END
FROM fronts, CAST(length / 19 AS integer) n, generate_series(1, n) k,
     LATERAL (SELECT length / n * (k - 0.5), 4.5 + 2 * random(), 3 + 2 * random()) size (middle, wide, near),
     pg_temp.plot(x, y, dx, dy, middle - wide, middle + wide, near, near + 8) house
WHERE use = 'gardens' AND skip = 0;

INSERT INTO plan VALUES
    ('building', '{"building": "church", "height": 19, "roof:shape": "gabled", "roof:height": 7}',
     ST_MakeEnvelope(42, 124, 76, 140)),
    ('building', '{"building": "church", "height": 44, "roof:shape": "pyramidal", "roof:height": 16,
                   "roof:material": "copper"}',
     ST_MakeEnvelope(34, 128, 42, 136)),
    ('building', '{"building": "farm"}', ST_MakeEnvelope(-392, 138, -378, 147)),
    ('building', '{"building": "barn", "roof:shape": "gabled", "building:material": "wood"}',
     ST_MakeEnvelope(-372, 132, -361, 156));

-- Water, parks, fields and woods

INSERT INTO plan VALUES
    ('water', '{"natural": "water", "water": "river"}', ST_MakeEnvelope(-640, -19, 640, 19)),
    ('water', '{"natural": "water"}',
        pg_temp.curve('POLYGON((-150 -72, -128 -50, -96 -52, -94 -76, -124 -84, -150 -72))'));

-- Woods grow where another landscape is high, outside the town and its fields.
INSERT INTO plan
SELECT 'park', '{"natural": "wood"}', ST_ChaikinSmoothing(ST_ConcaveHull(wood.geom, 0.2), 2)
FROM (SELECT ST_Union(geom) AS geom
      FROM ST_PixelAsPolygons(pg3d_terrain(ST_MakeEnvelope(-640, -340, 640, 600), 20, seed => 11, size => 170))
      WHERE val > 53 AND NOT geom && ST_MakeEnvelope(-640, -210, 290, 170)
        AND NOT geom && ST_MakeEnvelope(-200, -50, 220, 240) AND NOT geom && ST_MakeEnvelope(0, -30, 640, 30)) woods,
     ST_Dump(woods.geom) wood
WHERE ST_Area(wood.geom) > 1500;

INSERT INTO plan
SELECT 'park', CASE use WHEN 'square' THEN '{"place": "square"}' WHEN 'park' THEN '{"leisure": "park"}'
                        ELSE '{"leisure": "garden"}' END::jsonb, ST_MakeEnvelope(x0, y0, x1, y1)
FROM blocks
UNION ALL
SELECT 'park', '{"place": "square"}', ST_MakeEnvelope(-260, -30, 255, 30)
UNION ALL
SELECT 'park', '{"landuse": "farmland"}', ST_MakeEnvelope(x, y, x + 66, y + 78)
FROM generate_series(-620, -270, 70) x, unnest('{-200, -118}'::int[]) y
UNION ALL
SELECT 'park', '{"landuse": "farmland"}', ST_MakeEnvelope(x, 28, x + 76, 86) FROM generate_series(-590, -340, 80) x;

-- Trees and benches line the quays and the square.

INSERT INTO plan
SELECT CASE WHEN x % 2 = 0 THEN 'tree' ELSE 'furniture' END,
       CASE WHEN x % 2 = 0 THEN '{"natural": "tree", "genus": "Tilia"}' ELSE '{"amenity": "bench"}' END::jsonb,
       ST_Point(x, y)
FROM generate_series(-249, 250, 9) x, unnest('{-22.5, 22.5}'::float8[]) y
WHERE abs(x) > 10 AND abs(x + 170) > 6 AND (x % 2 = 0 OR abs(x) % 4 = 1)
UNION ALL
SELECT 'tree', '{"natural": "tree", "genus": "Prunus"}', ST_Point(x, 103) FROM generate_series(14, 80, 11) x
UNION ALL
SELECT 'furniture', tags::jsonb, ST_Point(x, y)
FROM (VALUES ('{"highway": "bus_stop"}', 5, 122), ('{"amenity": "post_box"}', 8, 98)) f (tags, x, y);

\set land 'ST_MakeEnvelope(499400, 4549660, 500600, 4550560, 32629)'
CREATE TABLE map AS
SELECT row_number() OVER () AS id, kind, tags,
       CASE WHEN ST_Within(bent, :land) THEN bent
            ELSE ST_Intersection(bent, ST_Expand(:land, CASE kind WHEN 'road' THEN -6 ELSE 0 END)) END AS geom
FROM plan, pg_temp.bent(geom) WHERE ST_Intersects(bent, :land);
CREATE VIEW buildings AS SELECT * FROM map WHERE kind = 'building';
CREATE VIEW roads AS SELECT * FROM map WHERE kind = 'road';
CREATE VIEW water AS SELECT * FROM map WHERE kind = 'water';
CREATE VIEW parks AS SELECT * FROM map WHERE kind = 'park';
CREATE VIEW trees AS SELECT * FROM map WHERE kind = 'tree';
CREATE VIEW furniture AS SELECT * FROM map WHERE kind = 'furniture';

-- Hills, with a valley levelled through them and worn by rain, and a bed for the river.
CREATE TABLE dem AS
SELECT ST_Tile(pg3d_lower(quays, ST_Buffer(river, 5.5), 2.5), 30, 30) AS rast
FROM pg3d_terrain(:land, 10, seed => 5, relief => 190, base => 10, size => 430, roughness => 0.42) hills,
     pg_temp.bent('LINESTRING(-700 0, 700 0)') river,
     pg3d_level(hills, ST_Buffer(river, 30), 20, edge => 520) valley,
     pg3d_level(pg3d_erode(valley, rain => 0.3), ST_Buffer(river, 30), 20, edge => 60) quays;

SELECT pg3d_create_project('demo');
SELECT * FROM pg3d_generate('demo', 'town', 'osm_city', key => 'id', store => 'shapes', params => '{
    "lod": 3, "ground": "dem", "margin": 1000, "pitched": 0.97, "buildings": "buildings", "roads": "roads",
    "water": "water", "parks": "parks", "trees": "trees", "furniture": "furniture"}');
