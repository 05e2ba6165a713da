\i test/sql/spine-begin.psql
CREATE TABLE lots AS SELECT 1 AS id, lot() AS geom;

-- Names are taken as they are written.
SELECT pg3d_create_project('Ma "ville"; %s');
SELECT pg3d_set_rules('Ma "ville"; %s', 'l''été %I', 'Lot --> extrude(2) Block;');
SELECT shapes FROM pg3d_generate('Ma "ville"; %s', 'Été 1.0 %', 'l''été %I', source => 'lots', store => 'shapes');
SELECT count(*) FROM "Ma ""ville""; %s"."Été 1.0 %_polygons";
SELECT pg3d_drop_project('Ma "ville"; %s');
SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'Ma %';

SELECT pg3d_create_project('city');
SELECT pg3d_create_project('');
SELECT pg3d_create_project(repeat('p', 64));
SELECT pg3d_drop_project('public');
SELECT pg3d_set_rules('nowhere', 'r', 'Lot --> A;');
SELECT pg3d_set_rules('city', 'r', NULL);
SELECT pg3d_generate('city', repeat('g', 49), 'block', source => 'lots');
SELECT shapes FROM pg3d_generate('city', repeat('g', 48), 'block', source => 'lots');
SELECT pg3d_drop_generation('city', repeat('g', 48));

-- A project may move into a schema, and leaves the rest of it behind.
SELECT pg3d_create_project('spine'), pg3d_set_rules('spine', 'r', 'Lot --> A;');
SELECT shapes FROM pg3d_generate('spine', 'g', 'r', source => 'lots');
SELECT pg3d_drop_project('spine');
SELECT relname FROM pg_class WHERE relnamespace = 'spine'::regnamespace;

-- A renamed schema is the same project.
ALTER SCHEMA city RENAME TO town;
SELECT shapes FROM pg3d_generate('town', 'moved', 'block', source => 'lots');
ALTER SCHEMA town RENAME TO city;

-- Each rule is a PL/pgSQL function, and those functions are what runs.
SELECT pg3d_set_rules('city', 'two', 'Lot --> extrude(7) Block; Block --> Done;');
CREATE VIEW functions AS
SELECT oid, left(proname, -17) AS name, prolang FROM pg_proc WHERE pronamespace = 'city'::regnamespace AND proname ~ '^two_(lot|block)';
SELECT name, lanname FROM functions JOIN pg_language l ON l.oid = prolang ORDER BY 1;
DO $$ BEGIN EXECUTE (SELECT replace(pg_get_functiondef(oid), '''Done''', '''Edited''') FROM functions WHERE name = 'two_block'); END $$;
SELECT symbol FROM pg3d_derive('city', 'two', lot());
SELECT pg3d_recompile('city');
SELECT symbol FROM pg3d_derive('city', 'two', lot());

-- Rules that do not compile leave the earlier version; rules that do leave nothing of it.
SELECT pg3d_set_rules('city', 'two', 'Lot --> extrud(1) Broken;');
SELECT symbol FROM pg3d_derive('city', 'two', lot());
BEGIN;
SELECT pg3d_set_rules('city', 'two', 'Lot --> Preview;');
SELECT symbol FROM pg3d_derive('city', 'two', lot());
SELECT name FROM functions;
ROLLBACK;
SELECT symbol FROM pg3d_derive('city', 'two', lot());

-- Changing a rule set changes those that import it.
SELECT pg3d_set_rules('city', 'importer', $$import 'two'; Done --> Mine;$$);
SELECT pg3d_set_rules('city', 'two', 'Lot --> extrude(1) Done;');
SELECT symbol, short(pg3d_volume(mesh)) FROM pg3d_derive('city', 'importer', lot());
SELECT pg3d_drop_rules('city', 'two');
SELECT pg3d_drop_rules('city', 'importer'), pg3d_drop_rules('city', 'two');
SELECT count(*) FROM functions;
SELECT pg3d_derive('city', 'two', lot());

SELECT pg3d_drop_rules('city', 'none');
SELECT pg3d_drop_layer('city', 'none');
SELECT pg3d_drop_boundary('city', 'none');
SELECT pg3d_drop_generation('city', 'none');
SELECT pg3d_set_boundary('city', 'dot', 'POINT(0 0)');

UPDATE city.pg3d_project SET format = 99;
SELECT pg3d_generate('city', 'later', 'block', source => 'lots');

-- Every public function says what it is for.
SELECT oid::regprocedure FROM pg_proc
WHERE proname LIKE 'pg3d\_%' AND pronamespace = 'public'::regnamespace AND obj_description(oid, 'pg_proc') IS NULL;
\i test/sql/spine-end.psql
