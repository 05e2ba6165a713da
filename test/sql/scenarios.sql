\i test/sql/spine-begin.psql
SET client_min_messages = warning;

CREATE TABLE houses AS SELECT n AS id, 'old' AS age, lot(20 * n) AS geom FROM generate_series(1, 4) n;
CREATE TABLE towers AS SELECT 1 AS id, 'new' AS age, lot(20, -20) AS geom;
SELECT pg3d_set_rules('city', 'tower', 'Lot --> extrude(60) Tower;');
SELECT features FROM pg3d_generate('city', 'today', 'block', 'houses', key => 'id');
SELECT features FROM pg3d_generate('city', 'plan', 'tower', 'towers', key => 'id', store => 'shapes');
SELECT features FROM pg3d_generate('city', 'again', 'tower', 'houses', key => 'id', boundary => lot(80));

-- The area holds all of 3 and a sliver of 4.
SELECT pg3d_set_scenario('city', 'then', '{today,plan}', without => '{2}', without_area => ST_Transform(here(ST_MakeEnvelope(55, -5, 81, 9)), 4326));
SELECT layer, source_id, symbol, span(geom) FROM city.then_shapes ORDER BY id;
SELECT count(*), count(DISTINCT p.id), count(DISTINCT v.id), (SELECT count(*) FROM city.then_vertices)
FROM city.then_polygons p JOIN city.then_shapes s ON s.id = shape_id JOIN city.then_features f ON f.id = feature_id
JOIN city.then_vertices v ON v.id = ANY (vertex_ids);

-- Analysis and export take it as a generation. The tower shades house 1, whose polygons keep their ids.
CREATE TABLE lit AS SELECT * FROM pg3d_sunlight('city', 'then', '2030-12-21', '2030-12-22');
SELECT count(*) FROM lit JOIN city.then_polygons p ON p.id = polygon_id AND abs(area - pg3d_area(geom)) < 1e-6;
SELECT source_id, sum(lit.sun_hours) < sum(t.sun_hours) - 3
FROM lit JOIN pg3d_sunlight('city', 'today', '2030-12-21', '2030-12-22') t USING (polygon_id, source_id) GROUP BY 1 ORDER BY 1;
CREATE FUNCTION exported(generation text, attributes text[] = NULL) RETURNS jsonb LANGUAGE sql
RETURN (SELECT convert_from(content, 'UTF8')::jsonb FROM pg3d_export('city', generation, 'cityjson', attributes => attributes));
SELECT key, value #>> '{attributes,age}' FROM jsonb_each(exported('then', '{age}') -> 'CityObjects') ORDER BY 1;
SELECT count(*) > 1 FROM pg3d_export('city', 'then', '3dtiles');

-- It follows its members.
INSERT INTO houses VALUES (5, 'old', lot(100));
SELECT added FROM pg3d_refresh('city', 'today');
SELECT pg3d_rename('city', 'generation', 'plan', 'proposal');
SELECT layer, source_id FROM pg3d_shadows('city', 'then', '2030-12-21 12:00Z') ORDER BY 1, 2;

-- Layers of one name stay apart.
SELECT pg3d_set_scenario('city', 'twice', '{today,again}', without => '{1,2,3}');
SELECT key, value #>> '{attributes,age}' FROM jsonb_each(exported('twice', '{age}') -> 'CityObjects') ORDER BY 1;

SELECT pg3d_set_scenario('city', 'bad', '{today}', without => '{9}');
SELECT pg3d_set_scenario('city', 'bad', '{today,today}');
SELECT pg3d_set_scenario('city', 'bad', '{then}');
SELECT pg3d_set_scenario('city', 'today', '{proposal}');
SELECT pg3d_refresh('city', 'then');
SELECT pg3d_generate('city', 'then', 'block', 'houses', replace => true);
SELECT * FROM pg3d_dependants('city', 'generation', 'again') LIMIT 1;

-- A painted copy has a shape for each polygon, with its id, its results and a colour.
CREATE TABLE heights AS SELECT id AS polygon_id, shape_id, source_id, ST_ZMin(geom) AS height FROM city.then_polygons WHERE ST_ZMin(geom) = ST_ZMax(geom);
SELECT * FROM pg3d_paint('city', 'then', 'painted', 'heights', 'height', colors => '{black,white}');
SELECT height, p.color, count(*), bool_and(p.geom::text = t.geom::text)
FROM city.painted_shapes s JOIN city.painted_polygons p USING (id) JOIN city.then_polygons t USING (id) GROUP BY 1, 2 ORDER BY 1;
SELECT count(*) FROM city.painted_vertices;

-- Its columns are exported without being named, and others that are added to shapes by name.
CREATE FUNCTION numbers(generation text, format text, field text, attributes text[] = NULL) RETURNS SETOF text LANGUAGE sql
BEGIN ATOMIC
    SELECT DISTINCT found[1] FROM pg3d_export('city', generation, format, attributes => attributes, group_by => CASE format WHEN 'glb' THEN 'feature' END),
         regexp_matches(encode(content, 'escape'), '"' || field || '":([0-9.]+)', 'g') found ORDER BY 1;
END;
SELECT format, ARRAY(SELECT numbers('painted', format, 'height')) FROM unnest('{glb,cityjson}'::text[]) format;
SELECT bool_or(encode(content, 'escape') LIKE '%"height":{%') FROM pg3d_export('city', 'painted', '3dtiles') WHERE path LIKE '%.glb';
ALTER TABLE city.today_shapes ADD rent integer;
UPDATE city.today_shapes SET rent = 100 * source_id::integer;
SELECT format, ARRAY(SELECT numbers('today', format, 'rent', '{age,rent}')) FROM unnest('{glb,cityjson}'::text[]) format;
SELECT pg3d_export('city', 'today', 'glb', attributes => '{rent}', identify => 'row');
SELECT * FROM pg3d_paint('city', 'then', 'painted', 'heights', 'height', high => 20);
SELECT pg3d_paint('city', 'then', 'today', 'heights');
SELECT pg3d_paint('city', 'then', 'painted', 'heights', 'width');
SELECT pg3d_paint('city', 'today', 'painted', 'heights');
SELECT pg3d_refresh('city', 'painted');
SELECT pg3d_drop_generation('city', 'twice');
SELECT to_regclass('city.twice_shapes');
\i test/sql/spine-end.psql
