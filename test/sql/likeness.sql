-- Like shapes share a derivation. The result is what deriving each gives, which a draw that changes nothing forces.
\i test/sql/spine-begin.psql
CREATE TABLE lots AS SELECT id, ST_Rotate(lot(id * 50), id * 0.7, ST_Centroid(lot(id * 50))) geom FROM generate_series(1, 3) id;
ALTER TABLE lots ADD PRIMARY KEY (id);
CREATE FUNCTION outline(generation text) RETURNS TABLE (id bigint, what text, geom geometry) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format('SELECT id, ROW(parent_id, symbol, iteration, line, leaf, (SELECT array_agg(ROW(c.color, round(c.u::numeric, 4), round(c.v::numeric, 4))) FROM pg3d_corners(mesh) c))::text, geom FROM city.%I',
                                generation || '_shapes');
END $$;
CREATE FUNCTION compare(tile text, trace boolean = true, store text = 'shapes', OUT shapes bigint, OUT same boolean, OUT problems bigint, OUT calls_agree boolean)
LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE
    rules text := $r$Lot --> extrude(9) { hasTag(%%p, 'Side') %%each : Wall }; Wall --> %s repeatY(3) repeatX(2) { true %%each : Tile(2) };
        Tile(n float) --> %s sliceX([%%f, 1, %%f], ['A', 'B', 'A']) { hasTag(%%p, 'B') : Pane, %%rest %%each : Pier };
        Pane --> %s; Pier --> NIL$r$;
    laid text := CASE WHEN tile ~ 'laid' THEN 'setUV(1.3, 1.3)' ELSE '' END;
BEGIN
    PERFORM pg3d_set_rules('city', 'shared', format(rules, laid, '', tile) || ';'),
            pg3d_set_rules('city', 'each', format(rules, laid, 'unused := random(1, 2)', tile) || ';');
    SELECT g.problems INTO problems FROM pg3d_generate('city', 'shared', 'shared', 'lots', trace => trace, store => store, replace => true) g;
    PERFORM pg3d_generate('city', 'each', 'each', 'lots', trace => trace, store => store, replace => true);
    SELECT count(*), bool_and(coalesce(a.what = b.what AND ST_HausdorffDistance(a.geom, b.geom) < 1e-7 AND abs(ST_ZMax(a.geom) - ST_ZMax(b.geom)) < 1e-7, false))
    INTO shapes, same FROM outline('shared') a FULL JOIN outline('each') b USING (id);
    calls_agree := NOT EXISTS (SELECT rule, calls, p.shapes FROM pg3d_profile('city', 'shared') p EXCEPT SELECT rule, calls, p.shapes FROM pg3d_profile('city', 'each') p);
END $$;
SELECT tile, c.* FROM unnest(ARRAY[
    'extrude(0.1) color(''red'') setUV(0.7, 0.7) { true %each : Part } Whole', 'laid := 1 Glass', 'extrude(1 / 0) Glass', '',
    'extrude(0.1 + minZ(scope(%s))) Glass']) tile, compare(tile) c;
SELECT * FROM compare('extrude(0.1) { true %each : Part }', false);
SELECT * FROM compare('extrude(0.1) { true %each : Part }', false, 'merged');
\i test/sql/spine-end.psql
