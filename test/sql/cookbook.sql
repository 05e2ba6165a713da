-- Each rule set of docs/cookbook.md is short, draws no warning, and makes solids without gap, overlap or back face:
-- on its own lot, and on that lot turned and far from the origin.
\i test/sql/spine-begin.psql
\set page `cat docs/cookbook.md`
CREATE TABLE recipes AS
SELECT part[1] AS name, part[2]::geometry AS lot, part[3] AS rules
FROM regexp_split_to_table(:'page', '\n## ') section, regexp_matches(section, '^([^\n]+).*```pg3d\n// For ([^\n]+)\n([^`]+)```') part;

CREATE FUNCTION cooked(rules text, lot geometry, OUT polygons bigint, OUT volume numeric, OUT flaw text) LANGUAGE plpgsql AS $$
BEGIN
    CREATE TABLE site AS SELECT lot AS geom;
    PERFORM pg3d_set_rules('city', 'recipe', rules);
    SELECT g.polygons INTO polygons FROM pg3d_generate('city', 'g', 'recipe', 'site', replace => true, on_problem => 'error') g;
    SELECT short(pg3d_volume(whole), 0), pg3d_is_solid_reason(whole) INTO volume, flaw
    FROM (SELECT pg3d_collect(mesh) AS whole FROM city.g_shapes) leaves;
    DROP TABLE site;
END $$;
SELECT name, regexp_count(rules, '\n') < 79 AS short, (SELECT min(message) FROM pg3d_check(rules, 'city')), home.*,
       away = home AS "the same elsewhere"
FROM recipes, cooked(rules, lot) home, cooked(rules, here(ST_Rotate(lot, 0.6))) away;
\i test/sql/spine-end.psql
