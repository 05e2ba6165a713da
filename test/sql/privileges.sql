-- Everything runs with the caller's rights, whatever the names and the search path.
\set VERBOSITY terse
SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS postgis_raster;
CREATE ROLE regress_alice;
CREATE ROLE regress_bob;
GRANT CREATE ON DATABASE :DBNAME TO regress_alice, regress_bob;
CREATE SCHEMA cadastre;
GRANT USAGE ON SCHEMA cadastre TO PUBLIC;
CREATE TABLE cadastre.lots AS SELECT id, CASE WHEN id % 3 = 0 THEN 'regress_alice' ELSE 'regress_bob' END AS owner, 9 AS height, 100 AS price,
    ST_MakeEnvelope(id * 20, 0, id * 20 + 10, 6) AS geom FROM generate_series(1, 3000) id;
ALTER TABLE cadastre.lots ADD PRIMARY KEY (id), ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON cadastre.lots USING (owner = current_user);
GRANT SELECT (id, height, geom) ON cadastre.lots TO PUBLIC;
CREATE TABLE cadastre.ground AS SELECT owner, ST_Force3D(ST_MakeEnvelope(0, -9, 70000, 9), z) AS geom
    FROM (VALUES ('regress_alice', 5), ('regress_bob', 50)) v (owner, z);
ALTER TABLE cadastre.ground ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON cadastre.ground USING (owner = current_user);
GRANT SELECT ON cadastre.ground TO PUBLIC;
CREATE TABLE cadastre.dem AS SELECT owner, ST_AddBand(ST_MakeEmptyRaster(70, 2, 0, 1000, 1000), '32BF'::text, ST_ZMax(geom)) AS rast
    FROM cadastre.ground ORDER BY owner DESC;
ALTER TABLE cadastre.dem ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON cadastre.dem USING (owner = current_user);
GRANT SELECT ON cadastre.dem TO PUBLIC;
CREATE TABLE cadastre.secret AS TABLE cadastre.ground;
CREATE FUNCTION cadastre.private() RETURNS integer RETURN 1;
REVOKE ALL ON FUNCTION cadastre.private FROM PUBLIC;
CREATE FUNCTION cadastre.who() RETURNS text STABLE PARALLEL SAFE
RETURN (SELECT current_user || ' ' || pg_backend_pid() FROM pg_sleep(0.001));

-- An ordinary role can do everything in its own project. Policies hold on sources and ground, in workers too.
SET ROLE regress_alice;
SELECT pg3d_create_project('alice'), pg3d_set_boundary('alice', 'all', ST_MakeEnvelope(0, 0, 70000, 9)),
       pg3d_set_layer('alice', 'lots', $$loadSource('cadastre.lots', @b_all) { true %row : Lot }$$),
       pg3d_set_rules('alice', 'r', $$Lot --> placePolygonOnSurface('cadastre.ground') report('who', cadastre.who()) extrude(attr('height', 1)) Mass;$$);
SELECT features, problems FROM pg3d_generate('alice', 'g', 'r', workers => 2);
SELECT count(*) FILTER (WHERE source_id::integer % 3 <> 0) AS "others' rows", min(ST_ZMin(geom)), max(ST_ZMax(geom)) FROM alice.g_shapes;
SELECT split_part(reports ->> 'who', ' ', 1) AS role, count(DISTINCT reports) > 1 AS "in workers" FROM alice.g_features GROUP BY 1;
SELECT count(*) FROM pg3d_export('alice', 'g', 'glb', attributes => '{height}');
SELECT pg3d_recompile('alice');
RESET ROLE;
UPDATE cadastre.lots SET owner = CASE id WHEN 3 THEN 'regress_bob' ELSE 'regress_alice' END WHERE id <= 3;
SET ROLE regress_alice;
SELECT FROM pg3d_refresh('alice', 'g');
SELECT source_id FROM alice.g_features WHERE source_id::integer < 6 ORDER BY 1;
SELECT pg3d_set_rules('alice', 'dem', $$Lot --> placePolygonOnSurface('cadastre.dem') Mass;$$);
CALL pg3d_generate_tiles('alice', 'tiled', 'dem', tile_size => 30000, workers => 2);
SELECT count(*), round(max(ST_ZMax(geom))) AS ground FROM alice.tiled_shapes;
SELECT format, count(*) > 0 AS files FROM unnest('{3dtiles,cityjson,obj}'::text[]) format, pg3d_export('alice', 'tiled', format) GROUP BY 1 ORDER BY 1;
SELECT convert_from(content, 'UTF8')::jsonb #> '{generation,features}' AS previewed
FROM pg3d_preview('alice', 'r', 'Lot --> Draft;') WHERE path = 'preview.json';
SELECT symbol FROM pg3d_pick('alice', 'tiled', '{25,3,5}');
SELECT count(*) AS drawn FROM pg3d_plan('cadastre.lots');
SELECT pg3d_create_terrain('alice', 'hills', ST_MakeEnvelope(0, 0, 60, 40), 10), pg3d_unsculpt('alice', 'hills', pg3d_sculpt('alice', 'hills', 'raise', 'POINT(5 5)', 9, 1)),
       pg3d_set_texture('alice', 'spots', pg3d_pattern('spots', 8, cells => 8)), pg3d_set_model('alice', 'tree', pg3d_plant_model('F', 1)),
       pg3d_create_source('alice', 'few', 'SELECT id, geom FROM cadastre.lots WHERE id < 3');
SELECT pg3d_set_rules('alice', 'park', $$Lot --> placeVertexOnCustomSurface('hills') setTexture(@t_spots) Lawn insert(@m_tree) Tree;$$);
SELECT shapes, problems FROM pg3d_generate('alice', 'park', 'park', 'alice.few');
SELECT pg3d_drop_source('alice', 'hills', cascade => true), pg3d_drop_source('alice', 'few');

-- It reads nothing that it could not select.
SELECT features FROM pg3d_generate('alice', 'h', 'r', 'cadastre.secret');
SELECT count(*) FROM pg3d_export('alice', 'g', 'glb', attributes => '{price}');
SELECT features FROM pg3d_generate('alice', 'h', 'r', 'cadastre.lots', key => 'price');
SELECT pg3d_set_rules('alice', 'price', $$Lot --> extrude(attr('price', 1)) Mass;$$),
       pg3d_set_rules('alice', 'secret', $$Lot --> placePolygonOnSurface('cadastre.secret') Mass;$$),
       pg3d_set_rules('alice', 'private', $$Lot --> extrude(cadastre.private()) Mass;$$);
SELECT features FROM pg3d_generate('alice', 'h', 'price', 'cadastre.lots');
SELECT features FROM pg3d_generate('alice', 'h', 'secret', 'cadastre.lots', workers => 2);
SELECT features FROM pg3d_generate('alice', 'h', 'private', 'cadastre.lots');
SELECT count(*) FROM pg3d_preview('alice', 'price', source => 'cadastre.lots');
SELECT count(*) FROM pg3d_plan('cadastre.secret');
SELECT pg3d_create_source('alice', 'copy', 'TABLE cadastre.secret');
SELECT count(*) FROM pg3d_sources('alice') WHERE name = 'secret';
DELETE FROM pg3d_core.library;

-- Another role gets nothing of that project; with grants to read, it reads and no more.
SET ROLE regress_bob;
SELECT count(*) FROM pg3d_export('alice', 'g', 'glb');
SELECT symbol FROM pg3d_derive('alice', 'price', ST_MakeEnvelope(0, 0, 1, 1));
SET ROLE regress_alice;
GRANT USAGE ON SCHEMA alice TO regress_bob;
GRANT SELECT ON ALL TABLES IN SCHEMA alice TO regress_bob;
SET ROLE regress_bob;
SELECT count(*) FROM pg3d_export('alice', 'g', 'glb');
SELECT symbol FROM pg3d_derive('alice', 'price', ST_MakeEnvelope(0, 0, 1, 1));
SELECT pg3d_set_rules('alice', 'r', 'Lot --> Mine;');
SELECT pg3d_drop_boundary('alice', 'all');
SELECT features FROM pg3d_generate('alice', 'g', 'r', replace => true);
SELECT pg3d_refresh('alice', 'g');
SELECT pg3d_drop_generation('alice', 'g');
SELECT pg3d_drop_project('alice');

-- Not even the right to write rows lets it swap another's tables.
SET ROLE regress_alice;
GRANT INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA alice TO regress_bob;
SET ROLE regress_bob;
SELECT features FROM pg3d_generate('alice', 'g', 'r', replace => true);
CALL pg3d_generate_tiles('alice', 'g', 'r', replace => true);
SET ROLE regress_alice;
SELECT count(*) FROM alice.g_shapes;

-- What pg3d did not make, it neither overwrites nor drops.
CREATE TABLE alice.mine_polygons AS SELECT 'kept' AS note;
SELECT features FROM pg3d_generate('alice', 'mine', 'r', replace => true);
SELECT pg3d_create_source('alice', 'mine_polygons', 'SELECT geom FROM cadastre.lots', replace => true);
CREATE TABLE alice.own_tiles AS SELECT 'kept' AS note;
CALL pg3d_generate_tiles('alice', 'own', 'r', replace => true);
DROP TABLE alice.g_problems;
CREATE TABLE alice.g_problems (LIKE alice.tiled_problems);
INSERT INTO alice.g_problems (feature_id, message) SELECT id, 'kept' FROM alice.g_features WHERE source_id = '1';
RESET ROLE;
UPDATE cadastre.lots SET height = 3 WHERE id = 1;
SET ROLE regress_alice;
SELECT changed FROM pg3d_refresh('alice', 'g');
CALL pg3d_generate_tiles('alice', 'g', 'r', replace => true);
SELECT features FROM pg3d_generate('alice', 'g', 'r', replace => true);
CREATE VIEW alice.tall AS SELECT id FROM alice.g_shapes;
SELECT pg3d_drop_generation('alice', 'g');
DROP VIEW alice.tall;
CREATE FUNCTION alice.r_lot() RETURNS text RETURN 'kept';
SELECT pg3d_drop_project('alice');
SELECT (TABLE alice.mine_polygons), (TABLE alice.own_tiles), (SELECT message FROM alice.g_problems), alice.r_lot(),
       (SELECT count(*) FROM pg_class WHERE relnamespace = 'alice'::regnamespace) AS relations,
       (SELECT count(*) FROM pg_proc WHERE pronamespace = 'alice'::regnamespace) AS functions;

-- Quotes of every kind stay text: in names, rules, parameters and data.
SET ROLE regress_bob;
\set odd 'a''b"c $$ $body$ $rule$ \\ %s */ -- ; é'
SELECT pg3d_create_project(:'odd');
CREATE TABLE :"odd".:"odd" AS SELECT :'odd' AS :"odd", ST_MakeEnvelope(0, 0, 1, 1) AS "geo""m";
SELECT pg3d_set_rules(:'odd', :'odd', replace($rules$// ODD
    given := ''; written := 'ODD';
    Lot --> addTag('ODD') report('ODD', attr('ODD')) report('same', text(@given = @written AND hasTag(%p, @given))) Out;$rules$,
    'ODD', replace(:'odd', '''', '''''')));
SET standard_conforming_strings = off;
SELECT features FROM pg3d_generate(:'odd', :'odd', :'odd', format('%1$I.%1$I', :'odd'), key => :'odd', params => jsonb_build_object('given', :'odd'));
UPDATE :"odd".:"odd" SET "geo""m" = ST_MakeEnvelope(0, 0, 2, 2);
SELECT changed FROM pg3d_refresh(:'odd', :'odd', ARRAY[:'odd']);
CALL pg3d_generate_tiles(:'odd', :'odd', :'odd', format('%1$I.%1$I', :'odd'), key => :'odd', params => jsonb_build_object('given', :'odd'), replace => true);
SELECT count(*) FROM pg3d_export(:'odd', :'odd', 'cityjson', attributes => ARRAY[:'odd']);
SELECT fields ->> :'odd' = :'odd' AS picked FROM pg3d_pick(:'odd', :'odd', '{1,1,0}');
SELECT count(*) FROM pg3d_preview(:'odd', :'odd', source => format('%1$I.%1$I', :'odd'));
SELECT rows FROM pg3d_describe_source(format('%1$I.%1$I', :'odd')::regclass);
RESET standard_conforming_strings;
\set features :odd _features
\set polygons :odd _polygons
SELECT source_id = :'odd' AS key, reports = jsonb_build_object(:'odd', :'odd', 'same', 'true') AS reports,
       (SELECT tags = ARRAY['Lot.' || :'odd'] FROM :"odd".:"polygons") AS tags FROM :"odd".:"features";
SELECT pg3d_drop_project(:'odd');

-- A search path on which every function, operator and type that pg3d could name is a trap changes nothing.
RESET ROLE;
CREATE SCHEMA trap;
CREATE FUNCTION trap.spring() RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RAISE 'the search path was used'; END $$;
SET check_function_bodies = off;
DO $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT format('CREATE FUNCTION trap.%I(%s) RETURNS boolean LANGUAGE sql AS ''SELECT trap.spring()''',
                      proname, replace(oidvectortypes(proargtypes), '"any"', 'anyelement'))
        FROM pg_proc WHERE pronamespace IN ('pg_catalog'::regnamespace, 'public'::regnamespace) AND proname !~ '^pg3d_'
        UNION ALL SELECT format('CREATE OPERATOR trap.%s (FUNCTION = trap.%I, LEFTARG = %s, RIGHTARG = %s)', oprname, proname, oprleft::regtype, oprright::regtype)
        FROM pg_operator JOIN pg_proc p ON p.oid = oprcode WHERE oprleft <> 0
        UNION ALL SELECT format('CREATE TABLE trap.%I ()', name)
        FROM unnest('{text,bytea,jsonb,oid,int8,float8,point,box,geometry,regclass,pg3d_mesh,pg_class,pg_proc,spatial_ref_sys}'::text[]) name
    LOOP
        BEGIN
            EXECUTE statement;
        EXCEPTION WHEN invalid_function_definition OR undefined_function OR duplicate_function THEN
        END;
    END LOOP;
END $$;
CREATE TABLE cadastre.degrees AS SELECT ST_MakeEnvelope(-8 + id * 0.001, 41, -7.9998 + id * 0.001, 41.0002, 4326) AS geom, '{"height": 4}'::jsonb AS tags
    FROM generate_series(1, 600) id;
CREATE TABLE cadastre.hill AS SELECT ST_Force3D(ST_MakeEnvelope(-8.1, 40.9, -7.3, 41.1, 4326), 7) AS geom;
SELECT geom AS hill, ST_MakeEnvelope(0, 0, 40, 40) AS plot FROM cadastre.hill \gset
SET search_path = trap, pg_catalog;
SELECT 1 + 1;
SELECT public.pg3d_create_project('safe'), public.pg3d_set_boundary('safe', 'all', :'hill'), public.pg3d_set_rules('safe', 'r', $$
    layer lots --> loadSource('cadastre.degrees', @b_all) { true %row : Lot };
    half(h float) := h / 2;
    Lot --> placePolygonOnSurface('cadastre.hill') extrude(half(attr('height', 0)) + 1) { hasTag(%p, 'Side') %each : Wall };
    Wall --> IF hasInFront(%s, 'Wall', 1) OR [1, 2][1] = 2 THEN NIL ELSE STOC 50% Open 50% Open ENDSTOC ENDIF;$$);
SELECT srid, shapes, problems FROM public.pg3d_generate('safe', 'g', 'r', store => 'shapes', trace => true, boundary => 'all', workers => 2);
SELECT shapes FROM public.pg3d_generate('safe', 'g', 'r', store => 'shapes', trace => true, replace => true);
DELETE FROM cadastre.degrees WHERE ctid OPERATOR(pg_catalog.=) '(0,1)';
SELECT deleted FROM public.pg3d_refresh('safe', 'g');
SELECT deleted FROM public.pg3d_refresh('safe', 'g', '{a}');
CALL public.pg3d_generate_tiles('safe', 'tiled', 'r', tile_size => 30000);
SELECT finished FROM public.pg3d_tile_progress('safe', 'tiled');
SELECT path FROM public.pg3d_export('safe', 'tiled', '3dtiles') WHERE path OPERATOR(pg_catalog.=) 'tileset.json';
SELECT path FROM public.pg3d_preview('safe', 'r', 'Lot --> Draft;', source => 'cadastre.hill');
SELECT public.pg3d_create_terrain('safe', 'hills', :'plot', 10), public.pg3d_unsculpt('safe', 'hills', public.pg3d_sculpt('safe', 'hills', 'smooth', :'plot', 9, 1)),
       public.pg3d_create_source('safe', 'copy', 'TABLE cadastre.hill');
SELECT corners FROM public.pg3d_heights('safe.hills');
SELECT public.pg3d_set_rules('safe', 'draped', $$Lot --> drape('safe.hills') Out;$$);
SELECT symbol FROM public.pg3d_derive('safe', 'draped', :'plot');
SELECT rows, crs, public.pg3d_sample_area('safe.copy') IS NOT NULL AS area FROM public.pg3d_describe_source('safe.copy');
SELECT name FROM public.pg3d_sources('safe') WHERE custom;
SELECT public.pg3d_drop_source('safe', 'hills'), public.pg3d_drop_source('safe', 'copy');
SELECT path FROM public.pg3d_export('safe', 'g', 'glb', boundary => 'all', attributes => '{height}');
SELECT path FROM public.pg3d_export('safe', 'g', 'cityjson');
SELECT symbol, public.pg3d_slope(geom), public.pg3d_footprint(mesh) IS NOT NULL AS footprint FROM public.pg3d_city_at('safe', 'g', 2) LIMIT 1;
SELECT symbol FROM cadastre.degrees d, public.pg3d_derive('safe', 'r', d.geom, tags) LIMIT 1;
SELECT tags FROM safe.g_polygons WHERE leaf LIMIT 1;
SELECT message FROM public.pg3d_check('Lot --> setTexture(@t_none) A;', 'safe');
SELECT public.pg3d_recompile('safe'), public.pg3d_drop_project('safe');
RESET search_path;

DROP SCHEMA trap, cadastre CASCADE;
DROP OWNED BY regress_alice, regress_bob;
DROP ROLE regress_alice, regress_bob;
