-- Terrain. postgis_raster is optional and may come later, so nothing here names its type: `terrain` is
-- polymorphic, and C checks that it is a raster.

CREATE FUNCTION pg3d_add_relief(terrain anyelement, relief float8, seed bigint = 0, method text = 'simplex',
                                size float8 = 200, roughness float8 = 0.45) RETURNS anyelement
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_add_relief IS 'Adds generated hills and hollows onto a raster.';

CREATE FUNCTION pg3d_raise(terrain anyelement, area geometry, height float8, edge float8 = 0) RETURNS anyelement
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_raise IS 'Raises a raster inside an area, fading out over `edge` metres around it.';

CREATE FUNCTION pg3d_lower(terrain anyelement, area geometry, height float8, edge float8 = 0) RETURNS anyelement
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_lower IS 'Lowers a raster inside an area, fading out over `edge` metres around it.';

CREATE FUNCTION pg3d_level(terrain anyelement, area geometry, height float8 = NULL, edge float8 = 0)
RETURNS anyelement LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_level IS 'Levels a raster inside an area, at a height or else at its mean there.';

CREATE FUNCTION pg3d_smooth(terrain anyelement, area geometry = NULL, passes integer = 1, edge float8 = 0)
RETURNS anyelement LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_smooth IS 'Takes each cell, in an area or everywhere, halfway to its neighbours'' mean.';

CREATE FUNCTION pg3d_flood(terrain anyelement, sea_level float8) RETURNS anyelement
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_flood IS 'Lifts all of a raster that lies below sea level to it.';

CREATE FUNCTION pg3d_erode(terrain anyelement, rain float8 = 1, seed bigint = 0) RETURNS anyelement
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_erode IS 'Lets rain cut valleys into a raster and fill its low ground into plains.';

CREATE FUNCTION pg3d_erode_peaks(terrain anyelement, iterations integer = 3000, rate float8 = 0.01)
RETURNS anyelement LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_erode_peaks IS 'Spreads a raster''s peaks over their neighbours, which makes plateaus.';

CREATE FUNCTION pg3d_terrain_mesh(terrain anyelement, max_error float8 = 0.5, rock_slope float8 = 35,
                                  snow_line float8 = NULL) RETURNS TABLE (cover text, color text, geom geometry)
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_terrain_mesh IS 'Triangles within a vertical error of a raster, each Grass, Rock or Snow.';

-- pg3d_terrain has no raster argument to take its type from, so it is declared anew when postgis_raster comes
-- or goes. Until then it returns void, and a call says what is missing.
CREATE FUNCTION pg3d_core.terrain_function() RETURNS regprocedure
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT p.oid FROM pg_proc p, pg_extension e
        WHERE e.extname = 'pg3d' AND p.pronamespace = e.extnamespace AND p.proname = 'pg3d_terrain'
          AND p.probin = 'MODULE_PATHNAME');

CREATE FUNCTION pg3d_core.is_member(member regprocedure) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = member AND deptype = 'e');

-- Under Citus, each node binds its own.
CREATE FUNCTION pg3d_core.bind_terrain(anew boolean = false) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
DECLARE
    bound regprocedure := pg3d_core.terrain_function();
    home regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'pg3d');
    result regtype := coalesce((SELECT t.oid FROM pg_extension e JOIN pg_type t ON t.typnamespace = e.extnamespace
                                WHERE e.extname = 'postgis_raster' AND t.typname = 'raster'), 'void'::regtype);
BEGIN
    IF (SELECT prorettype FROM pg_proc WHERE oid = bound) <> result THEN
        EXECUTE format('ALTER EXTENSION pg3d DROP FUNCTION %1$s; DROP FUNCTION %1$s', bound);
    END IF;
    IF anew OR pg3d_core.terrain_function() IS NULL THEN
        EXECUTE format($sql$
            CREATE OR REPLACE FUNCTION %1$s.pg3d_terrain(
                extent %2$s, cell_size float8, seed bigint = 0, method text = 'simplex', relief float8 = 100,
                base float8 = 0, size float8 = 1000, roughness float8 = 0.45, sea_level float8 = NULL,
                control %2$s = NULL) RETURNS %3$s
            LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME'$sql$,
            home, pg3d_core.geometry_type(), result);
        bound := pg3d_core.terrain_function();
        EXECUTE format('COMMENT ON FUNCTION %s IS %L', bound,
                       'Generates a raster of heights that covers an extent. Needs postgis_raster.');
        IF result <> 'void'::regtype THEN
            EXECUTE format('ALTER FUNCTION %s DEPENDS ON EXTENSION postgis_raster', bound);
        END IF;
    END IF;
    IF NOT pg3d_core.is_member(bound) THEN
        EXECUTE format('ALTER EXTENSION pg3d ADD FUNCTION %s', bound);
    END IF;
END $$;

-- Dropping what a member depends on drops its whole extension, and with pg3d would go every stored mesh. So the
-- function steps out of pg3d while any extension is dropped. Whoever drops one need not own pg3d.
CREATE FUNCTION pg3d_core.follow_extensions() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    bound regprocedure := pg3d_core.terrain_function();
BEGIN
    IF TG_EVENT = 'ddl_command_end' THEN
        PERFORM pg3d_core.bind_terrain();
    ELSIF pg3d_core.is_member(bound) THEN
        EXECUTE format('ALTER EXTENSION pg3d DROP FUNCTION %1$s; ALTER FUNCTION %1$s NO DEPENDS ON EXTENSION pg3d; '
                       'ALTER FUNCTION %1$s DEPENDS ON EXTENSION pg3d', bound);
    END IF;
END $$;
REVOKE EXECUTE ON FUNCTION pg3d_core.bind_terrain, pg3d_core.follow_extensions FROM PUBLIC;

SELECT pg3d_core.bind_terrain(anew => true);
CREATE EVENT TRIGGER pg3d_before_drop_extension ON ddl_command_start WHEN TAG IN ('DROP EXTENSION')
EXECUTE FUNCTION pg3d_core.follow_extensions();
CREATE EVENT TRIGGER pg3d_after_extension ON ddl_command_end WHEN TAG IN ('CREATE EXTENSION', 'DROP EXTENSION')
EXECUTE FUNCTION pg3d_core.follow_extensions();
ALTER EVENT TRIGGER pg3d_before_drop_extension ENABLE ALWAYS;
ALTER EVENT TRIGGER pg3d_after_extension ENABLE ALWAYS;
