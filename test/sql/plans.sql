\i test/sql/spine-begin.psql
\i test/sql/outlines.psql

-- The lot has 60 m², the L 224 and the court 416.
SELECT name, successor, gives(successor, outline(name)) FROM (VALUES
    ('lot', 'offset(-1)'), ('L', 'offset(-1)'), ('court', 'offset(-1)'), ('L', 'offset(-4)'),
    ('lot', 'offset(1)'), ('L', 'offset(1)'), ('court', 'offset(1)'), ('court', 'offset(5)'),
    ('lot', 'setback(0)'), ('L', 'setback(2, 1, 3)'), ('L', 'setback(2, 0, 0, 1)'), ('lot', 'setback(1, 0, 2)'),
    ('court', 'setbackToArea(100)'),
    ('lot', 'planL(2, 3)'), ('lot', 'planU(2, 3, 3)'), ('lot', 'planO(2)'), ('L', 'planO(1, 2, 1, 2)'),
    ('L', 'innerRectangle()'), ('court', 'innerRectangle()'),
    ('lot', 'cutOut(4, 2, 3)'), ('lot', 'cutOut(4, 2, 30)'), ('court', 'cutOut(4, 10, 10)'),
    ('lot', 'subdivide(15, irregularity => 0)'), ('court', 'subdivide(1000)'),
    ('court', 'triangulate()'), ('court', 'extrude(3) flatten()'), ('L', 'addTag(''Garden'')')) cases (name, successor);

-- Facades.
SELECT name, successor, gives(successor, outline(name)) FROM (VALUES
    ('L', 'repeatX(6, ''Bay'')'), ('court', 'repeatY(5, ''Row'')'), ('lot', 'repeatX(100, ''Bay'')'),
    ('court', 'sliceX([4, %f, 3%f], [''A'', ''B'', ''C''])'),
    ('lot', 'repeatX(2) addTag(''Last'', index(%p) = count(%p) - 1)')) cases (name, successor);

-- Lots fill the block, keep to their area, and reach the outline unless that makes them too narrow.
SELECT bool_and(made LIKE '% Lot %') FROM gives('subdivide(30)', outline('court')) made;
SELECT DISTINCT short(sum(ST_Area(geom))), short(ST_Area(ST_Union(geom, 0.00001)), 1), max(ST_Area(geom)) <= 30.0001
FROM city.g_polygons GROUP BY source_id;
SELECT width, gives(format('subdivide(100, %s, 0)', width), ST_MakeEnvelope(0, 0, 40, 40)) FROM unnest('{4,8}'::int[]) width;

-- A notch of 5 cm and a point on a straight edge go, and so does a pinhole.
SELECT gives('cleanup(0.1) extrude(1)',
             'POLYGON((0 0,4 0,4 0.05,5 0.05,5 0,10 0,10 3,10 6,0 6,0 0),(2 2,2 2.05,2.05 2,2 2))');
SELECT successor, symbol, span FROM (VALUES ('extrude(3) translate(0, 0, 2) flatten()'), ('flatten(7)')) cases (successor),
    leaves('Lot --> ' || successor || ' Out;');
SELECT symbol FROM leaves('Lot --> reverse() { z(normal(%p)) < 0 : Down, %rest : Up };');

-- The street is to the east, so the front is the short side.
CREATE TABLE roads AS SELECT 1 AS id, here('LINESTRING(15 -20,15 20)') AS geom;
CREATE TABLE lots AS SELECT 1 AS id, lot() AS geom UNION ALL SELECT 2, lot(100, 0);
SELECT pg3d_set_rules('city', 'streets', $$
    Lot --> PUSH setback(3, 1, 2, 'Road') { hasTag(%p, 'Inside') : Within } POP
            frontTo('Road') planL(2, 0) { hasTag(%p, 'Wing') : Front };
    Road --> NIL;
    layer roads --> loadSource('roads') { true %row : Road };$$);
SELECT problems FROM pg3d_generate('city', 'streets', 'streets', 'lots');
SELECT symbol, span(geom) FROM city.streets_shapes ORDER BY ST_XMin(geom);

-- Likewise when the lot and the street have many points, and when the street is a polygon.
UPDATE lots SET geom = ST_Segmentize(geom, 0.5);
UPDATE roads SET geom = ST_Segmentize(geom, 0.5);
SELECT problems FROM pg3d_generate('city', 'streets', 'streets', 'lots', replace => true);
SELECT span(geom) FROM city.streets_shapes WHERE symbol = 'Front' ORDER BY ST_XMin(geom);
UPDATE roads SET geom = ST_Segmentize(here('POLYGON((10 -20,18 -20,18 20,14 20,10 19,10 -20))'), 0.5);
SELECT problems FROM pg3d_generate('city', 'streets', 'streets', 'lots', replace => true);
SELECT span(geom) FROM city.streets_shapes WHERE symbol = 'Front' ORDER BY ST_XMin(geom);

SELECT successor, gives(successor, outline('lot')) FROM (VALUES
    ('setback(-1)'), ('setbackToArea(-1)'), ('cutOut(2, 1, 1)'), ('cutOut(4, 0, 1)'), ('subdivide(0)'),
    ('subdivide(0.00001)'), ('subdivide(10, 1, 2)'), ('repeatX(0)'), ('cleanup(-1)'),
    ('rotate(90, ''X'') flatten()'), ('along(5) offset(1)')) cases (successor);
\i test/sql/spine-end.psql
