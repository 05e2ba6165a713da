-- Unions on one core: each outline extruded 10 m, with a copy turned 23 degrees and moved by (1, 0.5, 4).
CREATE EXTENSION postgis_sfcgal;
SET max_parallel_workers_per_gather = 0;
SET jit = off;
SELECT pg3d_set_rules('p', 'block', $$Lot --> translate(0, 0, attr('z', 0.0)) extrude(10) Block;$$);
CREATE TABLE plans AS
SELECT id, ST_Centroid(geom) AS centre, geom, ST_Translate(ST_Rotate(geom, radians(23), ST_Centroid(geom)), 1, 0.5) AS turned
FROM footprints ORDER BY id LIMIT 10000;
CREATE TABLE pairs AS
SELECT id, a.mesh AS a, b.mesh AS b
FROM plans, pg3d_derive('p', 'block', geom) a, pg3d_derive('p', 'block', turned, '{"z": 4}') b;

-- time: pg3d, 10,000 unions
CREATE TEMP TABLE united AS SELECT id, pg3d_union(a, b) AS mesh FROM pairs;

-- Manifold's time leaves out reading and extruding, and it stores nothing.
CREATE FUNCTION rings(plan geometry, centre geometry) RETURNS json
RETURN ST_AsGeoJSON(ST_Translate(plan, -ST_X(centre), -ST_Y(centre)), 15)::json -> 'coordinates';
\copy (SELECT json_build_array(id, rings(geom, centre), rings(turned, centre)) FROM plans) TO 'build/pairs.json'
\! node test/bench/peers/manifold.js 'Manifold, 10,000 unions' build/pairs.json build/volumes.tsv
CREATE TABLE volumes (id integer, volume float8);
\copy volumes FROM 'build/volumes.tsv'
-- ratio: Manifold, 10,000 unions / pg3d, 10,000 unions

-- Snapping moves a face by a millimetre at most.
DO $$ BEGIN
    ASSERT (SELECT count(*) FROM volumes) = (SELECT count(*) FROM united);
    ASSERT (SELECT bool_and(pg3d_is_solid(mesh) AND abs(pg3d_volume(mesh) - volume) < 0.0002 * pg3d_area(mesh))
            FROM united JOIN volumes USING (id)), 'a union is invalid, or its volume is not Manifold''s';
END $$;

CREATE TABLE few AS
SELECT ST_MakeSolid(pg3d_polyhedron(a)) AS a, ST_MakeSolid(pg3d_polyhedron(b)) AS b FROM pairs ORDER BY id LIMIT 3;
-- time: SFCGAL, 3 unions
SELECT count(ST_3DUnion(a, b)) FROM few;
