
-- Runs this release's definitions. A routine is replaced in place where it can be, so that views and grants on it
-- stay. A trial with the old routines out of the way, which is rolled back, shows which must be dropped instead.
-- Their grants go to the new routines of the same name.
DO $replace$
DECLARE
    definitions text := $definitions$
@DEFINITIONS@
$definitions$;
    old regprocedure;
    wanted jsonb;
    stale text;
    grants text[];
    statement text;
BEGIN
    BEGIN
        FOR old IN SELECT routine FROM pg3d_core.routines_to_update LOOP
            EXECUTE format('ALTER ROUTINE %s RENAME TO pg3d_old_%s', old, old::oid);
        END LOOP;
        EXECUTE definitions;
        SELECT jsonb_object_agg(signature, defaults) || jsonb_object_agg(name, true) INTO wanted FROM pg3d_core.routines_to_update;
        RAISE SQLSTATE 'P3D00';
    EXCEPTION WHEN SQLSTATE 'P3D00' THEN
        SELECT string_agg(routine::text, ', '), array_agg(same_rights) FILTER (WHERE same_rights IS NOT NULL AND wanted ? name)
        INTO stale, grants FROM pg3d_core.routines_to_update
        WHERE ((wanted ->> signature)::integer >= defaults) IS NOT TRUE;
    END;
    IF stale IS NOT NULL THEN
        BEGIN
            EXECUTE 'DROP ROUTINE ' || stale;
        EXCEPTION WHEN dependent_objects_still_exist THEN
            GET STACKED DIAGNOSTICS stale = PG_EXCEPTION_DETAIL;
            RAISE dependent_objects_still_exist USING MESSAGE = 'this release of pg3d changes functions that are in use',
                DETAIL = stale, HINT = 'Drop what depends on them, update, and create it again.';
        END;
    END IF;
    EXECUTE definitions;
    FOREACH statement IN ARRAY coalesce(grants, '{}') LOOP
        PERFORM pg3d_core.outside_extension(statement);
    END LOOP;
END $replace$;
DROP VIEW pg3d_core.routines_to_update;
