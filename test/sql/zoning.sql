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
\i test/sql/spine-end.psql
