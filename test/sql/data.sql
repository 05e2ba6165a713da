-- Reading rows, and reporting.
\i test/tools/sample.psql
CREATE TABLE sample.rows (id int PRIMARY KEY, "Levels" text, listed boolean, colour text, tags jsonb, garden text, geom geometry);
INSERT INTO sample.rows VALUES
    (1, '3', true, 'Dark_Red', '{"roof:shape": "hipped", "oneway": "yes"}', ST_MakeEnvelope(0, 0, 4, 5), ST_MakeEnvelope(0, 0, 10, 6)),
    (2, 'many', false, 'brick', '{"oneway": "no"}', NULL, 'MULTIPOLYGON(((20 0,22 0,22 2,20 2,20 0)),((30 0,33 0,33 3,30 3,30 0)))'),
    (3, '', NULL, NULL, NULL, 'POINT(1 1)'::geometry, ST_MakeEnvelope(40, 0, 41, 1));
SELECT e, sample.value(e, source => 'sample.rows') FROM unnest(ARRAY[
    $$attr('levels', 1) / 2$$, $$attr('levels', 'none')$$, $$attr('roof:shape')$$, $$attr('listed', true)$$, $$attr('oneway', false)$$,
    $$attr('colour', rgba('white'))$$, $$attr('absent', metres('x'))$$, $$attr('roof:' || 'shape', '-')$$, $$hasField('anything')$$,
    $$area(geometry(record(%s), 'garden'))$$, $$area(geometry(record(%s), 'colour'))$$, $$centre(%s)$$, $$area(largestPolygon(%s))$$]) e;
SELECT sample.value($$[hasField('HEIGHT'), hasField('levels')]$$), sample.value($$attr('levels', 2)$$);
SELECT sample.value($$recd(firstPolygon(%s), 'levels')$$);
SELECT sample.value('1', $$extrude(metres(attr('name')))$$);

-- A number counts once for a shape and row, or for each polygon if it reads %p. Numbers add up; the last text stands.
\set reports 'extrude(2) report(''n'', 1) report(''n'', 10) report(''levels'', attr(''levels'', 1)) report(''top'', area(%p), hasTag(%p, ''Top''))'
CALL sample.run('Lot --> ' || :'reports' || $$ report('kind', 'first') report('kind', attr('colour', '-')) { true %each : Face };
                Face --> report('faces', 1);$$, 'sample.rows');
SELECT source_id, reports FROM sample.g_features ORDER BY 1;
CALL sample.run($$layer all --> loadSource('sample.rows') Block; Block --> $$ || :'reports' || ';', NULL);
SELECT source_id, reports FROM sample.g_features ORDER BY 1;
CALL sample.run($$Lot --> report('n', 1) extrude(1 / 0);$$);
SELECT reports AS "a rule that fails reports nothing" FROM sample.g_features;

SET client_min_messages = warning;
CALL sample.run($$Lot --> extrude(1) warn('no heights', NOT hasField('height')) warn('no levels', NOT hasField('levels'));$$, 'sample.lot');
CALL sample.run($$Lot --> extrude(1) warn('once for three rows');$$, 'sample.rows');
SET client_min_messages = error;

-- What has no answer is NULL.
SELECT e, sample.value(e) FROM unnest(ARRAY[
    'sqrt(-1)', 'ln(0)', 'cot(0)', 'asin(2)', 'exp(1000)', 'pow(-8, 0.5)', 'i(1e300)', 'abs(-2147483648 * 4294967296)',
    'normalize(vector3())', 'angle(vector3(), vector3(1, 0, 0))', 'vector3(1, 0, 0) / 0', 'coalesce(1 / 0, sqrt(-1))', 'choose([1, 2], [0, 0])',
    'choose([1, 2], [1])', '[1, 1 / 0][1]', 'round(1234.5, -2)', 'clamp(3, 5, 1)', $$rgba('brick')$$, $$length('Edifício')$$,
    $$substring('Edifício', 5, 2) || substring('abc', 9) || substring('abc', -2147483648 * 4294967296, -1)$$,
    $$splitPart('a;b', ';', 3) || replace('abc', '', 'x')$$, $$['a, b'] = ['a', 'b']$$]) e;

-- What the reference's examples show only as false or 0, on a block that was moved.
SELECT e, sample.value(e, 'translate(1, 2, 3) extrude(4) sliceX([4, %f], [''A'', ''B''])') FROM unnest(ARRAY[
    '[1 < 2, 1 <> 2, 2 = 2.0, 2 >= 2, ''a'' = ''a'', isNull(1)]', '[contains([1, 2], 2), startsWith(''roof'', ''ro''), hasColumn(''name'')]',
    'firstPosition(largestPolygon(%s)) - position(firstVertex(largestPolygon(%s)))', 'z(firstPosition(largestPolygon(%s)))',
    'index(largestPolygon(%s))', 'zAxis(scope(%s))', 'zSize(scope(%s))']) e;
CREATE TABLE sample.lines AS SELECT 'MULTILINESTRING((300 0,304 0,304 3,300 0),(300 9,309 9))'::geometry AS geom;
SELECT * FROM sample.leaves('Lot --> fillRings() Out;', 'sample.lines');
SELECT * FROM sample.leaves($$Lot --> sliceX([4, %f], ['A', 'B']) skip('small', area(%p) < 30) Out;$$);
SELECT * FROM sample.leaves($$Lot --> stop('wrong table') Out;$$);
SELECT * FROM sample.leaves($$Lot --> PUSH scale(0.2, 1, 1) extrude(9) Tower POP PUSH translate(8, 0, 0) extrude(2) Tower POP Yard;
    Yard --> subtractSpanning('Tower', 0, 5) Out;$$) WHERE symbol = 'Out';
SELECT * FROM sample.leaves($$Lot --> repeatX(3) repeatY(2) scalePolygon(0.5, 0.5, 1) { true %each : Cell };
    Cell --> { isSurrounded(%p, 'Cell', 2) : Inner, %rest : Outer };$$);
CALL sample.run($$Lot --> PUSH scale(0.2, 0.5, 1) House POP Yard; Yard --> report('built', density(%p, 'House'));$$);
SELECT reports FROM sample.g_features;

-- Chance follows the weights.
CREATE TABLE sample.many AS SELECT id, ST_MakeEnvelope(id, 0, id + 1, 1) AS geom FROM generate_series(1, 4000) id;
CALL sample.run($$Lot --> report('even', choose('a', 'b', 'c', 'd')) report('odds', choose(['x', 'y', 'z'], [1, 0, 3]));$$, 'sample.many');
SELECT value, round(count(*) / 1000.0) AS thousands FROM sample.g_features, jsonb_each_text(reports) GROUP BY 1 ORDER BY 1;

-- A position in another SRID: 9 degrees west on the equator is the middle of UTM zone 29.
CREATE TABLE sample.utm AS SELECT ST_MakeEnvelope(500000, 0, 500010, 6, 32629) AS geom;
SELECT sample.value('vector3(-9, 0, 5, 4326) - origin(scope(%s))', source => 'sample.utm'),
       sample.value('vector3(0, 0, 0, 123456789)', source => 'sample.utm');
CALL sample.run('at := vector3(-9, 0, 0, 4326); Lot --> report(''x'', x(@at));', 'sample.utm');
SELECT reports FROM sample.g_features;

-- A second geometry column, in degrees: a thousandth of one each way on the equator is 111.3 by 110.6 m.
ALTER TABLE sample.utm ADD plot geography DEFAULT ST_MakeEnvelope(-9, 0, -8.999, 0.001, 4326);
CALL sample.run($$layer lots --> loadSource('sample.utm', geom => 'geom') report('plot', round(area(geometry(record(%p), 'plot')), -2)) { true %row : Lot };$$, NULL);
SELECT reports FROM sample.g_features;
DROP SCHEMA sample CASCADE;
