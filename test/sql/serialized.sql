-- pg3d writes PostGIS's stored form itself. It must be, byte for byte, what PostGIS makes of the same EWKB.
\i test/sql/spine-begin.psql
CREATE FUNCTION as_postgis(geom geometry) RETURNS boolean RETURN ROW(geom)::record *= ROW(geom::bytea::geometry)::record;
CREATE TABLE lots AS
SELECT id, ST_Rotate(ST_Difference(lot(), ST_Collect(ARRAY(SELECT here(ST_MakeEnvelope(2 * i, 1, 2 * i + 1, 2)) FROM generate_series(1, id % 4) i) || lot(50))), id, 530000, 4555000) geom
FROM generate_series(1, 12) id;
ALTER TABLE lots ADD PRIMARY KEY (id);
SELECT pg3d_set_rules('city', 'forms', 'Lot --> PUSH along(9) Points POP translate(0, 0, -1.1) extrude(random(0.5, 3.0)) Mass insert(@m_bench) Seat;');
SELECT shapes FROM pg3d_generate('city', 'g', 'forms', 'lots', store => 'all');
SELECT symbol, ST_IsEmpty(geom), bool_and(as_postgis(geom)) FROM city.g_shapes GROUP BY 1, 2 ORDER BY 1;
SELECT ST_NRings(geom), bool_and(as_postgis(geom)) FROM city.g_polygons GROUP BY 1 ORDER BY 1;
SELECT bool_and(as_postgis(geom)) FROM city.g_vertices;
SELECT ST_SRID(geom), bool_and(as_postgis(geom))
FROM unnest(ARRAY[ST_MakeEnvelope(-10.1, -6.1, 0.1, 0.1), ST_MakeEnvelope(-8.6001, 41.1, -8.6, 41.1001, 4326), ST_Transform(lot(), 900913)]) place,
     pg3d_derive('city', 'forms', place) GROUP BY 1 ORDER BY 1;
\i test/sql/spine-end.psql
