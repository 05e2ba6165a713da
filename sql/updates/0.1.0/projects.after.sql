
SELECT pg3d_core.migrate_in_update(project) FROM @extschema@.pg3d_projects();

SELECT pg3d_core.hand_over(project, unread => false) FROM @extschema@.pg3d_projects();
