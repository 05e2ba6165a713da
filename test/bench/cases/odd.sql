-- Very small work, and work of odd shapes. Each odd one is timed at two sizes, ten times apart.
SELECT pg3d_set_rules('p', 'blocks', $$Lot --> extrude(double(record(%p), 'height')) Block;$$);
CREATE TABLE one AS SELECT * FROM footprints WHERE id = 1;
SELECT pg3d_generate('p', 'warm', 'blocks', 'one');
SELECT count(*) FROM one, pg3d_derive('p', 'blocks', geom, '{"height": 9}');
-- time: one building through pg3d_derive
SELECT count(*) FROM one, pg3d_derive('p', 'blocks', geom, '{"height": 9}');
-- time: one building through pg3d_generate
SELECT pg3d_generate('p', 'one', 'blocks', 'one');

CREATE FUNCTION star(points integer) RETURNS geometry RETURN (
    SELECT ST_SetSRID(ST_MakePolygon(ST_MakeLine(ST_Point(500000 + radius * cos(angle), 4500000 + radius * sin(angle)) ORDER BY n)), 32629)
    FROM generate_series(0, points) n, LATERAL (SELECT 2 * pi() * (n % points) / points, points / 10 + n % 2 * 3) p (angle, radius));
CREATE TABLE small_star AS SELECT star(5000) AS geom;
CREATE TABLE large_star AS SELECT star(50000) AS geom;
SELECT pg3d_set_rules('p', 'star', $$Lot --> sliceX([%f, %f, %f], ['A', 'B', 'C']) extrude(9) { hasTag(%p, 'Side') %each : Wall, %rest : Cap };$$);
-- time: an outline of 5,000 points
SELECT pg3d_generate('p', 'small_star', 'star', 'small_star');
-- time: an outline of 50,000 points
SELECT pg3d_generate('p', 'large_star', 'star', 'large_star');
-- ratio: an outline of 50,000 points / an outline of 5,000 points

CREATE TABLE small_layer AS SELECT * FROM lots(5000);
CREATE TABLE large_layer AS SELECT * FROM lots(50000);
SELECT pg3d_set_layer('p', name, format($$loadSource('%s') Lot$$, name)) FROM unnest('{small_layer,large_layer}'::text[]) name;
-- time: 5,000 rows in one shape
SELECT pg3d_generate('p', 'small_layer', 'blocks', layers => '{small_layer}');
-- time: 50,000 rows in one shape
SELECT pg3d_generate('p', 'large_layer', 'blocks', layers => '{large_layer}');
-- ratio: 50,000 rows in one shape / 5,000 rows in one shape

CREATE FUNCTION chain(rules integer) RETURNS text RETURN (
    SELECT string_agg(format('R%s --> IF width(scope(%%s)) > 1 THEN translate(0, 0, 0.01) R%s ENDIF;', n, n + 1), E'\n') FROM generate_series(1, rules) n);
CREATE TABLE thousand AS SELECT * FROM lots(1000);
-- time: compiling 500 rules
SELECT pg3d_set_rules('p', 'long', chain(500));
SELECT pg3d_set_rules('p', 'short', chain(50));
-- time: 1,000 rows through 50 rules
SELECT pg3d_generate('p', 'short', 'short', 'thousand');
-- time: 1,000 rows through 500 rules
SELECT pg3d_generate('p', 'long', 'long', 'thousand');
-- ratio: 1,000 rows through 500 rules / 1,000 rows through 50 rules
