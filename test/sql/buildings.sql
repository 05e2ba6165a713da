\set VERBOSITY terse
\pset format unaligned
SET client_min_messages = warning;
SELECT pg3d_create_project('osm');
CREATE SCHEMA osm_data;
SET search_path = osm_data, public;
CREATE FUNCTION box_at(x float8, y float8, width float8, depth float8) RETURNS geometry
RETURN ST_SetSRID(ST_MakeEnvelope(532000 + x, 4555000 + y, 532000 + x + width, 4555000 + y + depth), 32629);
CREATE FUNCTION run(source text, params jsonb = '{}', rules text = 'osm_buildings') RETURNS bigint
RETURN (SELECT problems FROM pg3d_generate('osm', 'g', rules, source => source, params => params, replace => true));
CREATE FUNCTION summary() RETURNS TABLE (id text, foot numeric, top numeric, volume numeric, reports jsonb)
LANGUAGE plpgsql AS $$ BEGIN
    RETURN QUERY
    SELECT f.source_id, round(min(ST_ZMin(s.geom))::numeric, 2), round(max(ST_ZMax(s.geom))::numeric, 2),
           round(sum(pg3d_volume(s.mesh))::numeric), f.reports
    FROM osm.g_features f LEFT JOIN osm.g_shapes s USING (layer, source_id)
    GROUP BY f.source_id, f.reports ORDER BY f.source_id COLLATE "C";
END $$;

-- Heights as people write them, in a table of all areas as GDAL imports it.
CREATE TABLE areas (id text PRIMARY KEY, building text, landuse text, other_tags text, geom geometry);
INSERT INTO areas VALUES
    ('comma', 'yes', NULL, '"height"=>"5,5"', box_at(0, 0, 10, 6)),
    ('feet', 'yes', NULL, '"height"=>"40''"', box_at(20, 0, 10, 6)),
    ('gabled', 'yes', NULL, '"height"=>"9 m","roof:shape"=>"gabled","roof:height"=>"3"', box_at(40, 0, 10, 6)),
    ('levels', 'yes', NULL, '"building:levels"=>"4","height"=>"0"', box_at(60, 0, 10, 6)),
    ('meadow', NULL, 'meadow', NULL, box_at(80, 0, 10, 6)),
    ('raised', 'yes', NULL, '"height"=>"10","min_height"=>"4"', box_at(100, 0, 10, 6));
SELECT run('areas', '{"lod": 1}');
SELECT * FROM summary();

CREATE TABLE spellings AS
SELECT key || '=' || value AS id, jsonb_build_object('building', 'yes', key, value) AS tags,
       box_at(20 * row_number() OVER (), 0, 10, 6) AS geom
FROM (SELECT 'height', unnest('{5 m,12m,237;16,2:5,0,-4,1e9}'::text[])
      UNION ALL SELECT 'building:levels', unnest('{1.5,"1,5",1;3,"40,41,42",-1,0,many}'::text[])) tag (key, value);
ALTER TABLE spellings ADD PRIMARY KEY (id);
SELECT run('spellings', '{"lod": 1, "neighbours": 0}');
SELECT id, CASE reports ->> 'height' WHEN 'read' THEN top END AS read, top BETWEEN 3 AND 12 AS homely FROM summary();

-- A height includes the roof, and levels do not. Directions and colours are read.
CREATE TABLE tagged (id text PRIMARY KEY, tags jsonb, geom geometry);
INSERT INTO tagged VALUES
    ('across', '{"height": 9, "roof:shape": "gabled", "roof:height": 3, "roof:orientation": "across"}', box_at(0, 0, 10, 6)),
    ('angle', '{"building:levels": 2, "roof:shape": "gabled", "roof:angle": 45}', box_at(20, 0, 10, 6)),
    ('attic', '{"building:levels": 2, "roof:levels": 2, "roof:shape": "gabled"}', box_at(60, 0, 10, 6)),
    ('shed', '{"height": 9, "roof:shape": "skillion", "roof:height": 2, "roof:direction": "W", "roof:colour": "#102030"}',
     box_at(40, 0, 10, 6));
SELECT run('tagged', '{"overhang": 0}');
SELECT source_id, min(ST_ZMin(geom))::numeric(9, 2) AS eaves, max(ST_ZMax(geom))::numeric(9, 2) AS ridge,
       max(ST_XMax(geom) - ST_XMin(geom))::numeric(9, 2) AS width_of_slope, bool_and(color = '#102030') AS painted
FROM osm.g_polygons WHERE symbol = 'Roof' GROUP BY 1 ORDER BY 1;

-- An angle holds on any plan. Materials give textures and colours, and a colour's name is toned down.
CREATE TABLE looks (id text PRIMARY KEY, tags jsonb, geom geometry);
INSERT INTO looks VALUES
    ('ell', '{"building:levels": 2, "roof:shape": "hipped", "roof:angle": 40, "building:material": "Brick", "roof:material": "slate"}',
     ST_Union(box_at(0, 0, 30, 12), box_at(0, 0, 4, 30))),
    ('named', '{"building:levels": 2, "roof:shape": "gabled", "roof:angle": 25, "building:colour": "red", "roof:colour": "green"}',
     box_at(40, 0, 10, 6)),
    ('hex', '{"building:levels": 2, "roof:shape": "flat", "building:colour": "#123456", "roof:colour": "654321"}',
     box_at(60, 0, 10, 6));
SELECT run('looks', '{"overhang": 0}');
SELECT DISTINCT source_id, symbol, color, round(pg3d_slope(geom)) AS slope
FROM osm.g_polygons WHERE symbol <> 'Base' ORDER BY 1, 2;

-- Each shape of roof reaches the tagged height and no further, with dormers, chimneys and machinery too.
CREATE TABLE forms AS
SELECT shape AS id, 'yes' AS building, 20 AS height, 5 AS roof_height, shape AS roof_shape,
       box_at(30 * n, 0, 24, 14) AS geom
FROM unnest('{flat,gabled,hipped,skillion,pyramidal,mansard,dome,round}'::text[]) WITH ORDINALITY shapes (shape, n);
ALTER TABLE forms ADD PRIMARY KEY (id);
SELECT run('forms', '{"overhang": 0}');
SELECT source_id, max(ST_ZMax(geom))::numeric(9, 2) AS top, count(*) AS slopes
FROM osm.g_polygons WHERE symbol = 'Roof' GROUP BY 1 ORDER BY 1;
SELECT run('forms', '{"lod": 3, "dormers": 1}');
SELECT min(top), max(top) FROM summary();
SELECT DISTINCT symbol FROM osm.g_shapes WHERE symbol IN ('Dormer', 'Chimney', 'Machinery') ORDER BY 1;

-- With no tags, a garage is low and flats are not, and the run says that it is guessing.
CREATE TABLE bare (id text PRIMARY KEY, building text, geom geometry);
INSERT INTO bare VALUES ('garage', 'garage', box_at(0, 0, 6, 6)), ('flats', 'apartments', box_at(20, 0, 30, 14));
SELECT run('bare', '{"lod": 1}');
SELECT id, top BETWEEN 2.4 AND 3 AS low, top BETWEEN 12 AND 19 AS tall, reports FROM summary();

-- Parts share their building's base on a slope of 1 in 10. The tower is cut out of the podium that it was drawn in,
-- and the outline's uncovered half is built.
CREATE TABLE hill AS
SELECT 1 AS id, ST_SetSRID(ST_Translate('POLYGON((-50 -50 -5, 250 -50 25, 250 50 25, -50 50 -5, -50 -50 -5))'::geometry,
                                        532000, 4555000), 32629) AS geom;
CREATE TABLE whole (id text PRIMARY KEY, tags jsonb, geom geometry);
INSERT INTO whole VALUES
    ('outline', '{"building": "yes", "height": 8}', box_at(0, 0, 40, 10)),
    ('podium', '{"building:part": "yes", "height": 12}', box_at(20, 0, 20, 10));
CREATE TABLE lines (id text PRIMARY KEY, other_tags text, geom geometry);
INSERT INTO lines VALUES
    ('spire', '"building:part"=>"yes","min_height"=>"30","height"=>"40"', ST_ExteriorRing(box_at(34, 4, 2, 2))),
    ('tower', '"building:part"=>"yes","height"=>"30"', ST_ExteriorRing(box_at(30, 0, 10, 10))),
    ('track', '"leisure"=>"track"', ST_ExteriorRing(box_at(60, 0, 10, 10)));
SELECT run('whole', '{"lod": 1, "parts": "lines", "ground": "hill"}');
SELECT id, foot, top, volume FROM summary();
SELECT run('whole', '{"lod": 1, "parts": "whole"}');
SELECT count(*) AS blocks FROM osm.g_shapes;

-- No surface is made twice: not of buildings drawn twice or overlapping, nor of a part that rises out of another.
-- There the lower one stands back, and each is closed.
CREATE TABLE twice (id text PRIMARY KEY, tags jsonb, geom geometry);
INSERT INTO twice VALUES
    ('copy 1', '{"building": "yes", "height": 9, "roof:shape": "gabled", "roof:height": 3}', box_at(0, 0, 10, 6)),
    ('copy 2', '{"building": "yes", "height": 9, "roof:shape": "gabled", "roof:height": 3}', box_at(0, 0, 10, 6)),
    ('lap 1', '{"building": "yes", "height": 9, "roof:shape": "flat"}', box_at(20, 0, 10, 6)),
    ('lap 2', '{"building": "yes", "height": 9, "roof:shape": "flat"}', box_at(26, 0, 10, 6)),
    ('low', '{"building:part": "yes", "height": 10}', box_at(40, 0, 10, 6)),
    ('rising', '{"building:part": "yes", "height": 20, "min_height": 6}', box_at(40, 0, 5, 6));
SELECT run('twice', '{"overhang": 0}');
SELECT source_id, round(sum(pg3d_area(geom))) AS south_wall, reports ->> 'skipped' AS skipped
FROM osm.g_features f LEFT JOIN (SELECT source_id, geom FROM osm.g_polygons WHERE ST_YMax(geom) < 4555000.01) p
     USING (source_id)
GROUP BY 1, 3 ORDER BY 1;
SELECT source_id, closed, round(volume / 50) * 50 AS volume FROM osm.g_objects ORDER BY 1;

-- A terrace on that slope, with a street to its south. The last house spans 10 m of relief.
CREATE TABLE terrace AS
SELECT id, 'yes' AS building, height, box_at(x, 0, width, 10) AS geom
FROM (VALUES (1, 0, 10, '9'), (2, 10, 10, '15'), (3, 20, 100, '6')) houses (id, x, width, height);
CREATE TABLE street AS
SELECT 1 AS id, 'residential' AS highway, 'SRID=32629;LINESTRING(531950 4554994, 532200 4554994)'::geometry AS geom;
SELECT run('terrace', '{"lod": 3, "ground": "hill", "roads": "street", "balconies": 1, "pitched": 0}');
SELECT foot, top FROM summary() WHERE foot IS NOT NULL ORDER BY 1;
SELECT symbol, count(DISTINCT source_id) AS houses,
       count(*) FILTER (WHERE ST_XMax(geom) - ST_XMin(geom) < 0.01 AND ST_XMin(geom) BETWEEN 532009 AND 532021)
           AS in_party_walls,
       count(*) FILTER (WHERE ST_ZMin(geom) < (ST_XMax(geom) - 532000) / 10 - 0.001) AS buried,
       bool_and(ST_YMax(geom) < 4555000.2) AS all_on_the_street
FROM osm.g_polygons WHERE symbol IN ('Window', 'Door') GROUP BY 1 ORDER BY 1;
SELECT count(*) > 0 AS balconies FROM osm.g_shapes WHERE symbol = 'Balcony';

-- A point is no outline, and that is listed.
CREATE TABLE spot AS SELECT 1 AS id, 'yes' AS building, 7 AS height, ST_Centroid(box_at(0, 0, 2, 2)) AS geom;
SELECT run('spot', '{}', 'extrude'), run('spot');
SELECT kind, message FROM osm.g_problems;

-- A shop has a shopfront.
CREATE TABLE shop AS SELECT 1 AS id, 'retail' AS building, 7 AS height, box_at(0, 0, 17, 10) AS geom;
SELECT run('shop', '{"lod": 3, "roads": "street"}');
SELECT symbol, count(*) FROM osm.g_polygons WHERE symbol IN ('Door', 'Shopfront') GROUP BY 1 ORDER BY 1;

-- A row of garages has a door to each, all on the street. A corner house has one door.
CREATE TABLE garages AS SELECT 1 AS id, 'garages' AS building, 3 AS height, box_at(0, 0, 12, 20) AS geom
UNION ALL SELECT 2, 'house', 7, ST_Buffer(box_at(33, 3, 4, 4), 3, 1);
ALTER TABLE garages ADD PRIMARY KEY (id);
SELECT run('garages', '{"lod": 3, "roads": "street"}');
SELECT source_id, count(*), bool_and(ST_YMax(geom) < 4555003) AS on_the_street
FROM osm.g_polygons WHERE symbol = 'Door' GROUP BY 1 ORDER BY 1;

-- A CRS in feet says nothing of the unit of extrude's field.
CREATE TABLE feet (id text PRIMARY KEY, roof float8, geom geometry);
INSERT INTO feet VALUES ('known', 100, ST_MakeEnvelope(980000, 190000, 980100, 190100, 2263)),
                        ('unknown', NULL, ST_MakeEnvelope(980200, 190000, 980300, 190100, 2263));
SELECT run('feet', '{"field": "roof"}', 'extrude');
SELECT run('feet', '{"field": "rof", "unit": "ft"}', 'extrude');
SELECT run('feet', '{"field": "roof", "unit": "cubits"}', 'extrude');
SELECT run('feet', '{"field": "roof", "unit": "ft", "default": 7.5}', 'extrude');
SELECT id, top, reports FROM summary();
SELECT run('terrace', '{"ground": "hill"}', 'extrude');
SELECT foot, top FROM summary() ORDER BY 1;

-- An outline's own Z is listed, unless there is ground. A solid keeps its volume.
CREATE TABLE high (id text PRIMARY KEY, height float8, geom geometry);
INSERT INTO high
SELECT 'solid', NULL, pg3d_polyhedron(pg3d_collect(mesh)) FROM osm.g_shapes WHERE ST_ZMax(geom) = 16
UNION ALL SELECT 'eaves', 6, ST_Force3D(box_at(30, 0, 10, 10), 107);
SELECT run('high', '{}', 'extrude'), run('high', '{"lod": 1}');
SELECT id, foot, top, volume FROM summary();
SELECT source_id, message FROM osm.g_problems;
SELECT run('high', '{"lod": 3, "ground": "hill"}');
SELECT source_id, round(base) AS base, round(top) AS top, closed,
       EXISTS (SELECT FROM osm.g_shapes s WHERE s.source_id = o.source_id AND symbol = 'Window') AS windows
FROM osm.g_objects o ORDER BY 1;

-- The built-ins behind those.
SELECT pg3d_set_rules('osm', 'party', $$Lot --> Site;
    Site --> report('party', coalesce(sharedWall(%s, 'Site'), -1)) report('own', text(comesFrom('terrace')))
             sliceX([0.5, %f], ['Thin', 'Wide']) removeSlivers(1) levelAt(2) extrude(1) Out;$$);
SELECT run('terrace', '{}', 'party');
SELECT foot, volume, reports FROM summary() ORDER BY (reports ->> 'party')::float8, volume;
SELECT pg3d_set_rules('osm', 'shared', $$Lot --> Site;
    Site --> report('intrudes', text(intrudes(%s, 'Site'))) extrude(attr('height', 0)) Mass;
    Mass --> cutShared('Mass', hasTag(%p, 'Side')) report('hidden', area(%p), hasTag(%p, 'Hidden')) Out;$$);
SELECT run('twice', '{}', 'shared');
SELECT id, reports FROM summary();
SELECT run('terrace', '{}', 'shared');
SELECT DISTINCT reports FROM summary();

RESET search_path;
SELECT pg3d_drop_project('osm');
DROP SCHEMA osm_data CASCADE;
