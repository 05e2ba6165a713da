\i test/sql/spine-begin.psql
CREATE TABLE lots (id integer PRIMARY KEY, geom geometry);
INSERT INTO lots VALUES (1, lot()), (2, ST_Collect(lot(100), lot(120))), (3, lot(1000));
CREATE TABLE city.fences AS SELECT 7 AS id, here('LINESTRING(0 -5,10 -5)') AS geom;
CREATE FUNCTION made(layers text[] = NULL, boundary text = NULL, rules text = 'block') RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_generate('city', 'g', rules, layers => layers, boundary => boundary, replace => true);
    RETURN QUERY SELECT format('%s: %s of %s, iteration %s, %s m2, polygons of %s', s.layer, s.symbol, coalesce(s.source_id, 'several'),
                               iteration, short(pg3d_area(mesh)),
                               (SELECT string_agg(DISTINCT source_id, ' ') FROM city.g_polygons WHERE shape_id = s.id))
                 FROM city.g_shapes s ORDER BY s.layer, s.source_id, s.id;
END $$;
SELECT made();

-- A shape for each row, for each polygon, or for the whole table.
SELECT pg3d_set_layer('city', 'rows', $$loadSource('LOTS') { true %row : Lot }$$),
       pg3d_set_layer('city', 'each', $$loadSource('lots') translate(0, 0, 1) { true %each : Part };$$),
       pg3d_set_layer('city', 'whole', $$loadSource('lots') Lot$$),
       pg3d_set_layer('city', 'fences', $$loadCustomSource('fences', key => 'id') extrude(2) { true %row : Fence }$$);
SELECT made();
SELECT made('{fences}');
SELECT made('{missing}');
SELECT made('{}');
SELECT pg3d_generate('city', 'h', 'block', source => 'lots', layers => '{rows}');

-- A boundary, in any CRS, takes whole rows that meet it. This one's box holds the first lot, and it does not.
SELECT pg3d_set_boundary('city', 'wedge', ST_Transform(here('POLYGON((-10 100,-10 110,105 110,105 -10,-10 100))'), 4326)),
       pg3d_set_layer('city', 'near', $$loadSource('lots', @b_wedge) { true %row : Lot }$$);
SELECT made('{near}');
SELECT source_id FROM city.g_features;
SELECT made('{rows,whole}', 'wedge');
SELECT made('{rows}', ST_AsEWKT(lot(995)));
SELECT made('{rows}', 'missing');
SELECT pg3d_drop_boundary('city', 'wedge');
SELECT made('{near}');

-- A layer must fit the rules that it is run with.
SELECT pg3d_set_layer('city', 'odd', $$loadSource('lots') { true %row : Lot(1) }$$);
SELECT made('{odd}');
SELECT pg3d_set_layer('city', 'lost', $$loadSource('gone') { true %row : Lot }$$);
SELECT made('{lost}');

-- A rule set's own layers run besides the source. An empty name loads nothing.
SELECT pg3d_set_rules('city', 'own', $$edges := '';
    layer edges --> loadSource(@edges) { true %row : Edge };
    Lot --> Plot;$$);
SELECT features FROM pg3d_generate('city', 'own', 'own', source => 'lots');
SELECT features FROM pg3d_generate('city', 'own', 'own', source => 'lots', params => '{"edges": "city.fences"}', replace => true);
SELECT layer, symbol, count(*) FROM city.own_shapes GROUP BY 1, 2 ORDER BY 1;
\i test/sql/spine-end.psql
