\i test/sql/spine-begin.psql

-- Parcels of 20 by 30 m, north of a street, except the narrow one and the one with a hole.
CREATE TABLE parcels (id text PRIMARY KEY, far text, geom geometry);
INSERT INTO parcels VALUES
    ('west', NULL, here(ST_MakeEnvelope(0, 0, 20, 30))),
    ('east', NULL, here(ST_MakeEnvelope(100, 0, 120, 30))),
    ('own far', '0.5', here(ST_MakeEnvelope(20, 0, 40, 30))),
    ('narrow', NULL, here(ST_MakeEnvelope(40, 0, 45, 30))),
    ('holed', NULL, here('POLYGON((50 0,90 0,90 40,50 40,50 0),(65 15,65 25,75 25,75 15,65 15))')),
    ('two parts', NULL, here('MULTIPOLYGON(((130 0,150 0,150 30,130 30,130 0)),((160 0,176 0,176 30,160 30,160 0)))'));
CREATE TABLE streets AS SELECT here('LINESTRING(-10 -5,200 -5)') AS geom;
CREATE TABLE zones AS
SELECT 30 AS max_height, 3 AS far, 0.4 AS coverage, ST_Transform(here(ST_MakeEnvelope(95, -10, 125, 50)), 4326) AS geom;

-- The reports, and the envelopes' volume and extent. Envelopes and open space must add up to the parcel.
CREATE FUNCTION zoned(params jsonb) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_generate('city', 'g', 'zoning', 'parcels', params => params, replace => true);
    RETURN QUERY
    SELECT format('%s: %s m² = %s x %s, by %s; %s m³, %s; %s m² unaccounted', source_id,
                  short((reports -> 'floor_area')::float8, 1), reports -> 'storeys', short((reports -> 'footprint')::float8, 1),
                  reports ->> 'limit', coalesce(volume, 0), coalesce(extent, 'nowhere'),
                  short((reports -> 'parcel_area')::float8 - covered, 2))
    FROM city.g_features f, LATERAL (
        SELECT short(sum(pg3d_volume(mesh)) FILTER (WHERE symbol = 'Envelope'), 1) AS volume,
               min(span(geom)) FILTER (WHERE symbol = 'Envelope') AS extent, sum(ST_Area(pg3d_footprint(mesh))) AS covered
        FROM city.g_shapes WHERE feature_id = f.id) s
    WHERE layer = 'parcels' ORDER BY source_id COLLATE "C";
    RETURN QUERY SELECT message FROM city.g_problems;
END $$;

SELECT zoned('{}');
SELECT zoned('{"streets": "streets", "zones": "zones", "front": 5, "side": 2, "back": 10, "height": 10}');
SELECT zoned('{"setback": 0, "height": 2}') LIMIT 1;
SELECT zoned('{"far": 0}') LIMIT 1;
SELECT zoned('{"front": 6, "far": 9}') LIMIT 1;
SELECT zoned('{"storeyHeight": 0}');

-- On a slope, an envelope stands at the lowest ground under it.
CREATE TABLE slope AS SELECT here('POLYGON Z((-10 -10 9,200 -10 30,200 50 30,-10 50 9,-10 -10 9))') AS geom;
SELECT zoned('{"ground": "slope", "far": 9}') LIMIT 1;

-- A parcel of 20 by 30 m, with its own fields.
CREATE FUNCTION envelope(fields jsonb, params jsonb = '{}') RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS one;
    EXECUTE format('CREATE TABLE one AS SELECT here(ST_MakeEnvelope(0, 0, 20, 30)) AS geom %s',
                   (SELECT string_agg(format(', %L::text AS %I', value, key), '') FROM jsonb_each_text(fields)));
    PERFORM pg3d_generate('city', 'one', 'zoning', 'one', replace => true, on_problem => 'error',
                          params => '{"streets": "streets", "setback": 0, "far": 99}' || params);
    RETURN QUERY SELECT string_agg(key || ' ' || coalesce(CASE WHEN jsonb_typeof(value) = 'number' THEN short(value::float8, 1)::text END, value #>> '{}'), ', ' ORDER BY key COLLATE "C")
                 FROM city.one_features, jsonb_each(reports) WHERE layer = 'one' AND key <> 'parcel_area';
    RETURN QUERY SELECT span(geom) FROM city.one_shapes WHERE symbol = 'Envelope' ORDER BY ST_ZMin(geom);
END $$;
SET client_min_messages = warning;

SELECT envelope('{"far": "1,5", "max_height": "30 ft", "coverage": "50 %", "front_setback": " "}');
SELECT envelope('{"far": "1,5", "max_height": "tall"}');
SELECT envelope('{"step_height": 6, "step_back": "4 m"}');
SELECT envelope('{"sky_height": 9, "sky_slope": "2:1"}');
SELECT envelope('{"sky_height": 0, "sky_slope": 1, "coverage": "0.56", "min_plate": 200}');
SELECT envelope('{"max_height": 60, "plate_height": 6, "max_plate": "2,153 sq ft", "far": 3.5}');
SELECT envelope('{"uses": "shop; office:2; housing"}');
SELECT envelope('{"step_height": 6, "step_back": 4}', '{"streets": ""}');

-- A zone that grazes the parcel is not its own. Of a building across the edge, only the part on the parcel counts.
CREATE TABLE beside AS SELECT 90 AS max_height, here(ST_MakeEnvelope(19.99, 0, 50, 30)) AS geom;
CREATE TABLE standing AS SELECT floors, here(ST_MakeEnvelope(x, 0, x + 10, 10)) AS geom FROM (VALUES (3, 0), (2, 15)) v (floors, x);
SELECT envelope('{}', '{"zones": "beside", "buildings": "standing"}');
\i test/sql/spine-end.psql
