
-- Each public function with an argument `project` runs as that project's owner, and so do the steps named here.
-- Its body moves to pg3d_bodies, which nobody may use, and src/server/pg/owner.c takes its place.
-- Left out are pg3d_hand_over, which needs its caller's rights, and what an update has set aside.
CREATE SCHEMA pg3d_bodies;

DO $$
DECLARE
    steps name[] := '{stored_format,generation_names,record_format,can_join,claim_tiles,plan_tiles,claim_step,derive_tiles,'
                    'record_step,finish_tiles,tiled_name,recorded_srid,fill_objects,follow_name}';
    f record;
BEGIN
    FOR f IN
        SELECT p.*, pg_get_functiondef(p.oid) AS definition
        FROM pg_extension e JOIN pg_depend d ON (d.refclassid, d.refobjid, d.deptype) = (e.tableoid, e.oid, 'e')
        JOIN pg_proc p ON (p.tableoid, p.oid) = (d.classid, d.objid)
        WHERE extname = 'pg3d' AND prokind = 'f' AND prosrc <> 'pg3d_as_owner' AND 'project' = ANY (proargnames[:pronargs])
          AND (pronamespace = extnamespace AND proname !~ '^pg3d_(old_|hand_over$)'
               OR pronamespace = 'pg3d_core'::regnamespace AND proname = ANY (steps))
    LOOP
        EXECUTE 'CREATE OR REPLACE FUNCTION pg3d_bodies'
             || substr(f.definition, strpos(f.definition, format('.%I(', f.proname)));
        EXECUTE concat_ws(' ', split_part(f.definition, E'\n LANGUAGE ', 1), 'LANGUAGE c',
                          CASE f.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
                          CASE f.proparallel WHEN 's' THEN 'PARALLEL SAFE' WHEN 'r' THEN 'PARALLEL RESTRICTED' END,
                          CASE WHEN f.proisstrict THEN 'STRICT' END, 'COST', f.procost, 'ROWS ' || nullif(f.prorows, 0),
                          $sql$AS 'MODULE_PATHNAME', 'pg3d_as_owner'$sql$);
    END LOOP;
END $$;
