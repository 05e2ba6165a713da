-- The forms of rule in section 3.2 of the PG3D thesis, on a lot of 10 x 6 m.
\i test/tools/sample.psql
-- A symbol names a snapshot, and the successor goes on. What follows the last symbol is lost.
SELECT * FROM sample.leaves($$Lot --> translate(vector3(0, 10, 20)) A scale(vector3(2, 2, 2)) B colorShape(rgba(255, 0, 0, 255)) C extrude(9);$$);
SELECT * FROM sample.leaves($$Lot --> A PUSH scale(vector3(2, 2, 2)) B POP colorShape(rgba(0, 0, 255, 100)) C;$$);
SELECT * FROM sample.leaves($$Lot --> translate(1, 1, 1) extrude(2);$$);

-- Rules overload, and attributes need no type.
SELECT * FROM sample.leaves($$axis := 'X'; paint := rgba(255, 205, 0); up := 4;
    Lot --> Part(vector3(2, 3, 1)) extrude(1.0) Part(5) Part(-1, 0);
    Part(factors vector3) --> scale(factors) Wide;
    Part(factor float) --> scale(factor, 0, factor) Tall;
    Part(x integer, y integer) --> IF x > 0 THEN NIL ELSIF x < 0 THEN translate(vector3(0, 0, @up)) rotate(90, @axis) color(@paint) Turned ENDIF;$$);

-- %s, %p and %v.
SELECT * FROM sample.leaves($$Lot --> extrude(45) Mass;
    Mass --> IF height(scope(%s)) > 30 THEN scale(vector3(0, 0, 30 / height(scope(%s)))) Capped ENDIF;$$);
SELECT * FROM sample.leaves($$Lot --> extrude(2) setPivot(vector3(5, 3, 0))
    colorPolygon(rgba(100, recd(%p, 'height'), 10 + x(pivot(%s)), 255), y(pivot(%s)) = 20 or top(normal(scope(%p)))) Out;$$);
CALL sample.run($$Lot --> extrude(12) colorVertex(rgba(100, 100, 0, 255), height(scope(%p)) > 10 and not top(normal(%v))) Out;$$);
SELECT color, count(*) FROM sample.g_shapes, pg3d_corners(mesh) GROUP BY 1 ORDER BY 1;

-- Selectors.
SELECT * FROM sample.leaves($$Lot --> extrude(12) { maxZ(scope(%p)) < 10 : Low };$$);
SELECT * FROM sample.leaves($$Lot --> sliceX([1, 2, %f], ['A', 'B', 'C']) sliceY([2, %f], ['D', 'E'])
    { ySize(scope(%p)) >= 3 : Long, area(%p) >= 4 : Large, %rest : Small };$$);

-- Transforms work about the pivot, along the scope's axes; those of polygons about each one's own origin.
SELECT o, bounds FROM unnest(ARRAY[
    'rotateShape(90, ''Z'')', 'rotate(90, ''y'')', 'rotate(vector3(90, 0, 90))', 'rotate(0, 0, 180)', 'setPivot(5, 3, 0) rotate(90, ''Z'')',
    'setPivot(vector3(10, 6, 0)) scaleShape(vector3(0.5, 0.5, 0))', 'rotate(90, ''Z'') scale(2, 1, 1)', 'rotate(90, ''Z'') translateShape(vector3(1, 0, 0))',
    'sliceX([4, %f], [''A'', ''B'']) rotatePolygon(-90, ''Y'', hasTag(%p, ''B''))', 'sliceX([4, %f], [''A'', ''B'']) scalePolygon(vector3(0.5, 0, 0), true)',
    'sliceX([4, %f], [''A'', ''B'']) scalePolygon(1, area(%p) / 12, 1)', 'sliceX([4, %f], [''A'', ''B'']) translatePolygon(normal(%p) * area(%p), true)']) o,
    sample.leaves(format('Lot --> %s Out;', o));

-- Tags.
SELECT o, sample.value('[hasTag(firstPolygon(%s), ''Lot.Top''), hasTag(firstPolygon(%s), ''Yard'')]', 'addTag(''Yard'') extrude(1) ' || o)
FROM unnest(ARRAY['', 'clearAllTags()', 'clearAllTags(false)', 'clearAllTags([''Top''])', 'clearAllTags([''Lot.Yard''], top(normal(%p)))']) o;

-- A shape knows what it came from, as that was named.
CALL sample.run($$Lot --> extrude(3) setPivot(1, 2, 3) Mass; Mass --> translate(0, 0, 9) { hasTag(%p, 'Side') %each : Wall };
    Wall --> report('from', symbol(parent(%s)) || ' ' || symbol(parent(parent(%s))) || ' ' || iterationLevel(parent(%s)) || ' ' || pivot(parent(%s)))
             report('volumes', volume(parent(%s))) report('rise', minZ(scope(%s)) - minZ(scope(parent(%s))));$$);
SELECT reports FROM sample.g_features;

-- A rule may wait for a later iteration by naming its own symbol.
CALL sample.run($$Lot --> IF iterationLevel(%s) > 2 THEN Done ELSE Lot ENDIF;$$);
SELECT symbol, iteration FROM sample.g_shapes;
DROP SCHEMA sample CASCADE;
