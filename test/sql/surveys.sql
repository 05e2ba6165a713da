\set VERBOSITY terse
\pset format unaligned
SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS postgis_raster;
SELECT pg3d_create_project('surveys');
SET search_path = surveys, public;

-- Ground at 100 m with a hole under the house, and a surface with its gabled roof: eaves at 106, ridge at 109.
CREATE FUNCTION grid(height text) RETURNS raster LANGUAGE sql
RETURN ST_MapAlgebra(ST_AddBand(ST_MakeEmptyRaster(140, 60, 531990, 4555020, 0.5, -0.5, 0, 0, 32629), '32BF'::text, 0, -9999),
                     1, '32BF', format('CASE WHEN [rast.x] BETWEEN 21 AND 60 AND [rast.y] BETWEEN 21 AND 40 THEN %s ELSE 100 END', height));
CREATE TABLE dsm AS SELECT ST_Tile(grid('109 - 0.3 * abs([rast.y] - 30.5)'), 32, 32) AS rast;
CREATE TABLE dtm AS SELECT grid('NULL') AS rast;
CREATE TABLE dsm_degrees AS SELECT ST_Transform(ST_Union(rast), 4326, 'Bilinear') AS rast FROM dsm;
CREATE FUNCTION lot(x float8, z float8 = 0) RETURNS geometry
RETURN ST_Force3D(ST_MakeEnvelope(532000 + x, 4555000, 532020 + x, 4555010, 32629), z);
CREATE TABLE outlines (id text PRIMARY KEY, geom geometry);
INSERT INTO outlines VALUES ('house', lot(0)), ('new', lot(30, 55)), ('beyond', lot(500)),
                            ('both', ST_Collect(lot(0), ST_Translate(lot(30), 0, 2)));

CREATE FUNCTION built(source text, params jsonb)
RETURNS TABLE (id text, base numeric, eaves numeric, top numeric, roofs bigint, reports jsonb, problems text)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_generate('surveys', 'g', 'surveyed', source, params => params, replace => true);
    RETURN QUERY EXECUTE $sql$
        SELECT source_id, round(min(ST_ZMin(geom))::numeric, 1), round(min(ST_ZMin(geom)) FILTER (WHERE symbol = 'Roof')::numeric, 1),
               round(max(ST_ZMax(geom))::numeric, 1), count(*) FILTER (WHERE symbol = 'Roof'), f.reports,
               (SELECT string_agg(message, '; ' ORDER BY message) FROM g_problems p WHERE p.source_id = f.source_id)
        FROM g_polygons JOIN g_features f USING (source_id) GROUP BY source_id, f.source_id, f.reports ORDER BY 1$sql$;
END $$;

SELECT * FROM built('outlines', '{"surface": "dsm", "ground": "dtm"}');
SELECT symbol, count(*) FROM g_polygons WHERE source_id = 'house' GROUP BY 1 ORDER BY 1;
-- Without ground, the base is the surface around the outline. A surface may be in another CRS.
SELECT id, base, top, roofs FROM built('outlines', '{"surface": "dsm"}') WHERE id IN ('house', 'new');
SELECT id, base, round(top), reports ->> 'roof' FROM built('outlines', '{"surface": "dsm_degrees"}') WHERE id = 'house';
SELECT * FROM built('outlines', '{"surface": "dsm", "ground": "dtm", "lod": 1}') WHERE id IN ('house', 'new');

-- At lod 3 the same solid has a door and windows.
SELECT id, base, top FROM built('outlines', '{"surface": "dsm", "ground": "dtm", "lod": 3}') WHERE id = 'new';
CREATE TABLE house AS SELECT * FROM outlines WHERE id = 'house';
CREATE FUNCTION housed(rules text, params jsonb)
RETURNS TABLE (base numeric, top numeric, volume numeric, solid boolean, doors bigint, windows boolean, reports jsonb)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg3d_generate('surveys', 'h', rules, 'house', params => params, replace => true);
    RETURN QUERY EXECUTE $sql$
        SELECT round(min(ST_ZMin(geom))::numeric, 1), round(max(ST_ZMax(geom))::numeric, 1), round(pg3d_volume(pg3d_collect(mesh))::numeric, -2),
               pg3d_is_solid(pg3d_collect(mesh)), count(*) FILTER (WHERE symbol = 'Door'), bool_or(symbol = 'Window'),
               (SELECT reports - 'roof_error' FROM h_features)
        FROM h_shapes$sql$;
END $$;
SELECT * FROM housed('surveyed', '{"surface": "dsm", "ground": "dtm", "lod": 3}');
-- osm_buildings takes its masses from a surface too. Without ground they keep to the outline's level.
SELECT * FROM housed('osm_buildings', '{"surface": "dsm", "ground": "dtm", "lod": 3}');
SELECT * FROM housed('osm_buildings', '{"surface": "dsm", "ground": "dtm", "lod": 1}');
SELECT * FROM housed('osm_buildings', '{"surface": "dsm"}');
SELECT FROM pg3d_generate('surveys', 'h', 'osm_buildings', 'outlines', params => '{"surface": "dsm", "ground": "dtm"}', replace => true);
SELECT source_id, reports ->> 'height' AS height FROM h_features WHERE source_id IN ('new', 'beyond') ORDER BY 1;

-- A register, whose outlines lie at the eaves.
CREATE TABLE register (id text PRIMARY KEY, sol text, eave text, ridge text, form text, geom geometry);
INSERT INTO register VALUES
    ('gabled', '101,5', '107,5', '110,5', NULL, lot(0, 107.5)), ('hipped', '-2', '4', '7', '3200', lot(30, 4)),
    ('no ridge', '101', '107', '9999', NULL, lot(60, 107)), ('no base', NULL, '107', '110', 'Hipped', lot(90, 107)),
    ('nothing', NULL, NULL, NULL, NULL, lot(120, 107)), ('odd', '100', '105 m', '108', 'wavy', lot(150)),
    ('upside down', '120', '107', NULL, 'flat', lot(180));
\set fields '"baseField": "sol", "eaveField": "eave", "ridgeField": "ridge", "roofField": "form"'
SELECT * FROM built('register', ('{' || :'fields' || '}')::jsonb);
SELECT id, base, top FROM built('register', ('{"unit": "ft", "lod": 1, ' || :'fields' || '}')::jsonb) WHERE id = 'gabled';
SELECT FROM built('register', '{}');
SELECT FROM built('register', '{"eaveField": "eaves"}');
SELECT FROM built('register', '{"eaveField": "eave", "unit": "ells"}');

SELECT pg3d_set_rules('surveys', 'r', $$Lot --> report('median', groundPercentile(%s, 'dsm', 50))
    report('top', groundPercentile(%s, 'dsm', 100)) report('holes', groundPercentile(%s, 'dtm', 50)) Out;$$);
SELECT problems FROM pg3d_generate('surveys', 'g', 'r', 'outlines', boundary => ST_AsEWKT(ST_Force2D(lot(-15))), replace => true);
SELECT source_id, key, round(value::numeric, 2) FROM g_features, jsonb_each(reports) ORDER BY 1, 2;

RESET search_path;
DROP SCHEMA surveys CASCADE;
