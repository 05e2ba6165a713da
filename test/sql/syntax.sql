\i test/sql/spine-begin.psql
-- A symbol is a snapshot, and the successor goes on. PUSH and POP save and restore.
SELECT * FROM leaves('Lot --> A PUSH translate(0, 0, 1) B PUSH extrude(2) C POP D POP E;');
-- A rule that names nothing leaves its shape unchanged; NIL makes it vanish.
SELECT * FROM leaves('Lot --> Kept Gone; Kept --> extrude(5); Gone --> NIL;');
-- Keywords and functions ignore case, symbols do not, and a capital makes a symbol.
SELECT * FROM leaves('Edifício → if TRUE then eXtRuDe(1) Floor(1) WALL 墙 endif; Wall --> Never; // ''');

-- Arms overlap, %rest takes what is left, and an arm that matches nothing makes nothing.
SELECT * FROM leaves($$Lot --> extrude(3) { hasTag(%p, 'Lot.Top') : Top, area(%p) > 50 : Large,
                                           hasTag(%p, 'top') : None, area(%p) < 20 : NIL, %rest %each : Long };$$);
-- Overloading, recursion and widening.
SELECT * FROM leaves($$Lot --> A A(1) A(1.5) A('x') A(1, true) B(2);
    A --> None; A(n integer) --> Whole; A(n float) --> Real; A(t text) --> Words; A(n numeric, b boolean) --> Two;
    B(n double precision) --> IF n > 0 THEN translate(0, 0, n / 4) B(n - 1) ELSIF n = 0 THEN Zero ELSE Never ENDIF;$$);
-- Precedence, real division, SQL's remainder, locals, own functions and arrays.
SELECT * FROM leaves($$half(n float) := n / 2;
    Lot --> h := 1 + 2 * 3 - -7 % 4 + half(1) + [10, 20][2]
            translate(0, 0, IF NOT 1 > 2 AND 'a' || 1 = 'a1' OR false THEN h ELSE 0 ENDIF) A;$$);

-- Attributes come in any order, and params overrides them.
\set tower 'Lot --> extrude(@height) A; height := @floors * @storey; floors := 2; storey := 3.0;'
SELECT * FROM leaves(:'tower');
SELECT * FROM leaves(:'tower', '{"floors": 2.5, "storey": "4"}');
SELECT * FROM leaves(:'tower', '{"flors": 1}');
SELECT * FROM leaves(:'tower', '{"floors": "many"}');
SELECT * FROM leaves(:'tower', '[1]');

-- %p is each polygon as it was before the operation; those that fail the condition pass through.
SELECT * FROM leaves($$Lot --> sliceX([2, 3, %f], ['A', 'B', 'C']) translate(0, 0, area(%p), area(%p) < 20) { true %each : Strip };$$);
-- x points right as seen from the front, and y up the wall.
SELECT * FROM leaves($$Lot --> extrude(3) { y(normal(%p)) > 0.5 : North };
    North --> sliceX([1], ['Left']) sliceY([1], ['Low'], hasTag(%p, 'Left')) { hasTag(%p, 'Low') : Corner };$$);
-- A recess has no bottom.
SELECT * FROM leaves('Lot --> extrude(-1) Pit;');
-- Translation is along the world's axes; rotation and scaling are along the scope's, about the pivot.
SELECT * FROM leaves($$Lot --> PUSH rotate(90, 'Z') Turned POP PUSH scale(vector3(0.5, 0, 0)) Half POP
                               setPivot(5, 3, 0) scale(2, 2, 0) translate(vector3(1, 0, 0)) Twice;$$);
-- Measures are rounded, so comparisons come out the same at any rotation.
SELECT pg3d_set_rules('city', 'exact', $$Lot --> extrude(3) { true %each : Face };
    Face --> { z(normal(%p)) > 0 : Up, z(normal(%p)) < 0 : Down, height(scope(%p)) = 3 AND width(scope(%p)) = 10 : Long,
               size(xAxis(scope(%p))) = 6 AND area(%p) = 18 : Short, %rest : Inexact };$$);
SELECT symbol, count(*) FROM generate_series(0, 359) d,
    pg3d_derive('city', 'exact', here(ST_Rotate(ST_MakeEnvelope(0, 0, 10, 6), radians(d)))) GROUP BY 1 ORDER BY 1;

-- Arithmetic that fails gives NULL, which fails the rule and leaves its shape.
SELECT * FROM leaves('Lot --> Early extrude(1 / 0) Late;');
SELECT * FROM leaves('Lot --> IF 2000000000 * 2000000000 * 2000000000 > 0 THEN A ELSE B ENDIF;');
SELECT * FROM leaves('Lot --> extrude(1e308 * 10) A;');
SELECT * FROM leaves($$Lot --> Sound Bad; Sound --> A; Bad --> { double(record(%p), 'h') > 1 : B };$$, attributes => '{"h": "tall"}');
SELECT * FROM leaves('Lot --> A(1 % 0); A(n integer) --> Unused;');

-- STOC follows its weights.
SELECT pg3d_set_rules('city', 'chance', 'Lot --> STOC 33% A 33% B 33% C ENDSTOC STOC 10% D ELSE E ENDSTOC;');
SELECT symbol, round(count(*) / 4000.0, 1) FROM generate_series(1, 4000) i,
    pg3d_derive('city', 'chance', lot(), key => i::text) GROUP BY 1 ORDER BY 1;

-- pg3d_check gives every message at once, and stores nothing.
SELECT * FROM pg3d_check($$height := 3;
Lot --> extrud(@height) Wall(1);
Wall(level integer) --> extrude(@hieght * levl) A;
Roof --> IF true THEN A;
Door --> STOC 50% A 20% B ENDSTOC;$$);
SELECT * FROM pg3d_check('Lot --> Facde; Facade --> A;');
SELECT * FROM pg3d_check($$Lot --> Wall Sum; Wall --> color('red'); Sum --> report('n', 1); A --> warn('a'); B --> skip('b'); C --> stop('c');$$);
SELECT count(*) FROM pg3d_check($$import 'block'; Block --> A;$$, 'city');
SELECT * FROM pg3d_check($$import 'block'; Block --> A;$$);
SELECT * FROM pg3d_check('extrude(1) A', layer => true);
SELECT pg3d_set_rules('city', 'bad', E'Lot -->\n\textrud(1) Wall(levl);');
\i test/sql/spine-end.psql
