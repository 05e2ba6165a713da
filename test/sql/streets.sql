-- osm_city's streets in three dimensions, and the ground and water that they meet.
\set VERBOSITY terse
\pset format unaligned
SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS postgis_raster;
SELECT pg3d_create_project('streets');
CREATE SCHEMA streets_data;
SET search_path = streets_data, public;
CREATE FUNCTION at(wkt text) RETURNS geometry RETURN ST_SetSRID(ST_Translate(wkt::geometry, 532000, 4555000), 32629);
CREATE FUNCTION area(x0 float8, y0 float8, x1 float8, y1 float8) RETURNS text RETURN ST_AsText(ST_MakeEnvelope(x0, y0, x1, y1));
CREATE TABLE map (osm_id text PRIMARY KEY, tags jsonb, geom geometry);
CREATE VIEW lines AS SELECT * FROM map WHERE ST_Dimension(geom) = 1;
CREATE VIEW areas AS SELECT * FROM map WHERE ST_Dimension(geom) = 2;
CREATE TABLE dem (rast raster);

-- A square of ground from (0, 0), whose height is a formula in x and y.
CREATE PROCEDURE land(formula text, side integer = 400, cell integer = 5) LANGUAGE plpgsql AS $$
BEGIN
    TRUNCATE dem, map;
    EXECUTE format($q$INSERT INTO dem
        SELECT ST_SetValues(ST_AddBand(ST_MakeEmptyRaster($1 / $2, $1 / $2, 532000, 4555000 + $1, $2, -$2, 0, 0, 32629), '32BF'::text),
                            1, 1, 1, array_agg(cells ORDER BY y DESC))
        FROM (SELECT y, array_agg((%s)::float8 ORDER BY x) cells
              FROM generate_series($2 / 2.0, $1, $2) x, generate_series($2 / 2.0, $1, $2) y GROUP BY y) rows$q$, formula) USING side, cell;
END $$;
CREATE PROCEDURE draw(id text, tags jsonb, wkt text) BEGIN ATOMIC INSERT INTO map VALUES (id, tags, at(wkt)); END;
CREATE FUNCTION params() RETURNS jsonb
RETURN '{"ground": "dem", "roads": "lines", "buildings": "areas", "water": "areas", "parks": "areas", "woods": 0}'::jsonb;
CREATE FUNCTION run(more jsonb = '{}') RETURNS bigint
RETURN (SELECT problems FROM pg3d_generate('streets', 'g', 'osm_city', params => params() || more, key => 'osm_id',
                                           workers => 0, replace => true));
CALL land('0');
SELECT run();
CREATE VIEW faces AS
SELECT symbol, source_id, geom, n.* FROM streets.g_polygons,
    LATERAL (SELECT sind(pg3d_slope(geom)) * sind(coalesce(pg3d_azimuth(geom), 0)), sind(pg3d_slope(geom)) * cosd(coalesce(pg3d_azimuth(geom), 0)),
                    cosd(pg3d_slope(geom))) n (nx, ny, nz);
-- The heights at which such symbols pass over a point.
CREATE FUNCTION heights(symbols text, x float8, y float8) RETURNS SETOF numeric LANGUAGE sql AS $$
    SELECT round((ST_Z(o) - (nx * (532000 + x - ST_X(o)) + ny * (4555000 + y - ST_Y(o))) / nz)::numeric, 1)
    FROM faces, ST_StartPoint(ST_ExteriorRing(geom)) o
    WHERE symbol ~ symbols AND abs(nz) > 0.001 AND ST_Intersects(ST_Force2D(geom), ST_Point(532000 + x, 4555000 + y, 32629))
$$;
CREATE FUNCTION top(symbols text, x float8, y float8) RETURNS numeric RETURN (SELECT max(z) FROM heights(symbols, x, y) z);
CREATE FUNCTION bottom(symbols text, x float8, y float8) RETURNS numeric RETURN (SELECT min(z) FROM heights(symbols, x, y) z);

-- On a hillside of 40% with bumps of 1 m, a road is level across and smooth along.
CALL land('100 + 0.4 * x + CASE WHEN y::integer % 20 < 10 THEN 0.5 ELSE -0.5 END');
CALL draw('contour', '{"highway": "primary", "width": "14"}', 'LINESTRING(100 20, 100 200, 100 380)');
CALL draw('uphill', '{"highway": "residential"}', 'LINESTRING(100 200, 200 200)');
CALL draw('steps', '{"highway": "steps"}', 'LINESTRING(250 100, 280 100)');
CALL draw('below', '{"building": "house", "building:levels": "2"}', area(81, 100, 91, 110));
SELECT run('{"lod": 3}');
SELECT max(abs(nx / nz)) < 0.01 AS level, max(abs(ny / nz)) < 0.03 AS smooth FROM faces
WHERE symbol = 'Asphalt' AND source_id = 'contour' AND ST_Within(geom, at(area(0, 50, 400, 170)));
-- The road that climbs from it meets it, and the hill has a wall on both sides. Farther off, the ground is as it was.
SELECT top('Asphalt', 100.1, 200.1) AS junction, top('Asphalt', 106, 200.1) - top('Asphalt', 100.1, 200.1) < 1 AS meets,
       top('Terrain', 117.5, 102.6) AS hill;
SELECT ST_XMin(geom) > 532100 AS cutting, sum(ST_Area(geom)) > 100 AS long FROM faces WHERE symbol = 'RetainingWall' GROUP BY 1 ORDER BY 1;
-- The house below the road has its door at the pavement, on the embankment.
SELECT abs(min(ST_ZMin(geom)) - top('Pavement', 91.5, 105)) < 0.4 AS at_pavement FROM faces WHERE symbol = 'Door';
-- Steps are level, and climb the 9 m by 17 cm.
SELECT count(DISTINCT round(ST_ZMin(geom)::numeric, 2)) AS treads, max(ST_ZMax(geom) - ST_ZMin(geom)) AS slope
FROM faces WHERE symbol = 'Steps' AND nz > 0.5;

-- So are broad paths, while a narrow one lies as it finds the ground.
CALL land('100 + 0.25 * x');
INSERT INTO map SELECT kind, jsonb_build_object('highway', kind), at(format('LINESTRING(%1$s 20, %1$s 380)', 40 * n))
FROM unnest('{service, track, pedestrian, cycleway, path}'::text[]) WITH ORDINALITY v (kind, n);
SELECT run();
SELECT source_id, max(abs(nx / nz)) < 0.06 AS level FROM faces WHERE symbol IN ('Asphalt', 'Footway') GROUP BY 1 ORDER BY 1;

-- Three levels cross, each clear of the one below, and each deck meets its approach. So do a footbridge and a railway's.
CALL land('10', 600, 10);
CALL draw('motorway', '{"highway": "motorway"}', 'LINESTRING(300 0, 300 600)');
CALL draw('west', '{"highway": "secondary"}', 'LINESTRING(50 300, 280 300)');
CALL draw('first', '{"highway": "secondary", "bridge": "yes"}', 'LINESTRING(280 300, 320 300)');
CALL draw('east', '{"highway": "secondary"}', 'LINESTRING(320 300, 550 300)');
CALL draw('south', '{"highway": "primary"}', 'LINESTRING(100 100, 260 260)');
CALL draw('second', '{"highway": "primary", "bridge": "yes", "layer": "2"}', 'LINESTRING(260 260, 340 340)');
CALL draw('north', '{"highway": "primary"}', 'LINESTRING(340 340, 500 500)');
CALL draw('path', '{"highway": "footway"}', 'LINESTRING(200 50, 290 50)');
CALL draw('footbridge', '{"highway": "footway", "bridge": "yes"}', 'LINESTRING(290 50, 310 50)');
CALL draw('railway', '{"railway": "rail"}', 'LINESTRING(0 560, 290 560)');
CALL draw('viaduct', '{"railway": "rail", "bridge": "yes"}', 'LINESTRING(290 560, 310 560)');
CALL draw('aqueduct', '{"waterway": "drain", "bridge": "aqueduct"}', 'LINESTRING(280 150, 320 150)');
SELECT run();
SELECT top('Asphalt', 300.1, 300.2) AS motorway, ARRAY(SELECT round(z) FROM heights('Deck', 300.1, 300.2) z ORDER BY 1) AS decks;
SELECT name, bottom('Deck', 300.1, y) - top('Asphalt', 300.1, y) > 4.5 AS clear,
       abs(top('Deck', x + 0.1, y) - top('Asphalt|Footway|Ballast', x - 0.1, y)) < 0.3 AS meets
FROM (VALUES ('first', 280, 300.2), ('footbridge', 290, 50.2), ('viaduct', 290, 560.2)) v (name, x, y);
SELECT top('Asphalt', 100, 300.2) AS far_from_the_bridge, bottom('Deck', 300.1, 150.2) - 10 AS under_the_aqueduct;

-- On level land a road sinks to its tunnel, which passes under another. Nothing closes its portals.
CALL land('10');
CALL draw('in', '{"highway": "secondary"}', 'LINESTRING(10 200, 150 200)');
CALL draw('tunnel', '{"highway": "secondary", "tunnel": "yes", "layer": "-1"}', 'LINESTRING(150 200, 250 200)');
CALL draw('out', '{"highway": "secondary"}', 'LINESTRING(250 200, 390 200)');
CALL draw('over', '{"highway": "residential"}', 'LINESTRING(200 100, 200 300)');
CALL draw('gallery', '{"highway": "residential", "tunnel": "avalanche_protector"}', 'LINESTRING(50 350, 150 350)');
SELECT run();
SELECT top('Asphalt', 20, 200.1) AS road, top('Asphalt', 149.9, 200.1) AS mouth, bottom('Tunnel', 200.1, 200.1) AS floor,
       top('Tunnel', 200.1, 200.1) AS ceiling, top('Asphalt', 200.1, 200.1) AS above, top('Asphalt', 100, 350.1) AS gallery;
SELECT count(*) AS portals FROM streets.g_shapes WHERE symbol = 'Portal';
SELECT count(*) AS in_the_way FROM faces WHERE ST_3DDWithin(geom, at('LINESTRING Z(145 200.1 6.5, 255 200.1 6.5)'), 0.01);

-- Under a lake it stays below the water.
CALL draw('lake', '{"natural": "water"}', area(170, 150, 230, 250));
SELECT run();
SELECT top('Water', 210.1, 200.1) AS lake, top('Tunnel', 210.1, 200.1) AS ceiling;

-- A passage goes through its building, which stays closed and keeps its roof; it takes nothing of the house beside it.
CALL land('10');
CALL draw('passage', '{"highway": "service", "tunnel": "building_passage"}', 'LINESTRING(128.5 100, 128.5 112)');
CALL draw('block', '{"building": "yes", "height": "15", "roof:shape": "flat"}', area(100, 100, 130, 112));
CALL draw('beside', '{"building": "yes", "height": "15", "roof:shape": "flat"}', area(130, 100, 140, 112));
SELECT run();
SELECT source_id, round(pg3d_volume(pg3d_collect(mesh))) AS volume FROM streets.g_shapes WHERE source_id IN ('block', 'beside') GROUP BY 1 ORDER BY 1;
SELECT count(*) AS in_the_way FROM faces WHERE ST_3DDWithin(geom, at('LINESTRING Z(128.6 95 12.5, 128.6 115 12.5)'), 0.01);

-- So it does at lod 1. A canopy has no post on the lane that runs under its corner.
CALL draw('canopy', '{"building": "roof"}', area(200, 100, 208, 108));
CALL draw('lane', '{"highway": "service"}', 'LINESTRING(190 90, 204 104)');
SELECT run('{"lod": 1}');
SELECT count(*) AS in_the_way FROM faces
WHERE ST_3DDWithin(geom, at('MULTILINESTRING Z((128.6 95 12.5, 128.6 115 12.5), (190 90 11.5, 204 104 11.5))'), 0.01);
SELECT count(*) / 4 AS posts FROM faces WHERE source_id = 'canopy' AND abs(nz) < 0.1 AND ST_ZMin(geom) < 11;

-- Shops face their street and not the yard, also where a neighbour stands a little before them.
CALL land('0');
CALL draw('street', '{"highway": "residential"}', 'LINESTRING(0 100, 400 100)');
CALL draw('beyond', '{"highway": "residential"}', 'LINESTRING(0 160, 400 160)');
INSERT INTO map SELECT n, '{"building": "retail", "height": "7"}', at(area(12 * n, 106 + sin(n), 12 * n + 12.02, 118)) FROM generate_series(1, 30) n;
SELECT run('{"lod": 3}');
SELECT count(DISTINCT source_id) AS shops, count(*) FILTER (WHERE ny > 0.5) AS on_the_yard FROM faces WHERE symbol = 'Shopfront';

-- Pavements are on the tagged sides, and an area for service is paved all over.
CALL land('0');
INSERT INTO map SELECT tags, jsonb_build_object('highway', 'residential') || tags::jsonb, at(format('LINESTRING(50 %1$s, 150 %1$s)', 40 * n))
FROM unnest(ARRAY['{}', '{"sidewalk": "left"}', '{"sidewalk": "right"}', '{"sidewalk:both": "no"}', '{"sidewalk:right": "no"}',
                  '{"highway": "service", "width": "6"}', '{"highway": "service", "width": "6", "sidewalk": "left"}',
                  '{"highway": "trunk", "width": "6", "sidewalk:right": "yes"}'])
    WITH ORDINALITY v (tags, n);
CALL draw('yard', '{"highway": "service", "area": "yes"}', 'LINESTRING(200 200, 240 200, 240 240, 200 240, 200 200)');
SELECT run();
SELECT osm_id, top('Pavement', 100, y + 4) IS NOT NULL AS left_side, top('Pavement', 100, y - 4) IS NOT NULL AS right_side
FROM map, LATERAL (SELECT ST_YMin(geom) - 4555000) v (y) WHERE osm_id <> 'yard' ORDER BY y;
SELECT symbol, round(sum(ST_Area(geom))) FROM faces WHERE source_id = 'yard' GROUP BY 1;

-- No car parks on a tramway.
CALL land('0');
CALL draw('plain', '{"highway": "residential"}', 'LINESTRING(50 100, 150 100)');
CALL draw('shared', '{"highway": "residential"}', 'LINESTRING(50 200, 150 200)');
CALL draw('tram', '{"railway": "tram"}', 'LINESTRING(50 200, 150 200)');
SELECT run('{"lod": 3, "cars": 1}');
SELECT DISTINCT source_id AS has_cars FROM streets.g_shapes WHERE symbol = 'Car';

-- Bridges are as tagged, and otherwise arch over water and stand on piers over land. An aqueduct keeps its level.
CALL land('least(30, 0.4 * abs(x - 200))');
INSERT INTO map SELECT kind, jsonb_build_object('highway', 'service', 'bridge', 'yes', 'bridge:structure', nullif(kind, 'untagged')),
                       at(format('LINESTRING(120 %1$s, 280 %1$s)', 35 * n))
FROM unnest('{untagged, beam, arch, truss, suspension, cable-stayed, tied-arch}'::text[]) WITH ORDINALITY v (kind, n);
CALL draw('dry', '{"highway": "service", "bridge": "yes"}', 'LINESTRING(120 330, 280 330)');
CALL draw('aqueduct', '{"waterway": "canal", "bridge": "aqueduct"}', 'LINESTRING(120 370, 280 370)');
CALL draw('trough', '{"natural": "water", "water": "canal", "bridge": "aqueduct"}', area(120, 385, 280, 392));
CALL draw('river', '{"natural": "water", "water": "river"}', area(160, 0, 240, 280));
SELECT run();
SELECT source_id, string_agg(DISTINCT symbol, ' ' ORDER BY symbol) AS carried_by, round(max(ST_ZMax(geom))) AS top
FROM faces WHERE symbol IN ('Arch', 'Pier', 'Rigging') GROUP BY 1 ORDER BY 1;
SELECT source_id, round(min(ST_ZMin(geom))) AS low, round(max(ST_ZMax(geom))) AS high FROM faces WHERE symbol = 'Brook' GROUP BY 1 ORDER BY 1;

-- A lake follows its banks: not its bed, nor a bad cell at its edge. A covered reservoir is dry, and voids leave no shafts.
CALL land('CASE WHEN (x, y) = (102.5, 152.5) THEN 20 WHEN (x, y) = (302.5, 52.5) THEN -9999 WHEN (x, y) = (352.5, 52.5) THEN 65535
                WHEN x BETWEEN 110 AND 190 AND y BETWEEN 110 AND 190 THEN 70
                WHEN x BETWEEN 33 AND 57 AND y BETWEEN 303 AND 327 THEN 90 ELSE 100 END');
CALL draw('lake', '{"natural": "water"}', area(100, 100, 200, 200));
CALL draw('tank', '{"landuse": "reservoir", "covered": "yes"}', area(250, 250, 300, 300));
CALL draw('pond', '{"natural": "water"}', area(30, 300, 60, 330));
CALL draw('jetty', '{"man_made": "pier"}', 'LINESTRING(25 315, 45 315)');
SELECT run();
SELECT top('Water', 150.1, 150.2) AS lake, top('Water', 270.1, 270.2) AS tank, top('Terrain', 302.4, 52.6) AS void, top('Terrain', 352.4, 52.6) AS peak;
SELECT top('Water', 50.1, 320.2) AS pond, top('Deck', 40.1, 315.2) AS jetty;

-- Cells of 25 m mix a harbour with the town above it, and the quay is low all the same. What floats is above the sea bed.
CALL land('CASE WHEN x < 210 THEN 14 ELSE -12 END', 400, 25);
CALL draw('coast', '{"natural": "coastline"}', 'LINESTRING(200 -50, 200 450)');
CALL draw('pier', '{"man_made": "pier"}', 'LINESTRING(195 50, 300 50)');
CALL draw('landing', '{"man_made": "pier", "area": "yes"}', 'LINESTRING(195 300, 300 300, 300 310, 195 310, 195 300)');
CALL draw('no way', '{"man_made": "pipeline"}', 'LINESTRING(195 200, 300 200)');
CALL draw('boat', '{"building": "houseboat", "height": "4", "roof:shape": "flat"}', area(270, 120, 285, 125));
CALL draw('promenade', '{"highway": "footway"}', 'LINESTRING(50 0, 50 400)');
SELECT run();
SELECT top('Water', 290.1, 80.2) AS sea, top('Deck', 290.1, 50.2) AS pier, top('Roof', 275.1, 121.2) AS boat,
       (SELECT round(max(ST_ZMax(geom))) FROM faces WHERE symbol = 'Quay') AS quay, top('Terrain|Yard', 80.1, 200.2) AS town;
SELECT top('Deck', 290.1, 305.2) AS landing, top('Water', 290.1, 305.2) AS under_it, top('Asphalt', 290.1, 200.2) AS pipeline;
-- The quay closes the shore from the water up to the land.
SELECT bool_and(EXISTS (SELECT FROM faces WHERE symbol = 'Quay' AND ST_3DDWithin(geom, ST_Force3D(at(format('POINT(200 %s)', y)), z), 0.01))) AS closed
FROM generate_series(5, 395, 13) y, unnest(ARRAY[-1.5, top('Terrain|Yard', 199.999, y) - 0.06]) z;

-- The middle of a strait 5 km wide is sea, and an island in it is land.
TRUNCATE map;
CALL draw('west', '{"natural": "coastline"}', 'LINESTRING(0 -300, 0 300)');
CALL draw('east', '{"natural": "coastline"}', 'LINESTRING(5000 300, 5000 -300)');
CALL draw('island', '{"natural": "coastline"}', 'LINESTRING(1000 40, 1100 40, 1100 100, 1000 100, 1000 40)');
CALL draw('crossing', '{"highway": "primary", "bridge": "yes"}', 'LINESTRING(-20 0, 5020 0)');
SELECT run('{"ground": "", "lod": 1}');
SELECT x, top('Water', x, 60.2) AS sea, top('Terrain|Yard', x, 60.2) AS land FROM unnest('{-50.1, 1050.1, 3000.1}'::float8[]) x;

-- A forest of 100 km2 is made whole, with as many trees as one row can have.
TRUNCATE map;
CALL draw('forest', '{"natural": "wood"}', area(0, 0, 10000, 10000));
SELECT problems FROM pg3d_generate('streets', 'forest', 'osm_city', params => '{"parks": "areas"}', store => 'shapes', workers => 0);
SELECT round(sum(pg3d_area(mesh)) FILTER (WHERE symbol = 'Grass') / 1e6) AS km2, round(count(*) FILTER (WHERE symbol = 'Tree'), -4) AS trees
FROM streets.forest_shapes;

-- An island between paths is paved among buildings, and green in the country.
CALL land('0');
INSERT INTO map SELECT x, '{"highway": "footway"}', at(ST_AsText(ST_Boundary(area(x, 90, x + 20, 110)::geometry))) FROM unnest('{90, 320}'::integer[]) x;
INSERT INTO map SELECT format('block %s %s', x, y), '{"building": "yes"}', at(area(x, y, x + 30, y + 30))
FROM unnest('{55, 85, 115}'::integer[]) x, unnest('{55, 85, 115}'::integer[]) y WHERE (x, y) <> (85, 85);
SELECT run();
SELECT top('Yard', 100.1, 100.2) AS town, top('Terrain', 330.1, 100.2) AS country;

-- A town of 1.4 km on hills, with a bridge, a tunnel and a river. A boundary, tiles and a refresh give what a whole run does.
CALL land('30 + 12 * sin(x / 130) * cos(y / 170)', 1400, 20);
INSERT INTO map
SELECT format('%s %s %s', i, j, dx), jsonb_build_object('highway', CASE WHEN j = 3 THEN 'primary' ELSE 'residential' END) ||
       CASE (i, j, dx) WHEN (2, 3, 1) THEN '{"bridge": "yes"}' WHEN (4, 2, 0) THEN '{"tunnel": "yes", "layer": "-1"}' ELSE '{}'::jsonb END,
       at(format('LINESTRING(%s %s, %s %s)', 200 * i, 200 * j, 200 * (i + dx), 200 * (j + 1 - dx)))
FROM generate_series(1, 5) i, generate_series(1, 5) j, generate_series(0, 1) dx;
CALL draw('under', '{"highway": "service"}', 'LINESTRING(420 450, 420 750)');
CALL draw('river', '{"natural": "water", "water": "river"}', area(40, 0, 90, 1400));
INSERT INTO map SELECT format('house %s %s', i, j), '{"building": "house", "building:levels": "2"}', at(area(200 * i + 6, 200 * j + 6, 200 * i + 18, 200 * j + 16))
FROM generate_series(1, 5) i, generate_series(1, 5) j;
CREATE FUNCTION prints(generation text) RETURNS TABLE (layer text, source_id text, mesh text) LANGUAGE plpgsql AS $$
BEGIN RETURN QUERY EXECUTE format('SELECT layer::text, source_id, md5(mesh::text) FROM streets.%I', generation || '_shapes'); END $$;
CREATE FUNCTION make(generation text, boundary text = NULL) RETURNS bigint
RETURN (SELECT features FROM pg3d_generate('streets', generation, 'osm_city', params => params(), key => 'osm_id', store => 'shapes',
                                           boundary => boundary, replace => true, workers => 0));
CREATE FUNCTION differences(a text, b text) RETURNS bigint
RETURN (SELECT count(*) FROM ((SELECT * FROM prints(a) EXCEPT ALL SELECT * FROM prints(b))
                              UNION ALL (SELECT * FROM prints(b) EXCEPT ALL SELECT * FROM prints(a))) d);
SELECT make('whole'), make('part', ST_AsEWKT(at(area(330, 560, 450, 640))));
SELECT count(*) > 5 AS some, count(*) FILTER (WHERE (layer, source_id, mesh) NOT IN (SELECT * FROM prints('whole'))) AS different FROM prints('part');
CALL pg3d_generate_tiles('streets', 'tiled', 'osm_city', params => params(), key => 'osm_id', store => 'shapes', tile_size => 500, workers => 0);
SELECT differences('tiled', 'whole');
-- A house moves, and only the land around it follows: neither the river nor the rest of the ground's one tile.
UPDATE map SET geom = ST_Translate(geom, 1, 0) WHERE osm_id = 'house 4 4';
SELECT rederived < 12 AS local FROM pg3d_refresh('streets', 'whole');
-- Without the road under it, the bridge and its approaches come down.
DELETE FROM map WHERE osm_id = 'under';
SELECT rederived > 3 AS spreads FROM pg3d_refresh('streets', 'whole');
SELECT make('fresh'), differences('whole', 'fresh'), differences('whole', 'tiled') > 3 AS changed;

-- A search that finds nothing gives its limit, and not a little less.
SELECT pg3d_set_rules('streets', 'limit', $$
    L --> IF planDistanceTo(%s, 'C', 1.0 / 3) < 1.0 / 3 OR distanceAhead(firstPolygon(%s), 'C', 1.0 / 3) < 1.0 / 3 THEN C ELSE Alone ENDIF;$$);
SELECT symbol FROM pg3d_derive('streets', 'limit', at(area(0, 0, 1, 1)));

-- Sizes and kinds that make no sense.
SELECT pg3d_set_rules('streets', 'wrong', $$
    L --> A B C D; A --> roadbed(0) X; B --> flight(2, -1) X; C --> rigging('rope', 4) X; D --> widen(2) grade('', 'A', 'B', 'C', 'X') X;$$);
SELECT problems FROM pg3d_generate('streets', 'wrong', 'wrong', source => 'lines', boundary => ST_AsEWKT(at(area(290, 190, 310, 210))));
SELECT rule, message FROM streets.wrong_problems ORDER BY 1;

DROP SCHEMA streets_data CASCADE;
SELECT pg3d_drop_project('streets');
