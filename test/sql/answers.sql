\set ECHO none
\i test/sql/scale-begin.psql
\set ECHO all
-- Whether a boundary reads all rows as context, and how many of its rows differ from the whole's.
CREATE FUNCTION part(rules text, source text = 'lots', OUT everything boolean, OUT differences bigint) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_set_rules('s', 'r', rules || $r$ Home --> report('n', countNear(%s, 'Ball', 1)) Done;$r$);
    PERFORM pg3d_generate('s', 'whole', 'r', source => source, replace => true);
    PERFORM pg3d_generate('s', 'part', 'r', source => source, boundary => ST_AsEWKT(lot(0, 0, 5)), replace => true);
    SELECT (state #>> '{surroundings,0}')::float8 < 0 INTO everything FROM pg3d_generations WHERE name = 'part';
    SELECT count(*) FILTER (WHERE p.reports <> w.reports) INTO differences FROM part_features p JOIN whole_features w USING (source_id);
    IF (SELECT reports ->> 'n' FROM part_features) = '0' THEN
        RAISE 'no ball arrived';
    END IF;
END $$;

-- A shape is seen however far it is thrown. Only where the rules prove no bound are all rows read.
CREATE TABLE far (id integer PRIMARY KEY, dx float8, geom geometry);
INSERT INTO far VALUES (1, 0, lot(0, 0)), (2, -300, lot(300, 0)), (3, 0, lot(9000, 0));
SELECT part($$Lot --> Home IF attr('id', 0) = 2 THEN translate(attr('dx', 0.0), 0, 0) Ball ENDIF;$$, 'far');
SELECT part($$Lot --> Home IF attr('id', 0) = 2 THEN translate(-300, 0, attr('dx', 0.0) * 0) Ball ENDIF;$$, 'far');
SELECT part($$by := 100; back(n float) := -n * @by; Lot --> Home Throw(clamp(attr('id', 0) * 3 - 3, 0, 3));
              Throw(n float) --> d := back(n) IF n > 0 THEN translate(vector3(d, 0, 0)) Ball ENDIF;$$, 'far');
SELECT part($$by := 0.0; Lot --> Home @by := attr('dx', 0.0) IF @by < 0 THEN translate(@by, 0, 0) Ball ENDIF;$$, 'far');
SELECT part($$Lot --> Wait(40) Roll(attr('dx', 0.0)); Wait(n integer) --> IF n > 0 THEN Wait(n - 1) ELSE Home ENDIF;
              Roll(left float) --> translate(-10, 0, 0) IF left < -10 THEN Roll(left + 10) ELSIF left < 0 THEN Ball ENDIF;$$, 'far');
SELECT part($$Lot --> Home IF attr('id', 0) = 2 THEN translate(attr('dx', 0.0), 0, 0) requireWithin(300) Ball ENDIF;$$, 'far');
SELECT part($$Lot --> Home PUSH scale(99, 1, 1) Other POP IF attr('id', 0) = 2 THEN translate(-300, 0, 0) Ball ENDIF;$$, 'far');
SELECT FROM pg3d_set_rules('s', 'r', $$Lot --> translate(3, 4, 50) requireWithin(3.5) Ball;$$);
SELECT FROM pg3d_generate('s', 'strict', 'r', source => 'far', on_problem => 'error');

-- An extrusion stays over a level row, but not over an upright one.
SELECT part($$Lot --> Home extrude(attr('height', 9)) Ball;$$);
INSERT INTO far VALUES (4, 400, 'SRID=32629;POLYGON Z((532400 4555000 0,532400 4555000 9,532400 4555010 9,532400 4555010 0,532400 4555000 0))');
SELECT part($$Lot --> Home IF attr('id', 0) = 4 THEN extrude(attr('dx', 0.0)) Ball ENDIF;$$, 'far');

-- So does a preview.
SELECT FROM pg3d_set_rules('s', 'r', $$Lot --> Home IF attr('id', 0) = 2 THEN translate(attr('dx', 0.0), 0, 0) Ball ENDIF;
                                       Home --> IF hasNear(%s, 'Ball', 1) THEN Hit Hit ELSE Missed ENDIF;$$);
SELECT convert_from(content, 'UTF8')::jsonb #> '{generation,shapes}'
FROM pg3d_preview('s', 'r', source => 'far', boundary => ST_AsEWKT(lot(0, 0, 5))) WHERE path = 'preview.json';

-- The library's rules prove their bounds.
CREATE TABLE ways AS SELECT 'residential' AS highway, ST_Boundary(lot(-20, -20, 400)) AS geom;
SELECT FROM pg3d_generate('s', 'lib', 'osm_buildings', source => 'lots', boundary => ST_AsEWKT(lot(0, 0, 5)), params => '{"lod": 3, "roads": "ways"}');
SELECT (state #>> '{surroundings,0}')::float8 > 531000 FROM pg3d_generations WHERE name = 'lib';
SELECT FROM pg3d_generate('s', 'lib', 'osm_city', boundary => ST_AsEWKT(lot(0, 0, 5)), replace => true,
                          params => '{"lod": 3, "buildings": "lots", "roads": "ways", "margin": 0}');
SELECT (state #>> '{surroundings,0}')::float8 > 525000 FROM pg3d_generations WHERE name = 'lib';

-- A layer that is one shape is the same shape within a boundary. What has no row is taken if it meets the boundary.
SELECT FROM pg3d_set_rules('s', 'one', $$layer all --> loadSource('lots') All;
    All --> PUSH extrude(numPolygons(%s)) { true %row : Tower } POP extent(5) repeatX(100) { true %each : Field };$$);
SELECT FROM pg3d_generate('s', 'one', 'one', boundary => ST_AsEWKT(lot(0, 0, 5)));
SELECT symbol, source_id, ST_ZMax(geom), round(ST_YMax(geom) - ST_YMin(geom)) FROM one_shapes ORDER BY 1;

-- A boundary takes the rows that ST_Intersects does, whatever its kind, thickness and CRS.
CREATE TABLE degrees AS SELECT id, height, ST_Transform(geom, 4326) AS geom FROM lots;
CREATE TABLE edges (boundary geometry);
INSERT INTO edges VALUES (lot(20, 10, 30)), (ST_Centroid(lot(0, 0))), (ST_MakeLine(ST_Centroid(lot(0, 0)), ST_Centroid(lot(280, 475)))),
    (ST_Buffer(ST_MakeLine(ST_Centroid(lot(0, 0)), ST_Centroid(lot(280, 0))), 1e-7)), (ST_Translate(lot(0, 0), 0, -10 - 1e-8)),
    (ST_Collect(lot(0, 0, 50), lot(15, 0, 80))), (ST_Difference(ST_Expand(lot(100, 100), 90), ST_Expand(lot(100, 100), 60))),
    (ST_MakeEnvelope(-170, -80, 170, 80, 4326)), ((SELECT geom FROM degrees WHERE id = 2));
SELECT source, count(*), sum(features), bool_and(features = (
           SELECT count(*) FROM (SELECT 'lots', geom FROM lots UNION ALL SELECT 'degrees', geom FROM degrees) t (name, geom)
           WHERE CASE WHEN name = source THEN ST_Intersects(geom, ST_UnaryUnion(ST_Transform(boundary, ST_SRID(geom)))) END))
FROM edges, unnest('{lots,degrees}'::text[]) source,
     pg3d_generate('s', 'edge', 'plain', source => source, boundary => boundary::text, store => 'shapes', replace => true)
WHERE ST_XMin(boundary) > -100 OR source = 'degrees' GROUP BY 1 ORDER BY 1;
CREATE VIEW street AS SELECT * FROM lots WHERE id < 20;
SELECT features FROM pg3d_generate('s', 'edge', 'plain', source => 'street', boundary => pg3d_sample_area('street'), replace => true);
SELECT FROM pg3d_generate('s', 'edge', 'plain', source => 'degrees', boundary => 'POLYGON((-20 30,0 30,0 50,-20 30))', replace => true);
SELECT FROM pg3d_generate('s', 'edge', 'plain', source => 'lots', boundary => 'POLYGON((-8.7 41,-8.5 41,-8.5 41.2,-8.7 41))', replace => true);

-- Longitudes from 0 to 360.
CREATE TABLE east AS SELECT id, height, ST_ShiftLongitude(geom) AS geom FROM degrees WHERE id < 60;
CALL pg3d_generate_tiles('s', 'east', 'walls', source => 'east', key => 'id', tile_size => 60);
SELECT differences('east');
DELETE FROM east WHERE id = 4;
SELECT rederived > 0, differences('east') FROM pg3d_refresh('s', 'east');
SELECT features FROM unnest(ARRAY[ST_Expand(lot(0, 0), 1), ST_Transform(ST_Expand(lot(0, 0), 1), 4326)]) b,
    pg3d_generate('s', 'east', 'walls', source => 'east', boundary => b::text, replace => true);

CREATE TABLE eastern_tin AS SELECT ST_Force3D(ST_ShiftLongitude(ST_Transform(ST_Expand(lot(0, 0), 900), 4326)), 40) AS geom;
SELECT FROM pg3d_set_rules('s', 'r', $$Lot --> placePolygonOnSurface('eastern_tin') Flat;$$);
SELECT problems FROM pg3d_generate('s', 'east', 'r', source => 'east', replace => true);
SELECT DISTINCT round(ST_ZMax(geom)) FROM east_shapes;

-- A row far outside the CRS fails a refresh as it does a whole run. In a later layer it is listed.
SELECT FROM pg3d_generate('s', 'wide', 'plain', source => 'degrees', key => 'id');
INSERT INTO degrees VALUES (900, 9, ST_MakeEnvelope(33, 35, 33.0002, 35.0002, 4326));
SELECT FROM pg3d_refresh('s', 'wide');
SELECT FROM pg3d_set_rules('s', 'r', $$layer more --> loadSource('degrees', key => 'id') { true %row : Lot }; Lot --> Flat;$$);
SELECT FROM pg3d_generate('s', 'wide', 'r', source => 'lots', replace => true, workers => 1);
SELECT layer, source_id, kind, message FROM wide_problems;

-- Six runaway rows in 400 pass in every kind of run.
SELECT FROM pg3d_set_rules('s', 'r', $$Lot --> IF attr('note', '') = 'bad' THEN Loop ELSE Fine ENDIF;
    Loop --> report('n' || iterationLevel(%s), 1) Loop;$$);
SELECT FROM pg3d_generate('s', 'bad', 'r', source => 'lots');
UPDATE lots SET note = 'bad' WHERE id < 6;
SELECT rederived, differences('bad') FROM pg3d_refresh('s', 'bad');
SELECT problems FROM pg3d_generate('s', 'bad', 'r', source => 'lots', boundary => ST_AsEWKT(lot(0, 0, 75)), replace => true);
CALL pg3d_generate_tiles('s', 'bad', 'r', source => 'lots', tile_size => 100, replace => true);
UPDATE lots SET note = 'bad' WHERE id < 50;
SELECT FROM pg3d_refresh('s', 'bad', workers => 0);

-- Tiles never mix two states of a table that a rule's function reads, and a refresh sees it change.
CREATE TABLE zoning AS SELECT 5.0::float8 AS most;
CREATE FUNCTION allowed(n float8) RETURNS float8 LANGUAGE sql IMMUTABLE AS 'SELECT most FROM s.zoning';
CREATE FUNCTION hidden(n float8, OUT most float8) LANGUAGE plpgsql STABLE AS $$BEGIN EXECUTE 'TABLE s.zon' || 'ing' INTO most; END$$;
SELECT FROM pg3d_set_rules('s', 'named', $$Lot --> extrude(s.allowed(area(%s))) Block;$$),
            pg3d_set_rules('s', 'unnamed', $$Lot --> extrude(s.hidden(area(%s))) Block;$$) u;
SELECT FROM pg3d_generate('s', 'zoned', 'named', source => 'lots');
CALL pg3d_generate_tiles('s', 'named', 'named', source => 'lots', tile_size => 200, max_tiles => 2);
CALL pg3d_generate_tiles('s', 'unnamed', 'unnamed', source => 'lots', tile_size => 200, max_tiles => 2);
UPDATE zoning SET most = 7;
CALL pg3d_generate_tiles('s', 'named', 'named', source => 'lots', tile_size => 200);
CALL pg3d_generate_tiles('s', 'unnamed', 'unnamed', source => 'lots', tile_size => 200);
SELECT DISTINCT ST_ZMax(geom) FROM unnamed_shapes;
SELECT reason FROM pg3d_refresh('s', 'zoned');

-- A share catches up with an edit that is made while it runs. Columns may have any name.
CREATE TABLE odd AS SELECT id, height, 1 AS pg3d_key, 2 AS pg3d_geom, 3 AS pg3d_x, geom FROM lots;
SELECT FROM pg3d_set_rules('s', 'r', $$Lot --> extrude(attr('height', 0) + attr('pg3d_key', 0) * attr('pg3d_geom', 0)) Block;$$);
CALL pg3d_generate_tiles('s', 'odd', 'r', source => 'odd', key => 'id');
SELECT differences('odd');
CALL pg3d_generate_tiles('s', 'half', 'r', source => 'odd', key => 'id', tile_size => 100, shares => 2, max_tiles => 3);
UPDATE odd SET height = 50;
CALL pg3d_generate_tiles('s', 'half', 'r', source => 'odd', key => 'id', tile_size => 100, shares => 2);
SELECT DISTINCT ST_ZMax(geom) FROM half_shapes;

-- An export says when it, or a level of detail, is behind. Attributes outlast a new column in a source without a key.
CREATE TABLE keyless AS SELECT 'oak' AS wood, height, geom FROM lots WHERE id = 7;
SELECT FROM pg3d_generate('s', 'near', 'plain', source => 'keyless'), pg3d_generate('s', 'rough', 'plain', source => 'keyless') r;
SELECT pg3d_is_behind('s', 'near'), count(*) FROM pg3d_export('s', 'near', 'glb');
ALTER TABLE keyless ADD note text;
SELECT convert_from(content, 'UTF8') LIKE '%"wood":"oak"%' FROM pg3d_export('s', 'near', 'cityjson', attributes => '{wood}');
SELECT FROM pg3d_refresh('s', 'near');
SELECT count(*) > 0 FROM pg3d_export('s', 'near', '3dtiles', lods => '{rough}', globe => false);
DROP TABLE keyless;
SELECT count(*) FROM pg3d_export('s', 'near', 'glb');

-- A compound CRS without a code keeps its vertical datum, and a missing grid is named.
INSERT INTO spatial_ref_sys (srid, srtext)
SELECT 900950, format('COMPD_CS["both",%s,VERT_CS["%s",VERT_DATUM["%s",2005,AUTHORITY["EPSG","5103"]],UNIT["metre",1],'
                      'AXIS["Up",UP],AUTHORITY["EPSG","5703"]]]',
                      regexp_replace(srtext, 'TOWGS84[^]]*],', ''), 'NAVD88 height', 'North American Vertical Datum 1988')
FROM spatial_ref_sys WHERE srid = 26918;
CREATE TABLE raised AS SELECT 9 AS height, ST_Force3D(ST_MakeEnvelope(585000, 4510000, 585010, 4510010, 900950), 20) AS geom;
SELECT FROM pg3d_generate('s', 'raised', 'plain', source => 'raised');
DO $$
DECLARE
    said text;
BEGIN
    BEGIN
        SELECT convert_from(content, 'UTF8')::jsonb #>> '{asset,extras,heights}' || ', which has its grid.tif' INTO said
        FROM pg3d_export('s', 'raised', '3dtiles', paths => '{tileset.json}');
    EXCEPTION WHEN invalid_parameter_value THEN
        said := SQLERRM;
    END;
    RAISE NOTICE '% %', said ~ 'NAVD88', said ~ '\.(tif|gtx|bin)';
END $$;
SELECT convert_from(content, 'UTF8')::jsonb #>> '{metadata,referenceSystem}' FROM pg3d_export('s', 'raised', 'cityjson');
DELETE FROM spatial_ref_sys WHERE srid = 900950;

-- Only the leader reads a ground that is parallel unsafe.
CREATE FUNCTION leader_only() RETURNS float8 LANGUAGE plpgsql STABLE PARALLEL UNSAFE AS $$
BEGIN
    RETURN 3;
EXCEPTION WHEN OTHERS THEN -- which no parallel operation may begin
    RETURN 0;
END $$;
CREATE VIEW land AS SELECT ST_Force3D(ST_Expand(lot(0, 0), 900), leader_only()) AS geom;
SELECT FROM pg3d_set_rules('s', 'r', $$Lot --> placePolygonOnSurface('land') Flat;$$);
SELECT problems FROM pg3d_generate('s', 'grounded', 'r', source => 'lots', workers => 2);
SELECT DISTINCT ST_ZMax(geom) FROM grounded_shapes;

-- Endless recursion through context stops long before 500 passes over all rows. A long chain that ends does not.
CREATE SEQUENCE calls;
CREATE FUNCTION counted(n float8) RETURNS float8 LANGUAGE sql RETURN nextval('s.calls') * 0 + n;
SELECT FROM pg3d_set_rules('s', 'r', $$Lot --> IF hasNear(%s, 'Lot', s.counted(area(%s) / 100)) THEN Lot ELSE Lot ENDIF;$$);
SELECT FROM pg3d_generate('s', 'endless', 'r', source => 'lots');
SELECT last_value < 100000 FROM calls;
SELECT FROM pg3d_set_rules('s', 'r', $$Lot --> Step(16); Step(n integer) --> IF hasNear(%s, 'Step', 1) AND n > 0 THEN Step(n - 1) ENDIF;$$);
SELECT iterations FROM pg3d_generate('s', 'long', 'r', source => 'lots', store => 'shapes');

-- Strips that cross each other are refused before GEOS takes a gigabyte for them.
CREATE TABLE strips AS SELECT n, ST_Collect(CASE WHEN i % 2 = 0 THEN ST_MakeEnvelope(i, 0, i + 1, n) ELSE ST_MakeEnvelope(0, i, n, i + 1) END) AS geom
FROM unnest('{20,1000}'::integer[]) n, generate_series(0, n - 1) i GROUP BY n;
SELECT FROM pg3d_generate('s', 'strips', 'extrude', source => 'strips', key => 'n');
SELECT source_id, kind, message FROM strips_problems ORDER BY 1;
\set ECHO none
\i test/sql/scale-end.psql
