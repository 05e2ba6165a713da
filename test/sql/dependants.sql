-- A part that a generation needs is not dropped, and under a new name it is still found.
\i test/sql/spine-begin.psql
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS postgis_raster SCHEMA public;
RESET client_min_messages;
SELECT FROM pg3d_create_source('city', 'plots', 'SELECT id, lot(id * 20) AS geom FROM generate_series(1, 3) id'),
    pg3d_create_terrain('city', 'hills', here(ST_MakeEnvelope(-50, -50, 150, 50)), 10, relief => 5),
    pg3d_set_boundary('city', 'centre', here(ST_MakeEnvelope(0, 0, 45, 9))),
    pg3d_set_model('city', 'fern', pg3d_plant_model('F', 1));
SELECT count(*) FROM unnest('{spots,dots,spare}'::text[]) name, pg3d_set_texture('city', name, pg3d_pattern('spots', 8, cells => 8));
SELECT pg3d_set_layer('city', 'lots', $$loadCustomSource('plots', @b_centre, key => 'id') { true %row : Lot }$$),
       pg3d_set_rules('city', 'base', $$land := 'hills'; // 'hills' and @t_spots stay as they are here
    Lot --> placePolygonOnCustomSurface(@land) addTag('spots') setTexture(@t_spots) Lawn insert('fern') Bush;$$),
       pg3d_set_rules('city', 'town', $$import 'base';$$),
       pg3d_set_rules('city', 'worked', $$Lot --> setTexture(lower('DOTS')) Lawn;$$);
SELECT shapes, problems FROM pg3d_generate('city', 'g', 'town', layers => '{lots}');
SELECT shapes FROM pg3d_generate('city', 'h', 'worked', 'city.plots', key => 'id', boundary => 'centre');
CREATE VIEW lawns AS SELECT count(*) FROM city.g_shapes;
SELECT kind, name, (SELECT string_agg(dependant_kind || ' ' || dependant, ', ') FROM pg3d_dependants('city', kind, name))
FROM (SELECT kind, name FROM pg3d_parts('city') WHERE NOT library UNION VALUES ('source', 'plots'), ('source', 'hills')) p ORDER BY 1, 2;

\set VERBOSITY terse
SELECT pg3d_drop_texture('city', 'spots');
SELECT pg3d_drop_texture('city', 'dots');
SELECT pg3d_drop_model('city', 'fern');
SELECT pg3d_drop_boundary('city', 'centre');
SELECT pg3d_drop_source('city', 'hills');
SELECT pg3d_drop_source('city', 'plots');
SELECT pg3d_drop_texture('city', 'spare');

SELECT pg3d_rename('city', 'texture', 'spots', 'dots');
SELECT pg3d_rename('city', 'texture', 'dots', 'specks');
SELECT pg3d_rename('city', 'rules', 'base', 'osm_buildings');
SELECT pg3d_rename('city', 'boundary', 'centre', 'old town');
SELECT pg3d_rename('city', 'colour', 'a', 'b');
SELECT pg3d_rename('city', 'model', 'none', 'b');
SELECT digest('city.g_shapes', 'symbol, geom') AS before \gset
SELECT count(*) FROM (VALUES ('texture', 'spots', 'flecks'), ('model', 'fern', 'it''s green'), ('boundary', 'centre', 'old_town'),
    ('source', 'hills', 'Downs'), ('source', 'plots', 'parcels'), ('rules', 'base', 'a.b''c'), ('rules', 'town', 'village'),
    ('layer', 'lots', 'land'), ('generation', 'g', 'first')) v (kind, name, new_name), pg3d_rename('city', kind, name, new_name);
SELECT name, source FROM city.pg3d_rules UNION ALL SELECT name, source FROM city.pg3d_layers ORDER BY 1;
SELECT name, rules, arguments - '{seed,store,trace,on_problem}'::text[] FROM city.pg3d_generations ORDER BY 1;
SELECT DISTINCT texture, model FROM city.first_shapes, pg3d_corners(mesh) ORDER BY 1, 2;
SELECT count(*) FROM unnest('{first,h}'::text[]) name, pg3d_export('city', name, 'glb', attributes => '{id}');
SELECT rederived FROM unnest('{first,h}'::text[]) name, pg3d_refresh('city', name);
SELECT digest('city.first_shapes', 'symbol, geom') = :'before', (TABLE lawns), (SELECT count(*) FROM city.first_problems);

-- A source can be made again in place. Cascade takes the generations that need a part, and no others.
SELECT pg3d_create_source('city', 'parcels', 'SELECT 1 AS id, lot() AS geom', replace => true);
SELECT pg3d_drop_texture('city', 'dots', cascade => true);
SELECT pg3d_drop_source('city', 'Downs', cascade => true);
SELECT name FROM city.pg3d_generations;
DROP VIEW lawns;
SELECT pg3d_drop_source('city', 'Downs', cascade => true);
SELECT count(*), to_regclass('city.first_shapes') FROM city.pg3d_generations;
\i test/sql/spine-end.psql
