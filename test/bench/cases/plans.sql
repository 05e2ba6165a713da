-- Plans, lines and zoning: on many small outlines, and on one huge one at two sizes, ten times apart.
CREATE TABLE parcels AS SELECT * FROM footprints ORDER BY id LIMIT 20000;
CREATE FUNCTION make(successor text, source text) RETURNS void LANGUAGE sql AS $$
    SELECT pg3d_set_rules('p', 'r', 'Start --> Lot; Lot --> ' || successor || ' Out;');
    SELECT pg3d_generate('p', 'g', 'r', source, store => 'merged', replace => true, on_problem => 'error');
$$;
SELECT make('', 'parcels');
-- time: 20,000 outlines, unchanged
SELECT make('', 'parcels');
-- time: 20,000 outlines: offset in
SELECT make('offset(-1.5)', 'parcels');
-- time: 20,000 outlines: offset out
SELECT make('offset(1)', 'parcels');
-- time: 20,000 outlines: planU
SELECT make('planU(3, 3, 3)', 'parcels');
-- time: 20,000 outlines: innerRectangle
SELECT make('innerRectangle()', 'parcels');
-- time: 20,000 outlines: subdivide
SELECT make('subdivide(30)', 'parcels');
-- time: 20,000 outlines: triangulate
SELECT make('triangulate()', 'parcels');
-- time: 20,000 outlines: scatter and insert
SELECT make('scatter(5, 1) insert(@m_bench)', 'parcels');
-- time: 20,000 outlines: zoning
SELECT pg3d_generate('p', 'zoned', 'zoning', 'parcels', params => '{"setback": 1, "far": 1}', store => 'merged');

CREATE FUNCTION grid(side integer) RETURNS TABLE (geom geometry) LANGUAGE sql AS $$
    SELECT ST_MakeLine(ARRAY[ST_Point(x, y), ST_Point(x + dx / 2 + 3, y + dy / 2 + 3), ST_Point(x + dx, y + dy)])
    FROM generate_series(500000, 499999 + 80 * side, 80) x, generate_series(0, 80 * side - 1, 80) y,
         (VALUES (80, 0), (0, 80)) way (dx, dy)
$$;
CREATE TABLE roads AS SELECT * FROM grid(100);
CREATE TABLE network AS SELECT ST_Collect(geom) AS geom FROM roads;
-- time: 20,000 roads in one shape: widen
SELECT make('widen(6)', 'network');
-- time: 20,000 roads in rows: widen and share
SELECT make($$widen(6, 'Lot') Strip; Strip --> share('Strip')$$, 'roads');

CREATE FUNCTION coast(points integer) RETURNS geometry RETURN (
    SELECT ST_MakePolygon(ST_MakeLine(ST_Point(500000 + radius * cos(angle), radius * sin(angle)) ORDER BY n))
    FROM generate_series(0, points) n, LATERAL (SELECT 2 * pi() * (n % points) / points) a (angle),
         LATERAL (SELECT points / 5 * (1 + sin(7 * angle) / 5) + sin((n % points) ^ 2) / 2) r (radius));
CREATE FUNCTION sieve(side integer) RETURNS geometry RETURN (
    SELECT ST_MakePolygon(ST_ExteriorRing(ST_MakeEnvelope(500000, 0, 500005 + 10 * side, 5 + 10 * side)),
                          array_agg(ST_ExteriorRing(ST_Expand(ST_Point(499997 + 10 * x, 10 * y - 3 + sin(x)), 2))))
    FROM generate_series(1, side) x, generate_series(1, side) y);
CREATE TABLE small_coast AS SELECT coast(2000) AS geom;
CREATE TABLE large_coast AS SELECT coast(20000) AS geom;
CREATE TABLE small_sieve AS SELECT sieve(10) AS geom;
CREATE TABLE large_sieve AS SELECT sieve(32) AS geom;
\set all 'PUSH offset(-1.5) A POP PUSH offset(1) B POP PUSH innerRectangle() C POP PUSH subdivide(area(%p) / 500) D POP '
\set all :all 'PUSH repeatX(width(scope(%p)) / 100) E POP PUSH cleanup(0.3) F POP PUSH along(5) G POP triangulate()'
-- time: eight operations on 2,000 points
SELECT make(:'all', 'small_coast');
-- time: eight operations on 20,000 points
SELECT make(:'all', 'large_coast');
-- ratio: eight operations on 20,000 points / eight operations on 2,000 points
-- time: eight operations on 100 holes
SELECT make(:'all', 'small_sieve');
-- time: eight operations on 1,024 holes
SELECT make(:'all', 'large_sieve');
-- ratio: eight operations on 1,024 holes / eight operations on 100 holes
