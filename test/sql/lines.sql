\i test/sql/spine-begin.psql
\i test/sql/outlines.psql

-- A straight line, a bend, a ring, a T, a cross, and a bridge over a road.
SELECT wkt, gives('widen(4)', wkt::geometry) FROM (VALUES
    ('LINESTRING(0 0,10 0,10 0,20 0)'), ('LINESTRING(0 0,20 0,20 10)'), ('LINESTRING(0 0,20 0,20 20,0 20,0 0)'),
    ('MULTILINESTRING((0 0,20 0),(20 0,20 10))'),
    ('MULTILINESTRING((0 0,20 0),(10 0,10 10))'), ('MULTILINESTRING((0 0,20 0),(10 -10,10 10))'),
    ('MULTILINESTRING Z((0 0 0,20 0 0),(10 -10 5,10 10 5))')) cases (wkt);

-- Across rows, a corner is filled, with a bevel, and an overlap is kept once.
CREATE TABLE roads (id integer PRIMARY KEY, geom geometry);
INSERT INTO roads VALUES (1, here('LINESTRING(0 0,20 0)')), (2, here('LINESTRING(20 0,20 15)')), (3, here('LINESTRING(10 0,10 -10)'));
SELECT pg3d_set_rules('city', 'roads', $$
    Start --> Road; Road --> widen(4, 'Road') Strip; Strip --> share('Strip') Asphalt;$$);
SELECT problems FROM pg3d_generate('city', 'roads', 'roads', 'roads');
SELECT short(sum(ST_Area(geom)), 2) AS parts, short(ST_Area(ST_Union(geom)), 2) AS whole,
       ST_NRings(ST_Union(geom, 0.001)), ST_Covers(ST_Union(geom), here('POINT(21.3 -1.3)')) FROM city.roads_polygons;

-- Points stand in the middles of equal stretches, and face as asked: each box's depth runs the way it faces.
SELECT facing, span FROM unnest('{line,forward}'::text[]) facing,
    leaves(format('Lot --> along(11, 2, %L) { true %%each : Post }; Post --> box(1, 0.2, 3) Out;', facing),
           shape => here('LINESTRING(0 0,20 0)'));
SELECT name, gives('along(4) box(1, 1, 1) { hasTag(%p, ''Top'') : Lid }; Lid -->', geom) FROM outlines ORDER BY name COLLATE "C";

-- Scattered points are as many as asked, inside, and apart.
SELECT gives('scatter(40, 1.5) box(0.1, 0.1, 1) { hasTag(%p, ''Top'') : Lid }; Lid -->', outline('court'));
SELECT bool_and(ST_Intersects(ST_Centroid(a.geom), placed.geom)),
       min(ST_Distance(ST_Centroid(a.geom), ST_Centroid(b.geom))) > 1.4999
FROM city.g_polygons a JOIN city.g_polygons b ON a.source_id = b.source_id AND a.id <> b.id
     JOIN placed ON placed.id::text = a.source_id;
SELECT count(*) BETWEEN 2 AND 6 AS "no more than fit" FROM leaves('Lot --> scatter(100, 5) { true %each : Dot };');

SELECT successor, gives(successor, 'LINESTRING(0 0,20 0)') FROM (VALUES
    ('widen(0)'), ('along(0)'), ('along(1, 0, ''up'')'), ('scatter(1)'), ('widen(2) share(''Road'')'),
    ('widen(2) scatter(-1)'), ('widen(2) scatter(10000000)')) cases (successor);
\i test/sql/spine-end.psql
