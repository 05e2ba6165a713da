\i test/sql/spine-begin.psql
-- pg3d_derive answers in the input's CRS, and its mesh is in metres.
SELECT srid, ST_SRID(geom), round(pg3d_volume(mesh)::numeric, -1), short(ST_ZMax(geom), 1),
       ST_Distance(ST_Transform(ST_Centroid(ST_Envelope(geom)), 32629), ST_Centroid(lot())) < 0.01
FROM unnest('{32629,4326,3857}'::integer[]) srid, pg3d_derive('city', 'block', ST_Transform(lot(), srid));
SELECT short(ST_ZMax(geom), 2), short(ST_ZMax(pg3d_geometry(mesh)))
FROM pg3d_derive('city', 'block', ST_MakeEnvelope(990000, 200000, 990030, 200020, 2263));
SELECT count(*) FROM pg3d_derive('city', 'block', NULL);
SELECT count(*) FROM pg3d_derive('city', 'block', 'SRID=4326;POLYGON EMPTY');
SELECT count(*) FROM pg3d_derive(NULL, 'block', lot());
BEGIN READ ONLY;
SELECT symbol FROM pg3d_derive('city', 'block', lot());
COMMIT;

-- A block with a courtyard: 2 x 56 + 10 x (32 + 8) square metres. Meshes and geometry measure alike.
CREATE TABLE solid AS SELECT * FROM pg3d_derive('city', 'block', here('POLYGON((0 0,10 0,10 6,0 6,0 0),(1 1,3 1,3 3,1 3,1 1))'));
SELECT short(pg3d_area(mesh)), short(pg3d_volume(mesh)), pg3d_slope(mesh), pg3d_azimuth(mesh), ST_Area(pg3d_footprint(mesh)) FROM solid;
SELECT short(pg3d_area(geom)), short(pg3d_volume(geom)), pg3d_slope(geom), pg3d_azimuth(geom), ST_Area(pg3d_footprint(geom)) FROM solid;
SELECT ST_IsValid(f), ST_NDims(f), ST_SRID(f), ST_NRings(f) FROM solid, pg3d_footprint(mesh) f;

SELECT name, short(pg3d_area(g)), short(pg3d_slope(g)), short(pg3d_azimuth(g)), ST_Area(pg3d_footprint(g)) FROM (VALUES
    ('flat', 'POLYGON((0 0,0 3,4 0,0 0))'::geometry), ('floor', 'POLYGON Z((0 0 1,0 3 1,4 0 1,0 0 1))'),
    ('south roof', 'POLYGON Z((0 0 0,1 0 0,1 2 2,0 2 2,0 0 0))'), ('east wall', 'POLYGON Z((0 0 0,0 2 0,0 2 3,0 0 3,0 0 0))'),
    ('line', 'LINESTRING(0 0,1 1)'), ('empty', 'POLYGON EMPTY')) v (name, g);
SELECT pg3d_area('SRID=4326;POLYGON((0 0,0 3,4 0,0 0))'::geometry);

-- At 60 degrees north, three degrees east of the zone's middle, grid north is 3 x sin 60 = 2.6 degrees east of true north.
SELECT short(pg3d_azimuth(ST_SetSRID(ST_Translate('POLYGON Z((0 0 0,0 0 3,2 0 3,2 0 0,0 0 0))', ST_X(p), ST_Y(p)), 32629)), 1)
FROM ST_Transform(ST_Point(-6, 60, 4326), 32629) p;

SELECT face, ring, count(*), min(z), max(z), min(nz), min(color) FROM solid, pg3d_corners(mesh) WHERE face IN (1, 10) GROUP BY 1, 2 ORDER BY 1, 2;
SELECT mesh::text::pg3d_mesh::bytea = mesh::bytea FROM solid;
\set VERBOSITY terse
SELECT left(mesh::text, 40)::pg3d_mesh FROM solid;
\i test/sql/spine-end.psql
