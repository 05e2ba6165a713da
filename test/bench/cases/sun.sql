-- A year's light on a town on hills, and on the roofs of 160 footprints against GRASS r.sun, under the same clear sky.
CREATE EXTENSION IF NOT EXISTS postgis_raster;
CREATE TABLE town AS SELECT * FROM footprints ORDER BY id LIMIT 11396;
CREATE TABLE district AS SELECT * FROM footprints ORDER BY geom <-> (SELECT geom FROM footprints WHERE id = 1) LIMIT 160;
CREATE TABLE hills AS SELECT ST_Tile(pg3d_terrain(ST_Expand(ST_Collect(geom), 2000), 25), 32, 32) AS rast FROM town;
SELECT pg3d_generate('p', 'town', 'osm_buildings', 'town', store => 'shapes', params => '{"lod": 2, "ground": "hills"}');
SELECT pg3d_set_rules('p', 'hips', $$Lot --> extrude(6 + attr('height', 0.0) % 7) { hasTag(%p, 'Top') : roofHip(40) Roof, %rest : Wall };$$);
SELECT srid FROM pg3d_generate('p', 'district', 'hips', 'district', key => 'id') \gset

-- The clear sky of the European Solar Radiation Atlas, which is r.sun's, for a Linke turbidity of 3.
SELECT pg3d_set_weather('p', 'clear', format('LOCATION,,,,,,%s,%s,0,0', ST_Y(place), ST_X(place)) || string_agg(record, ''))
FROM (SELECT ST_Transform(ST_Centroid(ST_Collect(geom)), 4326) FROM district) d (place), LATERAL (
    SELECT format(E'\n2023,%s,%s,0,?,0,0,0,0,0,0,0,9999,%s,%s', to_char(hour, 'MM,DD'), extract(hour FROM hour) + 1,
                  coalesce(sum(above_air * exp(-0.8662 * 3 * mass * depth)) / 6, 0),
                  coalesce(sum(above_air * 0.079203 * (0.108154 + 1.996586 * height - 1.108236 * height ^ 2)) / 6, 0))
    FROM generate_series(timestamp '2023-01-01', '2023-12-31 23:00', '1 hour') hour LEFT JOIN LATERAL (
        SELECT elevation FROM generate_series(5, 55, 10) minute, pg3d_sun(place, (hour + minute * interval '1 minute') AT TIME ZONE 'UTC')
        WHERE elevation > 0) sun ON true,
    LATERAL (SELECT sind(elevation), 1 / (sind(elevation) + 0.50572 * (elevation + 6.07995) ^ -1.6364),
                    1367 * (1 + 0.03344 * cos(2 * pi() * extract(doy FROM hour) / 365.25 - 0.048869))) a (height, mass, above_air),
    LATERAL (SELECT 1 / CASE WHEN mass > 20 THEN 10.4 + 0.718 * mass
                             ELSE 6.6296 + 1.7513 * mass - 0.1202 * mass ^ 2 + 0.0065 * mass ^ 3 - 0.00013 * mass ^ 4 END) b (depth)
    GROUP BY hour) hours (record)
GROUP BY place;

-- time: a year on every roof and wall of 11,396 buildings
CREATE TABLE light AS SELECT * FROM pg3d_sunlight('p', 'town', weather => 'clear');
\! PGDATABASE=bench test/bench/rays p town
-- ratio: Embree alone, 100M rays / pg3d, 100M rays
-- time: a painted copy of them
SELECT pg3d_paint('p', 'town', 'solar', 'light', 'kwh_m2');
-- time: their shadows
SELECT count(*) FROM pg3d_shadows('p', 'town', '2030-03-21 12:00Z');
-- time: 100,000 lines of sight between them
SELECT count(*) FILTER (WHERE pg3d_visible('p', 'town', ST_Force3D(ST_Centroid(a.geom), 120), ST_Force3D(ST_Centroid(b.geom), 80)))
FROM (TABLE town LIMIT 10) a, (TABLE town LIMIT 10000) b;
-- time: a year on the roofs of 160 buildings, every 0.5 m
CREATE TABLE ours AS SELECT * FROM pg3d_sunlight('p', 'district', weather => 'clear', symbols => '{Roof}', spacing => 0.5);

\set has_grass `command -v grass >/dev/null && echo true || echo false`
\if :has_grass
CREATE TABLE cells AS
SELECT x + 0.25 AS x, y + 0.25 AS y, coalesce(z, 0) AS z, coalesce(slope, 0) AS slope, coalesce(aspect, 270) AS aspect, id
FROM (SELECT ST_Expand(ST_Collect(geom), 2) FROM district) d (box),
     generate_series(floor(ST_XMin(box))::numeric, ST_XMax(box)::numeric, 0.5) x,
     generate_series(floor(ST_YMin(box))::numeric, ST_YMax(box)::numeric, 0.5) y LEFT JOIN LATERAL (
    SELECT id, ST_ZMax(geom), pg3d_slope(geom), 360 - (pg3d_azimuth(geom) + 270)::numeric % 360
    FROM ST_Point(x + 0.25, y + 0.25, :srid) spot, p.district_polygons
    WHERE symbol = 'Roof' AND ST_Intersects(geom, spot) AND pg3d_slope(geom) < 89 ORDER BY 2 DESC LIMIT 1) roof (id, z, slope, aspect) ON true;
-- Each cell's height is that of its roof's plane.
UPDATE cells c SET z = ST_Z(o) - tand(slope) * ((x - ST_X(o)) * cosd(aspect) + (y - ST_Y(o)) * sind(aspect))
FROM p.district_polygons f, ST_StartPoint(ST_ExteriorRing(f.geom)) o WHERE f.id = c.id;
\setenv SRID :srid
\copy (SELECT x, y, z, slope, aspect FROM cells) TO PROGRAM 'cat >"$BENCH_WORK/cells.csv"' CSV
CREATE TABLE theirs (x numeric, y numeric, daily float8, direct float8);
-- time: r.sun on those roofs, for every 30th day only
\copy theirs FROM PROGRAM 'test/bench/grass $SRID 0.5 30 "$BENCH_WORK/cells.csv"' CSV
-- ratio: r.sun on those roofs, for every 30th day only / a year on the roofs of 160 buildings, every 0.5 m

-- r.sun lets nothing hide the sky, so the direct light is compared too: the same weather without its diffuse part.
SELECT pg3d_set_weather('p', 'direct', regexp_replace(convert_from(epw, 'UTF8'), '(,9999,[^,]*),.*$', '\1,0', 'gn')) FROM p.pg3d_weather;
SELECT format('The median roof differs from r.sun by %s%% in all light, and by %s%% in direct light.',
              round(100 * percentile_cont(0.5) WITHIN GROUP (ORDER BY abs(whole - 1))::numeric, 1),
              round(100 * percentile_cont(0.5) WITHIN GROUP (ORDER BY abs(direct - 1))::numeric, 1)) AS verdict
FROM (SELECT avg(ours.kwh_m2) / avg(daily) / 0.365, avg(sun.kwh_m2) / nullif(avg(direct), 0) / 0.365
      FROM theirs JOIN cells USING (x, y) JOIN ours ON polygon_id = id
      JOIN pg3d_sunlight('p', 'district', weather => 'direct', symbols => '{Roof}', spacing => 0.5, albedo => 0) sun USING (polygon_id)
      GROUP BY id) roofs (whole, direct) \gset
\warn :verdict
\else
\warn 'GRASS is not installed, so r.sun is left out. On Debian: apt install grass-core'
\endif
