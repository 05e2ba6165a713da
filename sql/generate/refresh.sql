
-- Refreshing

-- Users' triggers find their tables on the generation's search path.
CREATE FUNCTION pg3d_core.delete_on_path(path text, statement text, firsts bigint[], counts bigint[], edges bigint[],
                                         ids bigint, OUT removed bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('search_path', path, true);
    EXECUTE statement USING firsts, counts, edges, ids;
    GET DIAGNOSTICS removed = ROW_COUNT;
END $$;

-- Removes the features in those ranges of ids, or with NULL all, and what they made. Returns how many rows each
-- part lost. Each range is one descent of a primary key.
CREATE FUNCTION pg3d_core.delete_features(project text, generation text, firsts bigint[], counts bigint[])
RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    edges bigint[] := ARRAY(SELECT edge FROM unnest(firsts, counts) r (first, count),
                                             unnest(ARRAY[first, first + count]) edge ORDER BY edge);
    within text := 'unnest($1, $2) r (first, count) WHERE t.id >= r.first * $4 AND t.id < (r.first + r.count) * $4';
    part text;
    keyed boolean;
    relation regclass;
    statement text;
    path text := concat_ws(', ', 'pg_catalog', pg3d_core.generation_record(project, generation) #>> '{state,search_path}');
    removed bigint;
    totals jsonb := '{}';
BEGIN
    FOR part, keyed IN SELECT p.part, p.keyed FROM pg3d_core.generation_parts() p WHERE NOT work LOOP
        relation := pg3d_core.relation(project, generation, part);
        IF pg3d_core.is_view(relation) THEN
            EXECUTE format('SELECT coalesce(sum((SELECT count(*) FROM pg3d_core.unpack_%s(mesh, numbering))), 0) '
                           'FROM %s t, %s', part, pg3d_core.relation(project, generation, 'shapes'), within)
            INTO removed USING firsts, counts, edges, pg3d_core.ids_per_feature();
        ELSE
            statement := format('DELETE FROM %s t %s', relation,
                                CASE WHEN firsts IS NULL THEN ''
                                     WHEN NOT keyed THEN 'WHERE pg_catalog.width_bucket(feature_id, $3) % 2 = 1'
                                     ELSE 'USING ' || within END);
            removed := pg3d_core.delete_on_path(path, statement, firsts, counts, edges,
                                                CASE part WHEN 'features' THEN 1 ELSE pg3d_core.ids_per_feature() END);
        END IF;
        totals := totals || jsonb_build_object(part, removed);
    END LOOP;
    RETURN totals;
END $$;

-- The text of a function, and of the users' functions that it may call. The catalogue does not record what a body
-- calls, so any word in it may be a name.
CREATE FUNCTION pg3d_core.definitions(function oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE called (definition) AS (
        SELECT pg_get_functiondef(function)
        UNION
        SELECT pg_get_functiondef(p.oid)
        FROM called, regexp_matches(definition, '(?:"([^"]+)"|([[:alnum:]_]+))\s*\(', 'g') word, pg_proc p
        WHERE p.proname = coalesce(word[1], lower(word[2]))::name AND p.prokind = 'f'
          AND p.pronamespace <> 'pg_catalog'::regnamespace
          AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e'))
    SELECT string_agg(definition, '' ORDER BY definition COLLATE "C") FROM called
$$;

-- The tables that it may read, found likewise. A NULL stands for those that it may name only as it runs.
CREATE FUNCTION pg3d_core.tables_read(function oid) RETURNS SETOF regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH code AS MATERIALIZED (
        SELECT pg3d_core.definitions(function) AS body FROM pg_proc p
        WHERE p.oid = function AND pronamespace <> 'pg_catalog'::regnamespace
          AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e'))
    SELECT c.oid::regclass FROM code, regexp_matches(body, '"([^"]+)"|([[:alnum:]_]+)', 'g') word, pg_class c
    WHERE body ~* '\m(from|table)\M' AND relname = coalesce(word[1], lower(word[2]))::name
      AND (relkind IN ('r', 'p', 'v', 'f') OR relkind = 'm' AND relispopulated)
      AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
      AND has_schema_privilege(relnamespace, 'USAGE') AND NOT pg_is_other_temp_schema(relnamespace)
    UNION
    SELECT NULL FROM code WHERE body ~* '\mexecute\M' OR body ~ '\n LANGUAGE (?!(sql|plpgsql|c|internal)\n)'
$$;

-- Only a refresh by keys needs these, so the first one makes them.
CREATE FUNCTION pg3d_core.index_features(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relation regclass := pg3d_core.relation(project, generation, 'features');
    field name;
    method text;
BEGIN
    FOR field, method IN VALUES ('source_id', 'btree'), ('searched', 'gist') LOOP
        CONTINUE WHEN EXISTS (SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
                              WHERE indrelid = relation AND attname = field);
        EXECUTE format('CREATE INDEX ON %s USING %s (%I)', relation, method, field);
    END LOOP;
END $$;

-- A generation's row, with the caller's number of workers if they give one.
CREATE FUNCTION pg3d_core.with_workers(stored jsonb, workers integer) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN jsonb_set_lax(stored, '{arguments,workers}', to_jsonb(workers), true, 'return_target');

CREATE FUNCTION pg3d_core.refresh_rows(project text, stored jsonb, keys jsonb, reason_for_all text,
    OUT added bigint, OUT changed bigint, OUT deleted bigint, OUT rederived bigint, OUT reason text)
LANGUAGE c SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'pg3d_refresh_rows';

CREATE FUNCTION pg3d_core.rows_differ(project text, stored jsonb) RETURNS boolean
LANGUAGE c STABLE STRICT SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'pg3d_rows_differ';

CREATE FUNCTION pg3d_is_behind(project text, generation text) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN pg3d_core.rows_differ(project, pg3d_core.require_generation(project, generation));
COMMENT ON FUNCTION pg3d_is_behind IS 'Whether source rows were added, changed or deleted since a generation was made or refreshed.';

-- A city needs neither its sources nor its rules to be exported, and its reader may be allowed only some rows.
CREATE FUNCTION pg3d_core.warn_if_behind(project text, generation text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    stored jsonb := pg3d_core.require_generation(project, generation);
BEGIN
    IF (stored ->> 'finished')::boolean AND stored -> 'state' ? 'rules' AND pg3d_core.rows_differ(project, stored) THEN
        RAISE WARNING 'generation "%" is behind its sources', generation USING HINT = 'pg3d_refresh brings it up to date.';
    END IF;
EXCEPTION
    WHEN insufficient_privilege OR undefined_table OR undefined_object THEN
        NULL;
    WHEN OTHERS THEN
        RAISE WARNING 'generation "%" may be behind its sources: %', generation, SQLERRM;
END $$;

-- Locks a finished generation, and returns its row.
CREATE FUNCTION pg3d_core.claim_refresh(project text, generation text, by_keys boolean, OUT stored jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    hidden regclass;
BEGIN
    PERFORM pg3d_core.lock_generation(project, generation), pg3d_core.refuse_scenario(project, generation, painted_too => true);
    -- Under REPEATABLE READ this fails if another refresh has committed since the snapshot.
    EXECUTE format('SELECT FROM %I.pg3d_generations WHERE name = $1 FOR NO KEY UPDATE', project) USING generation;
    stored := pg3d_core.require_generation(project, generation, torn_too => true);
    FOR hidden IN SELECT r FROM unnest(pg3d_core.made_relations(project, generation, work => false)) r
                  WHERE row_security_active(r) AND pg3d_core.owns(r) LOOP
        RAISE feature_not_supported USING
            MESSAGE = format('cannot refresh %s, since row security is forced on its owner', hidden),
            DETAIL = 'Rows that a policy hides would stay beside those that replace them.',
            HINT = 'Generate it with replace => true, or give the owner BYPASSRLS.';
    END LOOP;
    IF NOT (stored ->> 'finished')::boolean THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('generation "%s" is unfinished', generation),
            HINT = 'Call pg3d_generate_tiles again, with the same arguments.';
    END IF;
    IF by_keys THEN
        PERFORM pg3d_core.index_features(project, generation);
    END IF;
END $$;

CREATE FUNCTION pg3d_refresh(project text, generation text, keys text[] = NULL, workers integer = NULL)
RETURNS TABLE (added bigint, changed bigint, deleted bigint, rederived bigint, reason text, elapsed interval)
LANGUAGE plpgsql ROWS 1 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    began timestamptz := clock_timestamp();
    listed jsonb := CASE WHEN keys IS NOT NULL THEN to_jsonb(ARRAY(SELECT unnest(keys))) END;
    stored jsonb;
    effect record;
BEGIN
    stored := pg3d_core.quietly('SELECT pg3d_core.claim_refresh($1, $2, $3::boolean)',
                                project, generation, keys IS NOT NULL);
    effect := pg3d_core.refresh_rows(project, pg3d_core.with_workers(stored, workers), listed,
                                     CASE WHEN pg3d_core.is_torn(project, stored) THEN 'its tables do not match its record' END);
    RETURN QUERY SELECT effect.added, effect.changed, effect.deleted, effect.rederived, effect.reason,
                        clock_timestamp() - began;
END $$;
COMMENT ON FUNCTION pg3d_refresh IS
    'Brings a generation up to date with its sources, deriving only what an edit can affect.';
