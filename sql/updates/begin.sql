\echo Use "ALTER EXTENSION pg3d UPDATE" to load this file. \quit

-- The functions and procedures that an update replaces: all but those that read and write a type.
CREATE VIEW pg3d_core.routines_to_update AS
SELECT p.oid::regprocedure AS routine, p.proname AS name, p.prosqlbody IS NOT NULL AS parsed,
       p.pronargdefaults AS defaults,
       format('%s %s.%I(%s) %s', p.prokind, p.pronamespace::regnamespace, p.proname,
              pg_get_function_identity_arguments(p.oid), pg_get_function_result(p.oid)) AS signature,
       (SELECT format('REVOKE ALL ON %s FROM PUBLIC;', routine) || coalesce(string_agg(format('GRANT ALL ON %s TO %s%s;', routine,
                   CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                   CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), ' '), '')
        FROM format('ROUTINE %s.%I', p.pronamespace::regnamespace, p.proname) routine LEFT JOIN aclexplode(p.proacl) ON true
        WHERE p.proacl IS NOT NULL AND p.pronamespace = e.extnamespace GROUP BY routine) AS same_rights
FROM pg_extension e
JOIN pg_depend d ON (d.refclassid, d.refobjid, d.deptype) = (e.tableoid, e.oid, 'e')
JOIN pg_proc p ON (p.tableoid, p.oid) = (d.classid, d.objid)
WHERE e.extname = 'pg3d'
  AND NOT EXISTS (SELECT FROM pg_type t WHERE p.oid IN (t.typinput, t.typoutput, t.typreceive, t.typsend));

DO $$
DECLARE
    old record;
    filled regclass;
BEGIN
    FOR old IN SELECT * FROM pg3d_core.routines_to_update LOOP
        EXECUTE format('COMMENT ON ROUTINE %s IS NULL', old.routine);
        IF old.name ~ '_[0-9a-f]{16}$' THEN -- a compiled rule of the library
            EXECUTE format('DROP FUNCTION %s', old.routine);
        ELSIF old.parsed THEN -- its body would keep what it names from being changed or dropped
            EXECUTE split_part(pg_get_functiondef(old.routine), E'\n LANGUAGE ', 1) || ' LANGUAGE sql AS ''''';
        END IF;
    END LOOP;

    -- The script fills its own tables again. Those that pg_dump saves hold users' rows.
    FOR filled IN
        SELECT c.oid FROM pg_extension e
        JOIN pg_depend d ON (d.refclassid, d.refobjid, d.deptype) = (e.tableoid, e.oid, 'e')
        JOIN pg_class c ON (c.tableoid, c.oid) = (d.classid, d.objid)
        WHERE e.extname = 'pg3d' AND c.relkind = 'r' AND c.oid <> ALL (coalesce(e.extconfig, '{}'))
    LOOP
        EXECUTE format('DELETE FROM %s', filled);
    END LOOP;
END $$;
