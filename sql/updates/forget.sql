
-- Drops what the rest of an update script makes anew. Compiled rules are the functions whose names end in a hash.
DO $$
DECLARE
    compiled regprocedure;
BEGIN
    FOR compiled IN SELECT oid FROM pg_proc WHERE pronamespace = 'pg3d_core'::regnamespace AND proname ~ '_[0-9a-f]{16}$' LOOP
        EXECUTE format('DROP FUNCTION %s', compiled);
    END LOOP;
END $$;
DELETE FROM pg3d_core.builtins;
DELETE FROM pg3d_core.library;
DELETE FROM pg3d_core.textures;
DELETE FROM pg3d_core.models;
DROP TABLE pg3d_core.species;
