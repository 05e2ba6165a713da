-- Queries about other shapes.
\set VERBOSITY terse
SET client_min_messages = error;
SELECT pg3d_create_project('context');
CREATE FUNCTION context.box(x float8, y float8, width float8, depth float8, degrees float8 = 0) RETURNS geometry
RETURN ST_SetSRID(ST_Translate(ST_Rotate(ST_MakeEnvelope(x, y, x + width, y + depth), radians(degrees)), 532000, 4555000), 32629);
CREATE FUNCTION context.run(rules text, source text = 'context.lots', workers integer = 0)
RETURNS TABLE (source_id text, symbol text, area numeric) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_set_rules('context', 'r', rules);
    PERFORM pg3d_generate('context', 'g', 'r', source, workers => workers, replace => true, on_problem => 'error');
    RETURN QUERY SELECT s.source_id, s.symbol, round(sum(pg3d_area(mesh))::numeric, 2) FROM context.g_shapes s
    GROUP BY 1, 2 ORDER BY s.source_id COLLATE "C", s.symbol COLLATE "C";
END $$;

-- Turned 20 degrees: 1 and 2 overlap by 3 cm, 3 stands 2 m on, and 4 is a low, narrow shed against 3.
CREATE TABLE context.lots (id int PRIMARY KEY, height float8, geom geometry);
INSERT INTO context.lots VALUES (1, 10, context.box(0, 0, 10.03, 10, 20)), (2, 6, context.box(10, 0, 10, 10, 20)),
    (3, 10, context.box(22, 0, 10, 10, 20)), (4, 3, context.box(32, 2, 10, 4, 20));
\set walls 'Lot --> extrude(double(record(%p), ''height'')) { hasTag(%p, ''Side'') %each : Wall };'
SELECT * FROM context.run(:'walls' || $$Wall --> { hasInFront(%p, 'Wall', 1) : Blind } NIL;$$);
SELECT * FROM context.run(:'walls' || $$Wall --> IF hasInFront(%s, 'Wall', 2) THEN Blind ELSE NIL ENDIF;$$);
SELECT * FROM context.run(:'walls' || $$Wall --> cutHidden('Wall') { hasTag(%p, 'Hidden') : Hidden };$$) WHERE symbol = 'Hidden';
SELECT round(sum(area)) AS "cutHidden keeps the area" FROM context.run(:'walls' || $$Wall --> cutHidden('Wall') Done;$$);

-- The sharp corners of one building do not block its own walls, but its wings do.
CREATE TABLE context.odd AS SELECT id, 10 AS height, ST_SetSRID(ST_Translate(wkt::geometry, 532000 + 100 * id, 4555000), 32629) AS geom
FROM (VALUES (1, 'POLYGON((0 0,30 0,0 4,0 0))'), (2, 'POLYGON((0 0,10 0,10 9,6 9,6 4,4 4,4 9,0 9,0 0))')) v (id, wkt);
ALTER TABLE context.odd ADD PRIMARY KEY (id);
SELECT * FROM context.run(:'walls' || $$Wall --> IF hasInFront(%s, 'Wall', 3) THEN Blind ELSE NIL ENDIF;$$, 'context.odd');

-- A query sees what earlier iterations made, and earlier rules of this one.
SELECT DISTINCT symbol FROM context.run($$
    Lot --> Early Maker Late;
    Early --> IF existsAny('Made') THEN EarlySaw ELSE EarlyMissed Again ENDIF;
    Maker --> Made;
    Late --> IF existsAny('Made') THEN LateSaw ELSE LateMissed ENDIF;
    Again --> IF existsAny('Made') AND existsAny('Lot') THEN AgainSaw ENDIF; $$) ORDER BY 1;

-- Answers that feed later questions: the mark spreads one neighbour an iteration.
SELECT source_id, symbol FROM context.run($$
    Lot --> IF integer(record(%s), 'id') = 1 THEN Marked ELSE Wait(2) ENDIF;
    Wait(n integer) --> IF hasNear(%s, 'Marked', 2) THEN Marked ELSIF n > 1 THEN Wait(n - 1) ELSE Spared ENDIF; $$);

-- Measures, as reports. A road runs 5 m south of the lots, and a cloud hangs 20 m over the first.
CREATE TABLE context.roads AS SELECT ST_ExteriorRing(context.box(-100, -205, 300, 200, 20)) AS geom;
CREATE TABLE context.zones (name text, storeys text, listed boolean, geom geometry);
INSERT INTO context.zones VALUES ('old', '3', true, context.box(-1, -1, 14, 12, 20)), ('new', 'many', NULL, context.box(13, -1, 20, 12, 20));
SELECT pg3d_set_boundary('context', 'west', ST_Transform(context.box(-1, -1, 25, 12, 20), 4326));
SELECT count(*) FROM context.run($$
    layer roads --> loadSource('context.roads') { true %row : Road };
    layer zones --> loadSource('context.zones') { true %row : Zone };
    Lot --> PUSH translate(0, 0, 20) { integer(record(%p), 'id') = 1 : Cloud } POP Plot;
    Plot --> p := firstPolygon(%s)
        report('near', text([countNear(%s, 'Plot', 2), countNear(p, 'Plot', 12)]) || hasNear(p, 'Plot', 1))
        report('road', text([distanceTo(%s, 'Road'), distanceTo(p, 'Road', 6)]))
        report('cloud', text([distanceTo(%s, 'Cloud', 20.5), planDistanceTo(%s, 'Cloud'), planDistanceTo(p, 'Cloud', 5)]))
        report('above', text([hasAbove(%s, 'Cloud'), hasAbove(p, 'Cloud', 19), hasBelow(%s, 'Cloud'), hasBelow(p, 'Zone')]))
        report('zone', attrOf('Zone', 'name', '') || attrOf('Zone', 'storeys', 1) || attrOf('Zone', 'listed', false) ||
                       width(scope(shapeOf(%s, 'Zone'))))
        report('inside', text([isInside(%s, 'Zone'), isInside(p, 'Cloud'), in(%s, @b_west), in(p, @b_west)]) || overlap(%s, 'Zone'))
        Done; $$) WHERE symbol = 'Done';
SELECT source_id, key, value FROM context.g_features, jsonb_each_text(reports) WHERE layer = 'lots' ORDER BY key, source_id;

SELECT * FROM context.run($$
    layer roads --> loadSource('context.roads') { true %row : Road };
    Lot --> extrude(1) { faces(%p, 'Road', 6) : Front, distanceAhead(%p, 'Road', 50) = 7 : SetBack };
    Road --> NIL; $$) WHERE symbol <> 'Lot';
SELECT symbol, area FROM context.run($$
    layer zones --> loadSource('context.zones') { true %row : Zone };
    Lot --> NIL;
    Zone --> subtract('Lot') Open; $$) ORDER BY area;

-- Workers change nothing, and rows just outside a boundary still count.
CREATE TABLE context.many AS SELECT i AS id, 3 + i % 7 AS height, context.box(i % 40 * 11, i / 40 * 14, 10, 10, 5) AS geom FROM generate_series(0, 799) i;
ALTER TABLE context.many ADD PRIMARY KEY (id);
\set blind :walls 'Wall --> IF hasInFront(%s, ''Wall'', 3) THEN Blind ELSE NIL ENDIF;'
CREATE TABLE context.alone AS SELECT * FROM context.run(:'blind', 'context.many', 0);
SELECT count(*) AS differing FROM (SELECT * FROM context.run(:'blind', 'context.many', 2) EXCEPT TABLE context.alone) d;
SELECT count(*) AS "39 gaps in each of 20 rows, from both sides" FROM context.g_shapes;
SELECT features, shapes FROM pg3d_generate('context', 'g', 'r', 'context.many', boundary => context.box(56, 15, 1, 1, 5), replace => true);

-- pg3d_derive sees the row's own shapes.
SELECT symbol, count(*) FROM context.odd, pg3d_derive('context', 'r', geom, '{"height": 3}') GROUP BY 1;

DROP SCHEMA context CASCADE;
