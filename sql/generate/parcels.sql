
-- The depot of a distributed generation; see src/server/functions/parcels.h.

CREATE FUNCTION pg3d_core.depot(project text, generation text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 'pg3d_depot_' || left(encode(sha256(convert_to(pg3d_core.relation(project, generation, 'depot'), 'UTF8')), 'hex'), 24);

CREATE FUNCTION pg3d_core.drop_depot(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_namespace WHERE nspname = pg3d_core.depot(project, generation) AND pg_has_role(nspowner, 'USAGE')) THEN
        EXECUTE format('DROP SCHEMA %I CASCADE', pg3d_core.depot(project, generation));
    END IF;
END $$;

-- Geometry travels as text, since its binary form refuses the broken rings that a source may hold.
CREATE FUNCTION pg3d_core.create_depot(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('CREATE SCHEMA %I', pg3d_core.depot(project, generation));
    EXECUTE format($sql$
        CREATE TABLE %1$I.pg3d_parcels (tile bigint, parcel jsonb);
        CREATE TABLE %1$I.pg3d_rows (tile bigint, layer integer, key text, fields text[], geom text);
        CREATE TABLE %1$I.pg3d_layers AS SELECT name FROM %2$I.pg3d_layers;
        CREATE TABLE %1$I.pg3d_boundaries AS SELECT name, geom FROM %2$I.pg3d_boundaries;
        CREATE TABLE %1$I.pg3d_models AS SELECT name, glb FROM %2$I.pg3d_models$sql$,
        pg3d_core.depot(project, generation), project);
END $$;

-- A parcel lies with its rows, and all else is on every node. Citus passes on only statements that stand alone.
CREATE FUNCTION pg3d_core.spread_depot(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    depot text := pg3d_core.depot(project, generation);
    citus boolean := EXISTS (SELECT FROM pg_extension WHERE extname = 'citus');
    statement text;
BEGIN
    FOR statement IN
        SELECT CASE relname
               WHEN 'pg3d_parcels' THEN format($sql$SELECT create_distributed_table(%L, 'tile', colocate_with => 'none')$sql$, oid::regclass)
               WHEN 'pg3d_rows' THEN format($sql$SELECT create_distributed_table(%L, 'tile', colocate_with => %L)$sql$,
                                            oid::regclass, depot || '.pg3d_parcels')
               ELSE format('SELECT create_reference_table(%L)', oid::regclass) END
        FROM pg_class WHERE citus AND relnamespace = depot::regnamespace AND relkind = 'r' ORDER BY relname = 'pg3d_rows', relname
    LOOP
        EXECUTE statement;
    END LOOP;
    EXECUTE format('CREATE INDEX pg3d_rows_tile ON %I.pg3d_rows (tile, layer)', depot);
    EXECUTE format('CREATE INDEX pg3d_parcels_tile ON %I.pg3d_parcels (tile)', depot);
END $$;

CREATE FUNCTION pg3d_core.derive_parcel(project text, stored jsonb, parcel jsonb) RETURNS SETOF bytea
LANGUAGE c STRICT ROWS 10 SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'pg3d_derive_parcel';
