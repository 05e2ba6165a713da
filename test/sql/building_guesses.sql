\set VERBOSITY terse
\pset format unaligned
SET client_min_messages = error;
SELECT pg3d_create_project('guess');
SET search_path = guess, public;
CREATE FUNCTION box_at(x float8, y float8, width float8, depth float8) RETURNS geometry
RETURN ST_SetSRID(ST_MakeEnvelope(532000 + x, 4555000 + y, 532000 + x + width, 4555000 + y + depth), 32629);
CREATE TABLE rows (id text PRIMARY KEY, tags jsonb, geom geometry);
CREATE FUNCTION run(params jsonb = '{}', source text = 'rows') RETURNS bigint
RETURN (SELECT problems FROM pg3d_generate('guess', 'g', 'osm_buildings', source, params => params, replace => true));

-- A copy of the library draws no warning.
SELECT name, message FROM pg3d_core.library, pg3d_check(source) WHERE name IN ('osm_buildings', 'surveyed', 'extrude');

-- A building takes the median height and the usual roof and material of those like it, within reach.
INSERT INTO rows
SELECT 'known ' || n, jsonb_build_object('building:levels', levels, 'roof:shape', roof, 'building:material', 'brick'),
       box_at(20 * n, 0, 14, 12)
FROM (VALUES (1, 8, 'mansard'), (2, 7, 'flat'), (3, 30, 'mansard')) known (n, levels, roof)
UNION ALL VALUES ('like', '{}'::jsonb, box_at(40, 20, 15, 12)), ('garage', '{"building": "garage"}', box_at(0, 20, 8, 8)),
                 ('house', '{"building": "house"}', box_at(70, 20, 12, 12)), ('far', '{}', box_at(400, 0, 15, 12));
SELECT run();
SELECT source_id, CASE WHEN reports ? 'height_from' THEN min(ST_ZMin(geom)) FILTER (WHERE symbol = 'Roof') END AS eaves,
       count(*) FILTER (WHERE symbol = 'Roof') = 8 AS mansard, reports
FROM g_features JOIN g_polygons USING (source_id) WHERE source_id !~ 'known' GROUP BY source_id, reports ORDER BY 1;
SELECT run('{"neighbours": 0}');
SELECT count(*) FROM g_features WHERE reports ?| '{height_from,roof_from,material_from}';

-- A refresh follows an example that changes.
SELECT run('{"lod": 1}');
UPDATE rows SET tags = tags || '{"building:levels": 9}' WHERE id = 'known 1';
SELECT FROM pg3d_refresh('guess', 'g');
SELECT top FROM g_objects WHERE source_id = 'like';

-- No query finds what is unseen, nor what comes of it.
SELECT pg3d_set_rules('guess', 'shy', $$Lot --> IF attr('building', '') = '' THEN unseen() ENDIF Site Probe; Site --> Mark;
    Probe --> Ask; Ask --> report('marks', countNear(%s, 'Mark', 1000)) Out;$$);
SELECT FROM pg3d_generate('guess', 'g', 'shy', 'rows', replace => true);
SELECT DISTINCT reports, (SELECT count(*) FROM g_shapes WHERE symbol = 'Mark') AS made FROM g_features;

-- What is underground, and what only seems so.
TRUNCATE rows;
INSERT INTO rows
SELECT tags, tags::jsonb, box_at(30 * n, 0, 20, 10)
FROM unnest(ARRAY['{"building": "yes", "building:levels": 0}', '{"building": "roof", "building:levels": 0}',
                  '{"building": "parking", "parking": "underground"}', '{"building": "apartments", "parking": "underground"}',
                  '{"building:part": "yes", "location": "underground"}', '{"building": "yes", "layer": -1}',
                  '{"class": "parking", "is_underground": true}',
                  '{"building": "yes", "parking": "underground", "layer": -1, "building:levels": 2}']) WITH ORDINALITY list (tags, n);
SELECT run();
SELECT source_id, reports ->> 'skipped' AS skipped FROM g_features ORDER BY source_id COLLATE "C";

-- Overture's fields; an outline that is a part too; a canopy, which holds only its slab and four posts.
TRUNCATE rows;
INSERT INTO rows VALUES
    ('overture', '{"class": "apartments", "num_floors": 5, "min_floor": 1, "facade_color": "#aa3322"}', box_at(0, 0, 20, 10)),
    ('tower', '{"building": "yes", "building:part": "yes", "height": 30}', box_at(30, 0, 20, 10)),
    ('podium', '{"building:part": "yes", "height": 5}', box_at(30, 0, 17, 10)),
    ('canopy', '{"building": "roof", "height": 5.3}', box_at(60, 0, 10, 10));
SELECT run('{"lod": 1}');
SELECT source_id, base, round(top::numeric, 1) AS top, round(volume::numeric, 1) AS volume FROM g_objects ORDER BY 1;
SELECT DISTINCT color FROM g_polygons WHERE source_id = 'overture';

-- A roof that has no walls is closed too.
TRUNCATE rows;
INSERT INTO rows VALUES
    ('spire', '{"building:part": "yes", "height": 15, "min_height": 6, "roof:height": 9, "roof:shape": "pyramidal"}', box_at(0, 0, 8, 8)),
    ('tent', '{"building": "yes", "building:levels": 0, "roof:height": 5, "roof:shape": "gabled"}', box_at(30, 0, 12, 8));
SELECT run('{"overhang": 0}');
SELECT source_id, base, round(top::numeric, 1) AS top, round(volume::numeric, 1) AS volume FROM g_objects ORDER BY 1;

-- Cornices do not cross in a nook of 76 degrees.
TRUNCATE rows;
INSERT INTO rows
SELECT n, '{"height": 9, "roof:shape": "flat"}',
       ST_Difference(box_at(40 * n, 0, 30, 20), ST_Translate('SRID=32629;POLYGON((0 0,20 0,20 15,3.7 15,0 0))', 532012 + 40 * n, 4555008))
FROM generate_series(0, 5) n;
CREATE TABLE street AS SELECT n AS id, ST_ExteriorRing(ST_Translate(box_at(40 * n, 0, 9, 9), 20, 14)) AS geom FROM generate_series(0, 5) n;
SELECT run('{"lod": 3, "roads": "street"}');
SELECT bool_or(cornice), bool_and(valid)
FROM (SELECT bool_or(symbol = 'Cornice') AS cornice, pg3d_is_solid(pg3d_collect(mesh)) AS valid FROM g_shapes GROUP BY source_id) b;

-- A terrace steps down a slope of 1 in 5, and a hall does not.
CREATE TABLE hill AS
SELECT 1 AS id, ST_SetSRID(ST_Translate('POLYGON((-50 -50 -10, 250 -50 50, 250 90 50, -50 90 -10, -50 -50 -10))'::geometry,
                                        532000, 4555000), 32629) AS geom;
TRUNCATE rows;
INSERT INTO rows VALUES ('terrace', '{"building": "terrace", "building:levels": 2, "roof:shape": "flat"}', box_at(0, 0, 100, 10)),
                        ('hall', '{"building": "warehouse", "building:levels": 2, "roof:shape": "flat"}', box_at(0, 30, 100, 10));
SELECT run('{"ground": "hill"}');
SELECT source_id, count(*), round(max(ST_ZMax(geom) - (ST_XMin(geom) - 532000) / 5)) AS highest_over_ground
FROM g_polygons WHERE symbol = 'Roof' GROUP BY 1 ORDER BY 1;

-- Each style and each roof makes valid solids at lod 3, alone and in a row.
TRUNCATE rows;
INSERT INTO rows
SELECT n, jsonb_build_object('building:levels', 2 + n % 4,
           'roof:shape', ('{flat,gabled,hipped,half-hipped,gambrel,mansard,onion,skillion,round}'::text[])[1 + n % 9]),
       box_at(CASE WHEN n < 36 THEN 12 ELSE 20 END * n, 0, 12, 10)
FROM generate_series(0, 71) n;
CREATE FUNCTION styled(style text, OUT invalid bigint, OUT symbols text, OUT models text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM run(jsonb_build_object('lod', 3, 'style', style, 'neighbours', 0));
    SELECT count(*) INTO invalid FROM (SELECT FROM g_shapes GROUP BY source_id HAVING NOT pg3d_is_solid(pg3d_collect(mesh))) bad;
    SELECT string_agg(DISTINCT symbol, ' ' ORDER BY symbol) INTO symbols FROM g_shapes;
    SELECT string_agg(DISTINCT model, ' ' ORDER BY model) INTO models FROM g_shapes, pg3d_corners(mesh);
END $$;
SELECT style, (styled(style)).* FROM unnest('{southern,northern,american,modern}'::text[]) style;
SELECT styled('gothic');

-- The local style goes by place, and a palette that is given holds anywhere.
CREATE TABLE place (id int PRIMARY KEY, height int, geom geometry);
CREATE FUNCTION colors(longitude float8, latitude float8, params jsonb) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM place;
    INSERT INTO place VALUES (1, 9, ST_Expand(ST_Point(longitude, latitude, 4326), 0.00005));
    PERFORM run(params, 'place');
    RETURN (SELECT string_agg(DISTINCT color::text, ' ' ORDER BY color::text) FROM g_polygons);
END $$;
SELECT city, string_agg(style, ' ') AS style
FROM (VALUES ('Porto', -8.6, 41.1), ('Aachen', 6.1, 50.8), ('Chicago', -87.6, 41.9), ('Dubai', 55.3, 25.2)) c (city, x, y),
     unnest('{southern,northern,american,modern}'::text[]) style
WHERE colors(x, y, '{}') = colors(x, y, jsonb_build_object('style', style)) GROUP BY 1 ORDER BY 1;
SELECT colors(6.1, 50.8, '{"lod": 1, "wallColors": ["#010203"]}');

RESET search_path;
DROP SCHEMA guess CASCADE;
