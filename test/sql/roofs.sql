\set VERBOSITY terse
\pset format unaligned
SELECT pg3d_create_project('roofs');
CREATE TABLE roofs.lot AS
SELECT 1 AS id, ST_SetSRID(ST_Translate(ST_MakeEnvelope(0, 0, 10, 6), 532000, 4555000), 32629) AS geom;

-- What a successor makes of the 10 x 6 m lot: the top, and for each tag its polygons and their area.
CREATE FUNCTION roofs.gives(successor text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_set_rules('roofs', 'r', 'Lot --> ' || successor || ' Out;');
    PERFORM pg3d_generate('roofs', 'g', 'r', source => 'roofs.lot', replace => true);
    RETURN (SELECT round(max(top)::numeric, 3) || ' m: ' || string_agg(concat_ws(' ', n, tag, area), ', ' ORDER BY tag)
            FROM (SELECT tags[cardinality(tags)] AS tag, count(*) AS n, max(ST_ZMax(geom)) AS top,
                         round(sum(pg3d_area(geom))::numeric, 2) AS area
                  FROM roofs.g_polygons GROUP BY 1) tags);
END $$;

SELECT successor, roofs.gives(successor) FROM (VALUES
    ('extrudeTaper(1, 2)'),
    ('extrudeTaper(1, -2)'),
    ('extrudeTaper(8, 16)'),
    ('roofHip(45)'),
    ('roofHip(45, 1)'),
    ('roofHip(height => 4)'),
    ('roofGable(45)'),
    ('roofGable(45, direction => 90)'),
    ('roofShed(height => 8)'),
    ('roofPyramid(height => 4)'),
    ('roofMansard(45, knee => 1, upper => 0)'),
    ('extrude(2) roofGable(45, hasTag(%p, ''Top''))')) cases (successor);

SELECT successor, split_part(roofs.gives(successor), ':', 1) AS top
FROM (VALUES ('roofDome()'), ('roofVault(height => 2)'), ('roofMansard(height => 4)')) cases (successor);

-- A senseless angle fails the rule, not the run.
SELECT roofs.gives('roofHip(90)');
SELECT kind, message FROM roofs.g_problems;

SET client_min_messages = warning;
DROP FUNCTION roofs.gives;
DROP TABLE roofs.lot;
SELECT pg3d_drop_project('roofs');
