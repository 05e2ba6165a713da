\i test/sql/spine-begin.psql
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS postgis_raster SCHEMA public;

SELECT short(azimuth, 1), short(elevation, 1) FROM pg3d_sun(lot(), '2030-12-21 12:00Z');
SELECT pg3d_sun('POINT(0 0)', '2030-01-01');
SELECT pg3d_sun(lot(), 'infinity');

-- A street 10 m wide and deep, that runs north. Its middle sees sqrt(5) / 5 of the sky, and all of it sqrt(2) - 1.
CREATE TABLE street AS SELECT id, h, here(ST_MakeEnvelope(x, -y, x + 10, y)) AS geom
FROM (VALUES ('west', 10, -10, 400), ('east', 10, 10, 400), ('road', 0, 0, 10)) v (id, h, x, y);
SELECT pg3d_set_rules('city', 'rise', $$Lot --> IF attr('h', 0.0) > 0 THEN extrude(attr('h', 0.0)) Block ELSE Road ENDIF;$$);
SELECT count(*) FROM unnest('{all,shapes,merged}'::text[]) store, pg3d_generate('city', store, 'rise', 'street', key => 'id', store => store);
SELECT source_id, symbol, area, short(sky_view, 2), kwh_m2 FROM pg3d_sunlight('city', 'all', symbols => '{Road}', spacing => 0.5);
SELECT point, span(geom), short(sky_view, 2) FROM pg3d_sunlight_at('city', 'all', here('MULTIPOINT(5 0, 15 0, 5000 0)')) ORDER BY 1;
SELECT azimuth, short(sky_view, 1) FROM unnest('{90,270}'::float8[]) azimuth,
       pg3d_sunlight_at('city', 'all', here('POINT Z(20 0 5)'), slope => 90, azimuth => azimuth);
SELECT pg3d_sunlight_at('city', 'all', here('POINT(0 0)'), slope => 90);
SELECT ST_NumBands(r), ARRAY(SELECT short(v, 1) FROM unnest(ST_DumpValues(r, 2)) v), ST_Value(r, 3, 1, 1)
FROM pg3d_sunlight_raster('city', 'all', ST_AsRaster(here(ST_MakeEnvelope(0, 0, 40, 10)), 10.0, -10.0)) r;

-- Each store gives the same rows, which are those of its polygons, with any workers and any boundary.
CREATE TABLE lit AS SELECT * FROM pg3d_sunlight('city', 'all', workers => 0);
SELECT count(*), count(*) FILTER (WHERE abs(area - pg3d_area(geom)) < 1e-6) FROM lit JOIN city.all_polygons p ON (p.id, p.shape_id) = (polygon_id, lit.shape_id);
SELECT store, count(*) FROM unnest('{all,shapes,merged}'::text[]) store, pg3d_sunlight('city', store, workers => 2) s JOIN lit ON s = lit GROUP BY 1 ORDER BY 1;
SELECT s.source_id, s = lit FROM pg3d_sunlight('city', 'all', boundary => here(ST_MakeEnvelope(2, 2, 3, 3))) s JOIN lit USING (polygon_id);

-- Weather: the same dull light at every hour gives 876 kWh in the open.
SELECT pg3d_set_weather('city', 'dull', 'LOCATION,,,,,,41.1,-8.6,0,0' || string_agg(
           to_char(hour, E'\nYYYY,MM,DD,') || extract(hour FROM hour) + 1 || ',0,?,0,0,0,0,0,0,0,100,0,100', ''))
FROM generate_series(timestamp '2023-01-01', '2023-12-31 23:00', '1 hour') hour;
SELECT short(max(kwh_m2), -1), min(kwh_m2) FROM pg3d_sunlight('city', 'all', weather => 'dull', spacing => 10);
SELECT short(max(kwh_m2), 1) FROM pg3d_sunlight('city', 'all', '2028-02-29 00:00Z', '2028-03-01 00:00Z', 'dull', 10);
SELECT pg3d_rename('city', 'weather', 'dull', 'grey');
SELECT name FROM pg3d_parts('city') WHERE kind = 'weather';
SELECT pg3d_sunlight('city', 'all', weather => 'dull');
SELECT pg3d_set_weather('city', 'grey', E'LOCATION,,,,,,41.1,-8.6,0,0\n2023,1,1,1,0,?,0,0,0,0,0,0,0,0,0,0');
SELECT pg3d_sunlight('city', 'all', weather => 'grey');
SELECT pg3d_set_weather('city', 'grey', 'year,month');
SELECT pg3d_drop_weather('city', 'grey');
SELECT pg3d_sunlight('city', 'all', '2030-01-02', '2030-01-01');
SELECT pg3d_sunlight('city', 'all', spacing => 0);

-- Sight. Points on a wall see and are seen; a triangle's edge is no gap.
SELECT what, pg3d_visible('city', 'all', here(eye), here(target)), pg3d_visible('city', 'all', here(target), here(eye))
FROM (VALUES ('across', 'POINT Z(0 0 5)', 'POINT Z(10 3 2)'), ('through the middle', 'POINT Z(5 0 5)', 'POINT Z(15 0 5)'),
             ('over the eaves', 'POINT Z(5 0 2)', 'POINT Z(35 0 52)'), ('under them', 'POINT Z(5 0 2)', 'POINT Z(35 0 48)'),
             ('along the street', 'POINT Z(5 -900 2)', 'POINT Z(5 900 2)'), ('from far off', 'POINT Z(-900 700 2)', 'POINT Z(900 -700 2)'),
             ('itself', 'POINT Z(5 0 2)', 'POINT Z(5 0 2)'), ('nothing', 'POINT Z(5 0 2)', NULL)) v (what, eye, target);
SELECT pg3d_visible('city', 'all', here('POINT(0 0)'), here('POINT Z(1 1 1)'));
SELECT source_id, short(sum(area * visible), 0) FROM pg3d_viewshed('city', 'all', here('POINT Z(5 0 2)')) GROUP BY 1 ORDER BY 1;
-- A mast of 30 m in the street is hidden from eyes up to 6.3 m behind a block.
SELECT ST_DumpValues(pg3d_viewshed_raster('city', 'all', here('POINT Z(5 0 30)'), ST_AsRaster(here(ST_MakeEnvelope(20, 0, 32, 2)), 2.0, -2.0)), 1);

-- A ridge 500 m high and 5 km to the south hides the sun below 5.7 degrees, though no shape stands on it.
CREATE TABLE hills AS SELECT here(geom) AS geom FROM (VALUES
    ('POLYGON Z((-9000 -4000 0,9000 -4000 0,9000 900 0,-9000 900 0,-9000 -4000 0))'),
    ('POLYGON Z((-9000 -5000 500,9000 -5000 500,9000 -4000 0,-9000 -4000 0,-9000 -5000 500))')) v (geom);
CREATE TABLE one AS SELECT lot() AS geom;
SELECT pg3d_set_rules('city', 'stand', $$Lot --> placePolygonOnSurface('hills') extrude(10) Block;$$);
SELECT features FROM pg3d_generate('city', 'valley', 'stand', 'one');
SELECT ground, short(max(sun_hours), 1) FROM unnest('{NULL,""}'::text[]) ground,
       pg3d_sunlight('city', 'valley', '2030-12-21 00:00Z', '2030-12-22 00:00Z', ground => ground) GROUP BY 1 ORDER BY 1;
SELECT z, pg3d_visible('city', 'valley', here('POINT Z(50 0 2)'), here(ST_MakePoint(50, -6000, z))) FROM unnest('{590,610}'::float8[]) z;

-- A lake that lies below the ground's table is not buried by it.
CREATE TABLE flat AS SELECT ST_AsRaster(here(ST_MakeEnvelope(-100, -100, 100, 100)), 10.0, -10.0, '32BF', 5, -9999) AS rast;
CREATE TABLE lake AS SELECT here(ST_MakeEnvelope(-50, -50, 50, 50)) AS geom;
SELECT pg3d_set_rules('city', 'sunk', $$Lot --> drape('flat', -0.1) Water;$$);
SELECT features FROM pg3d_generate('city', 'lake', 'sunk', 'lake');
SELECT short(avg(sky_view), 1) FROM pg3d_sunlight('city', 'lake');

-- A table that rules read for the heights of roofs is no ground.
SELECT pg3d_set_rules('city', 'surveyed', $$Lot --> extrude(groundMax(%s, 'flat')) Block;$$);
SELECT features FROM pg3d_generate('city', 'surveyed', 'surveyed', 'one');
SELECT short(sum(sky_view), 2) FROM pg3d_sunlight('city', 'surveyed');

-- Shadows. At this moment the sun is due south and 25.4 degrees high, so 10 m throw 21 m, or less up a slope.
\set noon '''2030-12-21 12:32:40Z'''
SELECT short(ST_Area(geom), 0), short(ST_YMax(geom) - 4555000, 1), ST_NDims(geom) FROM pg3d_shadows('city', 'valley', :noon);
CREATE TABLE slope AS SELECT here('POLYGON Z((-99 6 0,99 6 0,99 106 50,-99 106 50,-99 6 0))') AS geom
                      UNION ALL SELECT here('POLYGON Z((-99 -9 0,99 -9 0,99 6 0,-99 6 0,-99 -9 0))');
SELECT short(ST_YMax(geom) - 4555000, 1) FROM pg3d_shadows('city', 'valley', :noon, ground => 'slope');
SELECT y, count(geom) FROM unnest('{20,30,-5}'::int[]) y
LEFT JOIN pg3d_shadows('city', 'valley', :noon, boundary => here(ST_MakeEnvelope(0, y, 5, y + 1))) ON true GROUP BY 1 ORDER BY 1;
SELECT count(*) FROM pg3d_shadows('city', 'valley', '2030-12-21 00:00Z');
SELECT source_id FROM pg3d_shadows('city', 'merged', :noon) ORDER BY 1;

-- An instance blocks with its own triangles, and not with its box.
SELECT pg3d_set_rules('city', 'arbour', $$Lot --> INLINE translate(0, 0, 5) extrude(1) Lid, scale(0.1, 0.1, 1) extrude(5) Post ENDINLINE instance() Arbour;$$);
SELECT features FROM pg3d_generate('city', 'arbour', 'arbour', 'one');
SELECT pg3d_visible('city', 'arbour', here('POINT Z(8 4 1)'), here(ST_MakePoint(8, 40, 1))),
       pg3d_visible('city', 'arbour', here('POINT Z(8 4 1)'), here(ST_MakePoint(8, 4, 9)));
SELECT span(geom), sky_view < 0.7 FROM pg3d_sunlight_at('city', 'arbour', here('POINT(8 4)'));
SELECT short(ST_Area(geom), -1) FROM pg3d_shadows('city', 'arbour', :noon);
SELECT pg3d_set_rules('city', 'tree', $$Lot --> insert(@m_tree_oak_1) Tree;$$);
SELECT features FROM pg3d_generate('city', 'tree', 'tree', 'one');
SELECT ST_Area(geom) BETWEEN 20 AND 400 FROM pg3d_shadows('city', 'tree', :noon);

-- Rules take bearings from true north too. Here the grid is turned by 15 degrees, and a disc has no edge to follow.
CREATE TABLE far_north AS SELECT ST_Buffer(ST_Transform(ST_Point(-30, 75, 4326), 3413), 10, 90) AS geom;
SELECT pg3d_set_rules('city', 'shed', $$Lot --> report('north', trueNorth()) roofShed(20, direction => 180) Roof;$$);
SELECT features FROM pg3d_generate('city', 'north', 'shed', 'far_north', srid => 3413);
SELECT short(pg3d_azimuth(geom), -1), short((reports -> 'north')::float8, 0) FROM city.north_polygons, city.north_features WHERE 'Lot.Slope' = ANY (tags);
\i test/sql/spine-end.psql
