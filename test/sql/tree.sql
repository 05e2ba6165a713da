-- The derivation tree, and the limits on its growth.
\i test/tools/sample.psql
INSERT INTO sample.lot VALUES (2, 'Shed', '3', ST_MakeEnvelope(20, 0, 24, 3));
\set rules 'Lot --> extrude(3) { hasTag(%p, ''Side'') %each : Wall, hasTag(%p, ''Top'') : Roof }; Wall --> sliceY([1, %f], [''A'', ''B'']) { true %each : Band };'
CALL sample.run(:'rules');
SELECT count(*) FROM pg3d_city_at('sample', 'g', 1);
CALL sample.run(:'rules' || $$layer paths --> loadSource('sample.lot') { true %row : Path };$$, trace => true);
SELECT layer, symbol, iteration, leaf, count(*) FROM sample.g_shapes GROUP BY 1, 2, 3, 4 ORDER BY 1, 3, 2;
SELECT k, symbol, count(*) FROM generate_series(1, 4) k, pg3d_city_at('sample', 'g', k) GROUP BY 1, 2 ORDER BY 1, 2;

-- For every shape, descendants and ancestors agree with parent_id.
WITH RECURSIVE pairs (above, below) AS (
    SELECT parent_id, id FROM sample.g_shapes WHERE parent_id IS NOT NULL
    UNION SELECT above, id FROM pairs JOIN sample.g_shapes ON parent_id = below)
SELECT count(*) AS pairs,
       array_agg((above, below) ORDER BY above, below) = ARRAY(
           SELECT (s.id, d.id) FROM sample.g_shapes s, pg3d_descendants('sample', 'g', s.id) d ORDER BY 1) AS descendants,
       array_agg((above, below) ORDER BY above, below) = ARRAY(
           SELECT (a.id, s.id) FROM sample.g_shapes s, pg3d_ancestors('sample', 'g', s.id) a ORDER BY 1) AS ancestors
FROM pairs;
SELECT symbol FROM pg3d_ancestors('sample', 'g', (SELECT max(id) FROM sample.g_shapes WHERE symbol = 'Band'));
SELECT count(*) AS "of no shape" FROM pg3d_descendants('sample', 'g', 0);

-- Stopping after an iteration gives the city as of that one.
SELECT shapes, iterations FROM pg3d_generate('sample', 'short', 'r', 'sample.lot', max_iterations => 2);
SELECT ARRAY(SELECT ST_AsBinary(geom) FROM sample.short_shapes ORDER BY 1)
     = ARRAY(SELECT ST_AsBinary(geom) FROM pg3d_city_at('sample', 'g', 2) ORDER BY 1) AS same;

-- A result is a source: walls of 3 x 32 and 3 x 14 m, thickened by 0.5 m.
CREATE TABLE sample.walls AS SELECT * FROM sample.short_polygons WHERE symbol = 'Wall';
SELECT pg3d_set_rules('sample', 'thick', $$Face --> IF attr('symbol') = 'Wall' THEN extrude(0.5) Slab ELSE NIL ENDIF;$$);
SELECT t, shapes FROM unnest('{sample.short_shapes,sample.short_polygons,sample.walls}'::text[]) t,
    pg3d_generate('sample', 'next', 'thick', t, replace => true);
SELECT round(sum(pg3d_volume(mesh))::numeric, 6) AS volume FROM sample.next_shapes;
SELECT shapes FROM pg3d_generate('sample', 'short', 'thick', 'sample.short_shapes', replace => true);

-- A row that runs away keeps its first shape, and the others are built.
CREATE FUNCTION sample.runaway(rules text) RETURNS TABLE (leaves text, problem text) LANGUAGE plpgsql AS $$
BEGIN
    CALL sample.run('Lot --> IF area(%s) > 50 THEN Grow ELSE Fine ENDIF; ' || rules);
    RETURN QUERY SELECT string_agg(symbol, ' ' ORDER BY source_id), (SELECT min(rule || ': ' || message) FROM sample.g_problems)
    FROM sample.g_shapes;
END $$;
SELECT * FROM sample.runaway('Grow --> Grow;');
SELECT * FROM sample.runaway('Grow --> IF iterationLevel(%s) < 40 THEN Grow Grow ENDIF;');
SELECT leaves, problem ~ '^Grow: .*limit' AS named FROM sample.runaway('Grow --> extrude(1) Grow;');
SELECT * FROM sample.runaway('Grow --> Text(''ab''); Text(t text) --> Text(t || t);');

-- A tower of 250 floors with 100 windows a side is within the limits.
SELECT pg3d_set_rules('sample', 'tower', $$Lot --> scale(30, 50, 1) extrude(750) { hasTag(%p, 'Side') %each : Wall };
    Wall --> repeatY(3) { true %each : Floor }; Floor --> repeatX(3) { true %each : Bay }; Bay --> extrude(-0.2) Window;$$);
SELECT count(*) AS shapes, round(sum(pg3d_area(mesh))) AS area FROM sample.lot, pg3d_derive('sample', 'tower', lot.geom) WHERE id = 1;
DROP SCHEMA sample CASCADE;
