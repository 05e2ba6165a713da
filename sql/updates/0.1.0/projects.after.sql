
-- Any role can make a project, so a broken one must not stop the update. Its next write tries again.
DO $$
DECLARE
    project text;
BEGIN
    FOR project IN SELECT * FROM @extschema@.pg3d_projects() LOOP
        BEGIN
            PERFORM pg3d_core.migrate_in_update(project), pg3d_core.hand_over(project, unread => false);
        EXCEPTION WHEN OTHERS THEN
            RAISE WARNING 'project "%" was not migrated: %', project, SQLERRM;
        END;
    END LOOP;
END $$;
