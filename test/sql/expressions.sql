-- null, weights, recursion, arrays, geometry from SQL, and what pg3d_check says of slips.
\i test/sql/spine-begin.psql
CREATE FUNCTION value(expression text, definitions text = '') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_set_rules('city', 'value', format('Lot --> warn(text(%s)) A; %s', expression, definitions));
    PERFORM pg3d_derive('city', 'value', lot());
    RETURN expression;
END $$;
SELECT value(e) FROM unnest(ARRAY['[coalesce(null, 3), null + 1, IF true THEN NULL ELSE 2 ENDIF]', '[isNull(null), isNull(rgba(null)), isNull([null, 1][1])]',
    'length([])', '[[x + y FOR y IN [10, 20]][2] FOR x IN [1, 2]]', '[1 / x FOR x IN series(0, 2)]', '[area(%s) * x FOR x IN series(1, 0)]',
    'length(series(1, 1000000))']) e;
SELECT value('[fact(10), fact(0)]', 'fact(n integer) integer := IF n < 2 THEN 1 ELSE n * fact(n - 1) ENDIF;');
SELECT value('even(7)', 'even(n integer) boolean := n = 0 OR odd(n - 1); odd(n integer) := n > 0 AND even(n - 1);');
SELECT value('halves(8)', 'halves(x float) float[] := IF x < 1 THEN [] ELSE append([x], halves(x / 2)) ENDIF;');
SELECT value('down(199)', 'down(n integer) integer := IF n = 0 THEN 0 ELSE 1 + down(n - 1) ENDIF;');
SELECT value('up(1)', 'up(n integer) integer := up(n + 1);');
SELECT * FROM leaves($$Lot --> é := 2 sliceX([k * é FOR k IN [1, area(%p) / 20]], copies('Bay', 2)) { hasTag(%p, 'Bay') %each : A(null) };
    A(h float) --> extrude(coalesce(h, é())) B; é() := 1;$$);

-- Weights that are worked out are shares of their sum, or percentages if there is an ELSE.
CREATE TABLE lots AS SELECT id, lot(id * 11, 0) geom FROM generate_series(1, 1000) id;
ALTER TABLE lots ADD PRIMARY KEY (id);
SELECT pg3d_set_rules('city', 'weighed', $$w := 1; Lot --> v := 0 STOC @w% A (@w * 3)% B v% Never max(v, 0)% Never ENDSTOC STOC (area(%s) / 6)% C ELSE D ENDSTOC;$$);
SELECT shapes FROM pg3d_generate('city', 'weighed', 'weighed', source => 'lots');
SELECT symbol, round(count(*) / 50.0) * 5 FROM city.weighed_shapes GROUP BY 1 ORDER BY 1;
SELECT l.* FROM unnest(ARRAY['(0 - 1)', '(1 / 0)', '(1 - 1)']) w, leaves(format('Lot --> STOC %s%% A ENDSTOC;', w)) l;

CREATE FUNCTION shrunk(outline geometry, metres float8) RETURNS geometry IMMUTABLE PARALLEL SAFE RETURN ST_Buffer(outline, -metres);
SELECT * FROM leaves($$Lot --> setGeometry(spine.shrunk(%s, 1)) extrude(area(spine.shrunk(%s, 1))) A;$$);
SELECT * FROM leaves($$Lot --> setGeometry(spine.shrunk(%s, 9)) A;$$);
SELECT * FROM leaves($$Lot --> setGeometry(spine.shrunk(%s, null)) A;$$);

-- A bare tag is the rule's own once the rule has handed it out.
SELECT test, l.* FROM unnest(ARRAY['extrude(3) { hasTag(%p, ''Top'')', 'extrude(3) { hasTag(%p, ''*.Top'')', 'PUSH extrude(3) POP { hasTag(%p, ''Top'')']) test,
    leaves($$Lot --> extrude(3) { hasTag(%p, 'Top') : Up }; Up --> $$ || test || ' : Roof };') l;
SELECT * FROM leaves($$Lot --> setTexture('brik') A;$$);

SELECT rules, c.* FROM unnest(ARRAY[
    $$Lot --> extrude(3) { hasTag(%p, 'top') : A, hasTag(%p, 'Mass.Side') : B, hasTag(%p, 'Lot.Side') : C };$$,
    $$Lot --> addTag('Bay' || 1) { hasTag(%p, 'Bay1') : A, hasTag(%p, 'Lot.Bay1') : A };$$,
    $$Lot --> INLINE Part ENDINLINE Mass; Mass --> IF hasNear(%s, 'Masss', 1) OR hasNear(%s, 'Part', 1) THEN A ENDIF;$$,
    $$h := 3 + random(1, 2);$$, $$a := 1; b := @a * 2; Lot --> @a := 2 A;$$, $$a := 1; Lot --> @a := 'x' @b := 1 A;$$,
    $$Lot --> h := 2 IF area(%s) > 9 THEN h := 3 color('tan') ELSE h := 4 extrude(h) ENDIF extrude(h) A;$$,
    $$A(h) --> B;$$, $$Lot --> extrude(true) A;$$, $$Lot --> x := null y := [] A;$$, $$f(n float) := f(n);$$,
    $$f(n float) float := @a; a := f(1);$$, $$f(n float) text := n;$$, $$Lot --> { true : extrude(1) };$$, $$Lot --> { true : A top(normal(%p)) : B };$$,
    $$Lot --> PUSH { true : POP A };$$, $$Lot --> { true : translate(0, 0, 1) A(area(%p)) };$$, $$Lot --> INLINE A;$$, $$a := [x OF x IN [1]]; b := [x FOR x IN 1];$$,
    $$Lot --> STOC ('a')% A ENDSTOC;$$, $$a := 1 range(2, 3); b := 'x' range(1, 2); c := 1 choices('x'); d := 1 rnage(1, 2); e := 'x' choices('y');$$]) rules,
    pg3d_check(rules) c;
\i test/sql/spine-end.psql
