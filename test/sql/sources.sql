\i test/sql/spine-begin.psql
-- Every row is built or listed.
CREATE TABLE dirty (name text PRIMARY KEY, geom geometry);
INSERT INTO dirty SELECT name, here(shape::geometry) FROM (VALUES
    ('anticlockwise', 'POLYGON((0 0,10 0,10 6,0 6,0 0))'),
    ('clockwise', 'POLYGON((0 0,0 6,10 6,10 0,0 0))'),
    ('repeated', 'POLYGON((0 0,0 0,10 0,10 6,10 6,0 6,0 0,0 0))'),
    ('courtyard', 'POLYGON((0 0,10 0,10 6,0 6,0 0),(1 1,3 1,3 3,1 3,1 1))'),
    ('hole at the wall', 'POLYGON((0 0,10 0,10 6,0 6,0 0),(5 0,6 2,4 2,5 0))'),
    ('hole outside', 'POLYGON((0 0,10 0,10 6,0 6,0 0),(21 1,23 1,23 3,21 3,21 1))'),
    ('hole of no area', 'POLYGON((0 0,10 0,10 6,0 6,0 0),(1 1,2 2,1 1,1 1))'),
    ('bow tie', 'POLYGON((0 0,10 6,10 0,0 6,0 0))'),
    ('spike', 'POLYGON((0 0,10 0,15 0,10 0,10 6,0 6,0 0))'),
    ('twice round', 'POLYGON((0 0,10 0,10 6,0 6,0 0,10 0,10 6,0 6,0 0))'),
    ('collinear', 'POLYGON((0 0,5 0,10 0,0 0))'),
    ('two parts', 'MULTIPOLYGON(((0 0,10 0,10 6,0 6,0 0)),((20 0,21 0,21 1,20 1,20 0)))'),
    ('two that overlap', 'MULTIPOLYGON(((0 0,10 0,10 6,0 6,0 0)),((5 0,15 0,15 6,5 6,5 0)))'),
    ('an empty part', 'MULTIPOLYGON(EMPTY,((0 0,10 0,10 6,0 6,0 0)))'),
    ('empty', 'POLYGON EMPTY'), ('empty point', 'POINT EMPTY'), ('empty collection', 'GEOMETRYCOLLECTION EMPTY'),
    ('far away', 'POLYGON((0 0,1e300 0,10 6,0 0))'),
    ('null', NULL)) v (name, shape);
SELECT features, problems FROM pg3d_generate('city', 'dirty', 'block', source => 'dirty');
SELECT * FROM built('dirty');
DELETE FROM dirty WHERE name NOT IN ('bow tie', 'clockwise');
SELECT pg3d_generate('city', 'strict', 'block', source => 'dirty', on_problem => 'error');

-- Every kind of geometry loads. The circle's area is 314.16, less what a centimetre's stroking takes.
CREATE TABLE kinds (name text PRIMARY KEY, geom geometry);
INSERT INTO kinds SELECT name, here(shape::geometry) FROM (VALUES
    ('point', 'POINT(1 2)'), ('points', 'MULTIPOINT(1 2,3 4)'), ('line', 'LINESTRING(0 0,3 4,3 9)'),
    ('lines', 'MULTILINESTRING((0 0,3 4),(5 5,5 6))'), ('triangle', 'TRIANGLE((0 0,4 0,0 3,0 0))'),
    ('measured', 'POLYGON M((0 0 5,4 0 5,0 3 5,0 0 5))'), ('measured 3D', 'POLYGON ZM((0 0 2 5,4 0 2 5,0 3 2 5,0 0 2 5))'),
    ('tin', 'TIN Z(((0 0 0,4 0 0,0 3 4,0 0 0)),((4 0 0,4 3 4,0 3 4,4 0 0)))'),
    ('surface', 'POLYHEDRALSURFACE Z(((0 0 0,4 0 0,4 0 3,0 0 3,0 0 0)),((0 0 3,4 0 3,4 2 3,0 2 3,0 0 3)))'),
    ('circle', 'CURVEPOLYGON(CIRCULARSTRING(-10 0,10 0,-10 0))'), ('arc', 'CIRCULARSTRING(-10 0,0 10,10 0)'),
    ('straight arc', 'CIRCULARSTRING(0 0,1 1,3 3)'),
    ('half disc', 'MULTISURFACE(CURVEPOLYGON(COMPOUNDCURVE(CIRCULARSTRING(-10 0,0 10,10 0),(10 0,-10 0))))'),
    ('collection', 'GEOMETRYCOLLECTION(POINT(1 1),GEOMETRYCOLLECTION(LINESTRING(0 0,0 2),POLYGON((0 0,4 0,0 3,0 0))))')) v (name, shape);
SELECT pg3d_set_rules('city', 'plain', 'Lot --> Loaded;');
SELECT features, problems FROM pg3d_generate('city', 'kinds', 'plain', source => 'kinds');
SELECT source_id, GeometryType(g), ST_NumGeometries(g), short(pg3d_area(mesh), 0), short(ST_Length(g), 1), ST_ZMax(g)
FROM city.kinds_shapes, pg3d_geometry(mesh) g ORDER BY source_id COLLATE "C";

-- Heights. Only a face that is flat, and not one of a row that all looks down, keeps its winding.
CREATE TABLE heights (name text PRIMARY KEY, geom geometry);
INSERT INTO heights SELECT name, here(shape::geometry) FROM (VALUES
    ('level, looking down', 'POLYGON Z((0 0 50,0 6 50,10 6 50,10 0 50,0 0 50))'),
    ('sloping, looking down', 'POLYGON Z((0 0 50,0 4 53,10 4 53,10 0 50,0 0 50))'),
    ('warped, looking down', 'POLYGON Z((0 0 50,0 6 50,10 6 52,10 0 50,0 0 50))'),
    ('one unknown', 'POLYGON Z((0 0 50,10 0 -999,10 6 50,0 6 50,0 0 50))'),
    ('all unknown', 'POLYGON Z((0 0 -9999,10 0 -9999,10 6 -9999,0 6 -9999,0 0 -9999))'),
    ('below the sea', 'POLYGON Z((0 0 -400,10 0 -400,10 6 -400,0 6 -400,0 0 -400))')) v (name, shape);
INSERT INTO heights VALUES ('not a number', ST_Force3D(lot(), 'NaN'));
SELECT problems FROM pg3d_generate('city', 'heights', 'block', source => 'heights');
SELECT * FROM built('heights');

-- Heights as people type them.
CREATE TABLE typed AS SELECT i AS id, height, lot(i * 20) AS geom
FROM unnest(ARRAY['12', ' 1.5e1 ', '', 'tall', NULL, 'NaN', 'Infinity', '0']) WITH ORDINALITY u (height, i);
SELECT pg3d_set_rules('city', 'tall', $$Lot -->
    extrude(double(record(%p), 'height')) Block;$$);
SELECT problems FROM pg3d_generate('city', 'typed', 'tall', source => 'typed', key => 'id');
SELECT * FROM built('typed');
SELECT DISTINCT layer, rule, p.line, symbol FROM city.typed_problems p JOIN city.typed_shapes USING (layer, source_id);

-- A field is a column in any case, or lies in JSON, hstore or GDAL's other_tags.
CREATE EXTENSION hstore SCHEMA spine;
CREATE FUNCTION height_from(columns text, OUT height numeric) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE fields AS SELECT %s, lot() AS geom', columns);
    PERFORM pg3d_generate('city', 'fields', 'tall', source => 'fields', replace => true);
    SELECT high INTO height FROM built('fields');
    DROP TABLE fields;
END $$;
SELECT height_from(c) FROM unnest(ARRAY[
    '7::smallint AS "HEIGHT"', '1 AS "Height", 7.0 AS height', '7::real AS height', '''7''::char(5) AS height',
    $$'{"height": 7}'::jsonb AS tags$$, $$'{"Height": "7"}'::json AS tags$$, $$'[1]'::jsonb AS a, '{"height": 7}'::jsonb AS b$$,
    $$'a=>NULL, height=>7'::hstore AS tags$$, $$'"note"=>"\"height\"=>\"1\"","height"=>"7"'::text AS other_tags$$,
    $$7 AS height, '{"height": 1}'::jsonb AS tags$$, '7 AS height, 1 AS t']) c;
SELECT height_from('7 AS altura, 1 AS id');

-- Importers turn punctuation into underscores. The exact name comes first.
SELECT pg3d_set_rules('city', 'tall', $$Lot --> extrude(attr('Building:Levels', 1)) Block;$$);
SELECT height_from(c) FROM unnest(ARRAY[
    '7 AS building_levels', '7 AS " BUILDING LEVELS "', '2 AS building_levels, 7 AS "Building:Levels"', '7 AS building_level']) c;
-- A shapefile cuts names to ten characters.
SELECT height_from(c) FROM unnest(ARRAY['7 AS building_l', '2 AS building_l, 7 AS building_levels']) c;
SELECT pg3d_set_rules('city', 'tall', $$Lot --> extrude(attr('building:levels:underground', attr('building_lots', 1))) Block;$$);
SELECT height_from('7 AS building_l');

-- Tables are found as SQL would find them, and then ignoring case.
CREATE TABLE "Old Town" AS SELECT lot() AS "The Geom";
CREATE VIEW seen AS TABLE "Old Town";
CREATE MATERIALIZED VIEW kept AS TABLE "Old Town";
CREATE TEMPORARY TABLE brief AS TABLE "Old Town";
CREATE TABLE parted (n integer, geom geography) PARTITION BY LIST (n);
CREATE TABLE part PARTITION OF parted DEFAULT;
INSERT INTO parted VALUES (1, ST_Transform(lot(), 4326));
SELECT name, g.shapes FROM unnest(ARRAY['Old Town', 'old town', '"Old Town"', 'spine."Old Town"', 'spine.Old Town', 'SEEN', 'kept', 'brief', 'parted']) name,
    pg3d_generate('city', 'found', 'block', source => name, replace => true) g;
SELECT pg3d_generate('city', 'lost', 'block', source => 'new town');
SELECT pg3d_generate('city', 'lost', 'block', source => 'spatial_ref_sys');
CREATE TABLE twice AS SELECT lot() AS outline, ST_Centroid(lot()) AS label;
SELECT pg3d_generate('city', 'twice', 'block', source => 'twice');
SELECT pg3d_generate('city', 'twice', 'block', source => 'twice', geom => 'shape');
SELECT polygons FROM pg3d_generate('city', 'twice', 'block', source => 'twice', geom => 'Outline');
CREATE TABLE nothing (geom geometry(Polygon, 4326));
SELECT features, shapes FROM pg3d_generate('city', 'nothing', 'block', source => 'nothing');

-- A key is what was asked for, else the primary key, else a hash of the contents.
CREATE TABLE keyed (a integer, b text, "Ref" text, geom geometry, PRIMARY KEY (b, a));
INSERT INTO keyed VALUES (1, 'x y', 'r', lot()), (2, 'z', NULL, lot(20));
CREATE FUNCTION keys(source text, key text = NULL) RETURNS text LANGUAGE sql AS $$
    SELECT pg3d_generate('city', 'keys', 'block', source => source, key => key, replace => true);
    SELECT string_agg(source_id, ' ') FROM built('keys');
$$;
SELECT keys('keyed'), keys('keyed', $$b || '/' || a$$), keys('keyed', 'ref') ~ '^[0-9a-f]{12,16} r$', keys('keyed', '7');
SELECT keys('keyed', 'missing');

-- That hash does not depend on how the session prints values.
CREATE TABLE dated AS SELECT timestamptz '2020-02-01 12:00Z' AS at, 0.1::float8 + 0.2 AS n, interval '1 day' AS i, '\x01'::bytea AS b, lot() AS geom;
SELECT keys('dated') AS before \gset
SET TimeZone = 'Asia/Tokyo'; SET DateStyle = German; SET IntervalStyle = iso_8601; SET extra_float_digits = -3; SET bytea_output = escape;
SELECT keys('dated') = :'before';
\i test/sql/spine-end.psql
