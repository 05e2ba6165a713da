
-- Deriving

CREATE TYPE pg3d_summary AS (
    srid integer, features bigint, shapes bigint, polygons bigint, vertices bigint, iterations integer,
    problems bigint, elapsed interval);

-- Runs a statement, whose parameters are text, so that its errors have no CONTEXT from within. For the same reason,
-- the public functions assign what they would otherwise PERFORM.
CREATE FUNCTION pg3d_core.quietly(statement text, VARIADIC parameters "any") RETURNS text
LANGUAGE c AS 'MODULE_PATHNAME', 'pg3d_quietly';

CREATE FUNCTION pg3d_core.build(project text, generation text, arguments jsonb, preview boolean = false) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'pg3d_build';

CREATE FUNCTION pg3d_core.record_outcome(project text, generation text, outcome jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        UPDATE %I.pg3d_generations g
        SET (finished, modified, features, shapes, polygons, vertices, iterations, problems, sources, rule_sources,
             profile, state) =
            (SELECT true, clock_timestamp(), features, shapes, polygons, vertices, iterations, problems, sources,
                    rule_sources, profile, g.state || state FROM jsonb_populate_record(g, $2))
        WHERE name = $1$sql$, project) USING generation, outcome;
END $$;

CREATE FUNCTION pg3d_core.summary(project text, generation text, began timestamptz) RETURNS pg3d_summary
LANGUAGE sql SET search_path = pg_catalog, pg_temp
RETURN jsonb_populate_record(NULL::pg3d_summary, pg3d_core.require_generation(project, generation)
                                                 || jsonb_build_object('elapsed', clock_timestamp() - began));

-- The arguments as a generation records them: without those that were not given.
CREATE FUNCTION pg3d_core.pack_arguments(
    rules text, source text, layers text[], start text, key text, geom text, z_unit text, boundary text, seed bigint,
    max_iterations integer, params jsonb, srid integer, store text, trace boolean, on_problem text, workers integer)
RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
RETURN jsonb_strip_nulls(jsonb_build_object(
    'rules', rules, 'source', source, 'layers', layers, 'start', start, 'key', key, 'geom', geom, 'z_unit', z_unit,
    'boundary', boundary, 'seed', seed, 'max_iterations', max_iterations, 'srid', srid,
    'store', store, 'trace', trace, 'on_problem', on_problem, 'workers', workers))
    || CASE WHEN params IS NULL THEN '{}' ELSE jsonb_build_object('params', params) END;

-- It has no SET clause, because tables are found on the caller's search path.
CREATE FUNCTION pg3d_generate(
    project text, generation text, rules text, source text = NULL, layers text[] = NULL, start text = NULL,
    key text = NULL, geom text = NULL, z_unit text = NULL, boundary text = NULL, seed bigint = 0,
    max_iterations integer = NULL, params jsonb = NULL, srid integer = NULL, store text = 'all',
    trace boolean = false, on_problem text = 'record', replace boolean = false, workers integer = NULL)
RETURNS SETOF pg3d_summary LANGUAGE plpgsql ROWS 1 AS $$
DECLARE
    began timestamp with time zone := pg_catalog.clock_timestamp();
    ignored pg_catalog.text;
BEGIN
    ignored := pg3d_core.quietly('SELECT pg3d_core.require_principal($2), pg3d_core.claim_generation($1, $2, $3::boolean), '
                                 'pg3d_core.drop_tiles($1, $2)', project, generation, replace IS TRUE);
    ignored := pg3d_core.build(project, generation, pg3d_core.pack_arguments(
        rules, source, layers, start, key, geom, z_unit, boundary, seed, max_iterations, params, srid, store, trace,
        on_problem, workers));
    RETURN NEXT pg3d_core.summary(project, generation, began);
END $$;
COMMENT ON FUNCTION pg3d_generate IS 'Derives a city and stores it, atomically, in the caller''s transaction.';

CREATE FUNCTION pg3d_derive(
    project text, rules text, geom geometry, attributes jsonb = NULL, params jsonb = NULL, seed bigint = 0,
    key text = NULL, layer text = NULL, srid integer = NULL, start text = NULL)
RETURNS TABLE (symbol text, mesh pg3d_mesh, geom geometry)
LANGUAGE c STABLE PARALLEL SAFE COST 1000 ROWS 10 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_derive IS 'One geometry''s leaves, in its own CRS. It stores nothing.';

CREATE FUNCTION pg3d_profile(project text, generation text)
RETURNS TABLE (rule text, rule_set text, line integer, calls bigint, shapes bigint, ms double precision)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT p.* FROM jsonb_to_recordset(pg3d_core.require_generation(project, generation) -> 'profile')
        p (rule text, rule_set text, line integer, calls bigint, shapes bigint, ms double precision)
    WHERE p.calls > 0 ORDER BY p.ms DESC;
END;
COMMENT ON FUNCTION pg3d_profile IS 'What each rule cost in a generation, slowest first.';

CREATE VIEW pg3d_progress WITH (security_invoker) AS
SELECT pid, part[4] AS generation, part[1] AS phase, part[2]::bigint AS rows_done,
       nullif(part[3]::bigint, 0) AS rows_total, clock_timestamp() - query_start AS elapsed
FROM pg_stat_activity, regexp_match(application_name, '^pg3d (\w+) (\d{1,18})/(\d{1,18}) (.*)$') part
WHERE part IS NOT NULL AND datname = current_database();
GRANT SELECT ON pg3d_progress TO PUBLIC;
COMMENT ON VIEW pg3d_progress IS 'The generations that are running in this database.';
