
SELECT pg3d_core.migrate_in_update(project) FROM @extschema@.pg3d_projects();
