\i test/sql/spine-begin.psql
-- A building of 20 by 10 m on the ground, stored in some CRS.
CREATE FUNCTION building(lon float8, lat float8, srid integer) RETURNS geometry LANGUAGE sql
RETURN ST_Transform(ST_Transform(ST_MakeEnvelope(-10, -5, 10, 5),
                                 format('+proj=aeqd +lon_0=%s +lat_0=%s +datum=WGS84', lon, lat), 4326), srid);

-- The CRS that is chosen for some shapes, and what is built of them.
CREATE FUNCTION build(shapes geometry[], wanted integer = NULL, z_unit text = NULL, OUT chosen integer, OUT volumes text)
LANGUAGE plpgsql AS $$
BEGIN
    CREATE TABLE map AS SELECT * FROM unnest(shapes) WITH ORDINALITY u (geom, id);
    SELECT srid INTO chosen FROM pg3d_generate('city', 'g', 'block', source => 'map', key => 'id', srid => wanted, z_unit => z_unit);
    SELECT string_agg(concat_ws(' ', round(volume, -2), 'from ' || nullif(low, 0), problems), ', ') INTO volumes FROM built('g');
    PERFORM pg3d_drop_generation('city', 'g');
    DROP TABLE map;
END $$;

SELECT name, b.* FROM (VALUES
    ('degrees', -8.6, 41.1, 4326), ('south', 151.2, -33.9, 4326), ('Web Mercator', 24.9, 60.2, 3857),
    ('Web Mercator at the equator', 32.6, 0.3, 3857), ('feet', -74, 40.7, 2263), ('national grid', -8.6, 41.1, 3763),
    ('northing first', 16.4, 48.2, 31256), ('mirrored', 14.4, 50.1, 2065), ('Mercator', 10, 60, 3395),
    ('the wrong zone', 20, 41, 32629), ('Arctic', 10, 87, 4326), ('Antarctic', 10, -85, 4326),
    ('on the antimeridian', 179.99999, -16.8, 4326)) v (name, lon, lat, srid),
    build(ARRAY[building(lon, lat, srid)]) b;

-- Degrees that were labelled with the CRS that they should have been moved to.
SELECT * FROM build(ARRAY[ST_SetSRID(building(-8.6, 41.1, 4326), 3857)]);
SELECT * FROM build(ARRAY[ST_MakeEnvelope(5, 5, 25, 15, 3763)]);

-- Both sides of the antimeridian, in degrees and in Web Mercator; and longitudes that run to 360.
SELECT * FROM build(ARRAY[building(179.8, -16.8, 4326), building(-179.9, -16.8, 4326)]);
SELECT * FROM build(ARRAY[building(179.8, -16.8, 3857), building(-179.9, -16.8, 3857)]);
SELECT * FROM build(ARRAY[ST_Translate(building(-8.6, 41.1, 4326), 360, 0)]);

-- Rows in several CRSs; a row that is nowhere on Earth; a row that lost its SRID.
SELECT * FROM build(ARRAY[building(-8.6, 41.1, 3763), building(-8.6, 41.1, 3763), building(-8.6, 41.1, 4326)]);
SELECT * FROM build(ARRAY[building(-8.6, 41.1, 4326), ST_MakeEnvelope(5000, 5000, 5010, 5010, 4326)]);
SELECT * FROM build(ARRAY[building(-8.6, 41.1, 4326), building(-8.6, 41.1, 4326), ST_SetSRID(building(-8.6, 41.1, 4326), 0)]);

-- What cannot be made true asks for an srid.
SELECT * FROM build(ARRAY[building(-8.6, 41.1, 4326), building(37.6, 55.7, 4326)]);
SELECT * FROM build(ARRAY[building(-8.6, 41.1, 4326), building(37.6, 55.7, 4326)], 3035);
SELECT * FROM build(ARRAY[ST_SetSRID(building(-8.6, 41.1, 4326), 0)]);
SELECT * FROM build(ARRAY[ST_SetSRID(lot(), 4326)]);
SELECT * FROM build(ARRAY[ST_MakeEnvelope(0, 0, 20, 10)]);
SELECT * FROM build(ARRAY[lot()], 4326);
SELECT * FROM build(ARRAY[lot()], 3857);
SELECT * FROM build(ARRAY[lot()], 2263);
SELECT * FROM build(ARRAY[lot()], 123456);

-- Z is in the vertical CRS's unit, else in the horizontal one's if that is a length.
SELECT * FROM build(ARRAY[ST_Force3D(building(-74, 40.7, 2263), 100)]);
SELECT * FROM build(ARRAY[ST_Force3D(building(-74, 40.7, 2263), 100)], z_unit => 'm');
SELECT * FROM build(ARRAY[ST_Force3D(building(-74, 40.7, 4326), 100)]);
SELECT * FROM build(ARRAY[ST_Force3D(building(-74, 40.7, 4326), 100)], z_unit => 'ft');
SELECT * FROM build(ARRAY[ST_SetSRID(ST_Force3D(building(-74, 40.7, 4269), 100), 7406)]);
SELECT * FROM build(ARRAY[ST_SetSRID(ST_Force3D(building(4.9, 52.4, 28992), 100), 7415)]);
SELECT * FROM build(ARRAY[lot()], z_unit => 'cubits');

-- The choice is made once: here the data's centre moves into the next zone.
CREATE TABLE border AS SELECT building(-6.01, 41, 4326) AS geom;
SELECT srid FROM pg3d_generate('city', 'border', 'block', source => 'border');
INSERT INTO border VALUES (building(-5.9, 41, 4326));
SELECT srid FROM pg3d_generate('city', 'border', 'block', source => 'border', replace => true);
SELECT srid FROM pg3d_generate('city', 'afresh', 'block', source => 'border');
\i test/sql/spine-end.psql
