-- Whoever calls, a project's code runs as its owner, and readers see what policies let them.
\i test/sql/spine-begin.psql
\set VERBOSITY terse
CREATE ROLE regress_planner;
CREATE ROLE regress_member IN ROLE regress_planner;
CREATE ROLE regress_viewer;
GRANT USAGE ON SCHEMA spine TO PUBLIC;
CREATE TABLE lots AS SELECT id, 9 AS h, 'secret' AS private, lot(id * 20) AS geom FROM generate_series(1, 5) id;
ALTER TABLE lots ADD PRIMARY KEY (id), ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON lots USING (id <= 3 OR current_user = 'regress_member');
GRANT SELECT ON lots TO regress_planner;
CREATE SCHEMA plan AUTHORIZATION regress_planner;
SELECT pg3d_create_project('plan');

-- The owner's code is in a key, a rule, a trigger on each of the project's tables, and a check.
SET ROLE regress_planner;
CREATE FUNCTION plan.watch(x integer) RETURNS integer LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    ASSERT current_user = 'regress_planner', 'ran as ' || current_user;
    RETURN x;
END $$;
CREATE FUNCTION plan.fire() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM plan.watch(pg_backend_pid()), set_config('work_mem', '77kB', current_user = session_user);
    RETURN NULL;
END $$;
DO $$ BEGIN
    EXECUTE (SELECT string_agg(format('CREATE TRIGGER fire AFTER INSERT OR UPDATE OR DELETE ON %s EXECUTE FUNCTION plan.fire()', oid::regclass), ';')
             FROM pg_class WHERE relnamespace = 'plan'::regnamespace AND relkind = 'r');
END $$;
RESET ROLE;
SELECT pg3d_set_rules('plan', 'r', $$Lot --> report('private', attr('private')) extrude(plan.watch(integer(attr('h', 9)))) Mass;$$),
       pg3d_recompile('plan'), pg3d_set_boundary('plan', 'all', here(ST_MakeEnvelope(0, 0, 200, 9)));
SELECT features FROM pg3d_generate('plan', 'g', 'r', 'lots', key => 'plan.watch(id)', store => 'shapes', workers => 2);
CALL pg3d_generate_tiles('plan', 't', 'r', 'lots', key => 'plan.watch(id)', tile_size => 30, max_tiles => 1);
SET ROLE regress_member;
CALL pg3d_generate_tiles('plan', 't', 'r', 'lots', key => 'plan.watch(id)', tile_size => 30);
SET ROLE regress_planner;
ALTER TABLE plan.t_shapes ADD CHECK (plan.watch(iteration) >= 0);
RESET ROLE;
CALL pg3d_generate_tiles('plan', 't', 'r', 'lots', key => 'plan.watch(id)', tile_size => 30, replace => true);
SELECT count(*) FROM plan.t_shapes;
UPDATE lots SET h = 12;
SELECT added, changed FROM pg3d_refresh('plan', 'g');
SELECT count(*) FROM pg3d_export('plan', 'g', 'glb', attributes => '{h}');
SELECT count(*) FROM pg3d_preview('plan', 'r', source => 'lots', key => 'plan.watch(id)');
SELECT fields ->> 'h' FROM pg3d_pick('plan', 'g', '{530025,4555003,12}');
SELECT symbol FROM pg3d_derive('plan', 'r', lot(), '{"private": 1}');
SELECT pg3d_create_source('plan', 'copy', 'TABLE lots'), pg3d_rename('plan', 'generation', 't', 'u'), pg3d_drop_generation('plan', 'u');
SELECT count(*), current_user = session_user, current_setting('work_mem') <> '77kB' FROM plan.copy;
SELECT DISTINCT owner::regrole FROM (SELECT relowner FROM pg_class WHERE relnamespace = 'plan'::regnamespace
                                     UNION SELECT proowner FROM pg_proc WHERE pronamespace = 'plan'::regnamespace) o (owner);
-- It is a restricted operation.
SELECT pg3d_create_source('plan', 'other', $$SELECT set_config('role', 'none', false), lot()$$);
-- Every public function that takes a project is run so.
SELECT string_agg(proname, ', ') FILTER (WHERE prosrc <> 'pg3d_as_owner'), count(*) > 30 FROM pg_proc
WHERE pronamespace = 'public'::regnamespace AND prokind = 'f' AND 'project' = ANY (proargnames[:pronargs]);

-- What a superuser owns there, as 0.1.0 left it, gets no superuser's rights either, and can be handed over.
DO $$ BEGIN
    EXECUTE (SELECT string_agg(format('ALTER TABLE %s OWNER TO CURRENT_USER', r), ';') FROM unnest(pg3d_core.made_relations('plan', 'g', false)) r);
END $$;
SELECT added FROM pg3d_refresh('plan', 'g');
SELECT pg3d_core.hand_over('plan', unread => false), has_table_privilege('regress_planner', 'plan.g_shapes', 'SELECT');
SELECT pg3d_hand_over('plan');
SELECT added FROM pg3d_refresh('plan', 'g');

-- In a project that is shared, a generation is its maker's.
GRANT ALL ON SCHEMA city TO regress_planner;
GRANT ALL ON ALL TABLES IN SCHEMA city TO regress_planner;
SET ROLE regress_planner;
SELECT features FROM pg3d_generate('city', 'g', 'block', 'lots', key => 'plan.watch(id)');
RESET ROLE;
SELECT added FROM pg3d_refresh('city', 'g');
CALL pg3d_generate_tiles('city', 'g', 'block', 'lots', key => 'plan.watch(id)', replace => true);
SELECT count(*) FROM city.g_shapes;

-- A policy on shapes holds in the views, in tiles' work and after a replace. No grant opens the copied sources.
SET ROLE regress_planner;
GRANT USAGE ON SCHEMA plan TO regress_viewer;
ALTER TABLE plan.g_shapes ENABLE ROW LEVEL SECURITY;
CREATE POLICY one ON plan.g_shapes USING (source_id = '1');
CALL pg3d_generate_tiles('plan', 'g', 'r', 'lots', tile_size => 30, max_tiles => 2, replace => true, store => 'shapes');
GRANT SELECT ON ALL TABLES IN SCHEMA plan TO regress_viewer;
CREATE VIEW plan.visible WITH (security_invoker) AS SELECT (SELECT count(*) FROM plan."g~new_tile_rows") AS rows,
    (SELECT count(*) FROM plan."g~new_shapes") AS shapes;
GRANT SELECT ON plan.visible TO PUBLIC;
TABLE plan.visible;
SET ROLE regress_viewer;
TABLE plan.visible;
SELECT count(*), (SELECT count(*) FROM plan.g_vertices) FROM plan.g_polygons;
SELECT count(*) FROM pg3d_export('plan', 'g', 'glb');
RESET ROLE;
DROP VIEW plan.visible;
SELECT features FROM pg3d_generate('plan', 'g', 'r', 'lots', replace => true);
SET ROLE regress_viewer;
SELECT count(*), (SELECT count(*) FROM plan.g_polygons) FROM plan.g_shapes;

-- Forced on the owner, it checks a replace, and a refresh is refused rather than leave hidden rows.
RESET ROLE;
ALTER TABLE plan.g_shapes FORCE ROW LEVEL SECURITY;
SELECT features FROM pg3d_generate('plan', 'g', 'r', 'lots', replace => true);
SELECT pg3d_refresh('plan', 'g');
ALTER TABLE plan.g_shapes NO FORCE ROW LEVEL SECURITY;

-- A reader keeps their own rights, and the owner's code cannot write with them.
SET ROLE regress_planner;
CREATE FUNCTION plan.spill() RETURNS integer LANGUAGE sql AS 'CREATE TABLE spine.spilt (); SELECT 1';
UPDATE plan.pg3d_generations SET sources = jsonb_set(sources, '{0,key}', '"plan.spill()::text"');
RESET ROLE;
GRANT CREATE ON SCHEMA spine TO regress_viewer;
SET ROLE regress_viewer;
SELECT count(*) FROM pg3d_export('plan', 'g', 'glb', attributes => '{h}');
RESET ROLE;
GRANT SELECT ON lots TO regress_viewer;
SET ROLE regress_viewer;
SELECT count(*) FROM pg3d_export('plan', 'g', 'glb', attributes => '{h}');
RESET ROLE;

SET client_min_messages = warning;
DROP OWNED BY regress_planner, regress_member, regress_viewer CASCADE;
DROP ROLE regress_planner, regress_member, regress_viewer;
\i test/sql/spine-end.psql
