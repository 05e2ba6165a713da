
-- Any role can make a project, so a broken one must not stop the update. Its next write tries again.
DO $$
DECLARE
    project text;
BEGIN
    FOR project IN SELECT * FROM @extschema@.pg3d_projects() LOOP
        BEGIN
            PERFORM pg3d_core.outside_extension(format('SELECT pg3d_core.migrate(%L)', project));
            IF pg3d_core.hand_over(project, unread => false) THEN
                RAISE WARNING 'project "%" has tables that its owner may not read, and pg3d now works there as its owner', project
                    USING HINT = format('To export or refresh them, run pg3d_hand_over(%L).', project);
            END IF;
        EXCEPTION WHEN OTHERS THEN
            RAISE WARNING 'project "%" was not migrated: %', project, SQLERRM;
        END;
    END LOOP;
END $$;
