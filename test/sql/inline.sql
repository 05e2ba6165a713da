-- Successors within selectors and INLINE, and values that are handed down. The lot is 10 x 6 m.
\i test/sql/spine-begin.psql
-- An arm has a working copy of its own, for each group.
SELECT * FROM leaves($$Lot --> extrude(3) { hasTag(%p, 'Top') : extrude(1) { hasTag(%p, 'Top') : Lid, %rest : NIL } Attic,
    hasTag(%p, 'Side') %each : IF area(%s) > 20 THEN Long ELSE a := area(%p) translate(0, 0, a) Short ENDIF, %rest : Floor } Whole;$$);
SELECT * FROM leaves($$Lot --> repeatX(5) { true %each : PUSH extrude(1) POP translate(0, 0, area(%p) + index(%p)) A(index(%p)) };
    A(i integer) --> translate(0, i, 0) B;$$);
SELECT * FROM leaves($$Lot --> extrude(6) repeatY(3, hasTag(%p, 'Side')) { hasTag(%p, 'Side') %piece : Ring(index(%p), area(%s)) };
    Ring(i integer, a float) --> translate(100 * i, a, 0) Band;$$);
-- In an arm that only names a symbol, %s is the whole shape, as in the thesis.
SELECT * FROM leaves($$Lot --> repeatX(5) { true %each : A(area(%s)) }; A(a float) --> translate(0, 0, a) B;$$);
-- A value or an argument keeps the working copy as it stood, though operations go on to change that.
SELECT * FROM leaves($$same(x shape) := x; Lot --> before := same(%s) all := [%s] A(%s) repeatX(5) extrude(1)
        translate(0, 0, area(before) + area(all[1])) B; A(then_ shape) --> translate(0, 0, area(then_)) C;$$);
-- Tags are tested for the whole shape at once, however they are combined.
SELECT test, string_agg(area::text, ' ') FROM unnest(ARRAY['A OR B', 'NOT (A OR B)', 'NOT (A AND NOT B)', 'area(%p) > 7 AND NOT A AND true', 'A AND 1 > 2']) test,
    leaves(format($$Lot --> sliceX([1, 2, %%f], ['A', 'B', 'C']) { %s : In, %%rest : NIL };$$, regexp_replace(test, '\m([AB])\M', 'hasTag(%p, ''\1'')', 'g')))
GROUP BY 1 ORDER BY test COLLATE "C";

-- A value that is set holds for the steps after it and for descendants. POP and the end of an arm restore it.
SELECT * FROM leaves($$h := 1; twice() := 2 * @h;
    Lot --> A @h := @h + 1 A PUSH @h := 5 A POP { true : @h := 7 A } IF true THEN @h := @h + 0.5 ENDIF A;
    A --> B; B --> extrude(twice()) C;$$, '{"h": 2}');
SELECT * FROM leaves($$field := 'a'; Lot --> @field := 'b' A; A --> extrude(attr(@field, 1)) B;$$, NULL, '{"a": 2, "b": 3}');

-- INLINE gives back the leaves, tagged with their symbols, and the rule goes on.
SELECT * FROM leaves($$h := 1; Lot --> INLINE @h := 3 Wing, translate(20, 0, 0) Wing, translate(40, 0, 0) ENDINLINE translate(0, 0, @h)
        { hasTag(%p, 'Roof') : Roofs, %rest : Others };
    Wing --> extrude(@h) { hasTag(%p, 'Top') : Roof, hasTag(%p, 'Side') %each : Wall }; Wall --> NIL;$$);
SELECT * FROM leaves($$Lot --> INLINE repeatX(5) { index(%p) = 1 : translate(0, 0, 1) } ENDINLINE Half;$$);
SELECT * FROM leaves($$Lot --> Before INLINE NIL ENDINLINE After;$$);
SELECT * FROM leaves($$Lot --> Up(3); Up(n integer) --> IF n > 0 THEN INLINE , translate(0, 0, 1) Up(n - 1) ENDINLINE ENDIF Stack;$$);
-- A rule that fails within it leaves its shape, and one that never ends fails the row.
SELECT * FROM leaves($$Lot --> INLINE A, extrude(1) ENDINLINE Both; A --> extrude(1 / 0) B;$$);
SELECT * FROM leaves($$Lot --> INLINE Lot ENDINLINE A;$$);
SELECT * FROM leaves($$Lot --> INLINE A ENDINLINE B; A --> A;$$);

CREATE TABLE lots AS SELECT id, lot(id * 11 + id / 3 * 20, 0) geom FROM generate_series(1, 6) id;
ALTER TABLE lots ADD PRIMARY KEY (id);
-- Its rules see what the rule itself sees. Their reports count, and their shapes are not traced.
SELECT pg3d_set_rules('city', 'asking', $$Lot --> Site; Site --> INLINE Part ENDINLINE Mass;
    Part --> Inner; Inner --> report('parts', 1) extrude(IF hasNear(%s, 'Site', 2) THEN random(8.0, 9.0) ELSE 2 ENDIF) Done;
    Mass --> report('tall', IF hasNear(%s, 'Mass', 2) THEN 1 ELSE 0 ENDIF) House;$$);
SELECT shapes FROM pg3d_generate('city', 'traced', 'asking', source => 'lots', trace => true);
SELECT iteration, symbol, count(*) FROM city.traced_shapes GROUP BY 1, 2 ORDER BY 1;
SELECT source_id, high, reports FROM built('traced') JOIN city.traced_features USING (source_id);
SELECT shapes FROM pg3d_generate('city', 'short', 'asking', source => 'lots', max_iterations => 3, boundary => ST_AsEWKT(lot(11)));
SELECT source_id, high FROM built('short');

-- In a shape that spans rows, each row's chance is its own.
SELECT pg3d_set_rules('city', 'together', $$layer all --> loadSource('lots') { true : All };
    All --> { true %row : STOC 50% extrude(1) 50% extrude(random(2.0, 3.0)) ENDSTOC INLINE Lift ENDINLINE House };
    Lift --> translate(0, 0, random(0.0, 1.0)) Lifted;$$);
SELECT shapes FROM pg3d_generate('city', 'six', 'together');
SELECT source_id, low, high FROM built('six');
\i test/sql/spine-end.psql
