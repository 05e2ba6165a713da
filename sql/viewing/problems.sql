
-- A generation's problems, and the source rows behind them.

-- Which of a generation's files has this line of this rule.
CREATE FUNCTION pg3d_core.rule_set_of(stored jsonb, symbol text, at_line integer) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT rule_set FROM jsonb_to_recordset(nullif(stored -> 'profile', 'null')) p (rule text, rule_set text, line integer)
        WHERE rule = symbol AND line <= at_line ORDER BY line DESC LIMIT 1);

-- Problems have one cause if they differ only in the numbers and values that they quote.
CREATE FUNCTION pg3d_core.cause_of(kind text, rule text, line integer, message text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN md5(concat_ws(' ', kind, rule, line, regexp_replace(message, '[-\d.]+|"[^"]*"', '', 'g')));

CREATE FUNCTION pg3d_problem_causes(project text, generation text)
RETURNS TABLE (cause text, kind text, layer text, rule text, rule_set text, line integer, message text, problems bigint)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    stored jsonb := pg3d_core.require_generation(project, generation);
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT pg3d_core.cause_of(kind, rule, line, message), kind, min(layer), rule, pg3d_core.rule_set_of($1, rule, line),
               line, min(message), sum(alike)::bigint
        FROM (SELECT kind, rule, line, message, min(layer) AS layer, count(*) AS alike FROM %s GROUP BY 1, 2, 3, 4) p
        GROUP BY 1, kind, rule, line ORDER BY kind <> 'failed', 8 DESC, line, 7$sql$,
        pg3d_core.relation(project, generation, 'problems')) USING stored;
END $$;
COMMENT ON FUNCTION pg3d_problem_causes IS 'A generation''s problems, counted by cause, each with one of its messages.';

CREATE FUNCTION pg3d_problems(project text, generation text, max_rows integer = 500, skip bigint = 0, of_cause text = NULL,
                              search text = NULL)
RETURNS TABLE (layer text, source_id text, kind text, rule text, rule_set text, line integer, message text, extent float8[],
               feature_id bigint, cause text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    stored jsonb := pg3d_core.require_generation(project, generation);
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT p.layer, p.source_id, kind, rule, pg3d_core.rule_set_of($2, rule, line), line, message,
               CASE WHEN bounds IS NOT NULL THEN ARRAY[(bounds[1])[0], (bounds[1])[1], coalesce(low, 0),
                                                       (bounds[0])[0], (bounds[0])[1], coalesce(high, 0)] END,
               feature_id, pg3d_core.cause_of(kind, rule, line, message)
        FROM (SELECT * FROM %s WHERE ($4 IS NULL OR pg3d_core.cause_of(kind, rule, line, message) = $4)
                                 AND ($5 IS NULL OR source_id = $5 OR strpos(lower(message), lower($5)) > 0)
              ORDER BY kind <> 'failed', kind, feature_id, line, message OFFSET $3 LIMIT $1) p
        LEFT JOIN %s f ON f.id = feature_id, LATERAL (%s) h
        ORDER BY kind <> 'failed', kind, feature_id, line, message$sql$,
        pg3d_core.relation(project, generation, 'problems'), pg3d_core.relation(project, generation, 'features'),
        pg3d_core.feature_heights(project, generation)) USING max_rows, stored, skip, of_cause, search;
END $$;
COMMENT ON FUNCTION pg3d_problems IS
    'A generation''s problems, failures first, each with its row''s extent: least x, y, z, then greatest. '
    '`search` is a key, or a piece of a message.';

-- NULL for a geometry that cannot be brought into that CRS.
CREATE FUNCTION pg3d_core.row_box(geom geometry, srid integer) RETURNS float8[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT box FROM pg3d_core.plan_box(geom, srid) box WHERE box[3] - box[1] + box[4] - box[2] < 'Infinity');
EXCEPTION WHEN invalid_parameter_value THEN
    RETURN NULL;
END $$;

CREATE FUNCTION pg3d_core.box_mismatch(a float8[], b float8[]) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT sum(abs(x - y)) FROM unnest(a, b) sides (x, y));

-- The query for the fields and box of a layer's source row by its key, $1. Of rows that share the key, it takes the one
-- that lies most like the box $2. NULL if the table is gone or closed to the caller.
CREATE FUNCTION pg3d_core.source_row_query(stored jsonb, wanted text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT format('SELECT * FROM (SELECT %s, pg3d_core.row_box(%s, %s) FROM %s t WHERE %s OPERATOR(pg_catalog.=) $1) '
                      'twins (fields, box) ORDER BY pg3d_core.box_mismatch(box, $2) LIMIT 1',
                      pg3d_core.fields_json(r), geom, (stored ->> 'srid')::integer, r, key)
        FROM jsonb_to_recordset(nullif(stored -> 'sources', 'null')) s (layer text, "table" text, key text, geom text),
            LATERAL (SELECT c.oid::regclass FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                     WHERE relname = (parse_ident("table"))[2] AND nspname = (parse_ident("table"))[1]
                       AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')) found (r)
        WHERE layer = wanted LIMIT 1);

-- It has no SET clause, because a key's expression was written for the caller's search path.
CREATE FUNCTION pg3d_source_row(project text, generation text, layer text, source_id text, near float8[] = NULL,
                                OUT fields json, OUT bounds float8[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    query pg_catalog.text := pg3d_core.source_row_query(pg3d_core.require_generation(project, generation), layer);
BEGIN
    IF query IS NOT NULL AND source_id IS NOT NULL THEN
        EXECUTE query INTO fields, bounds USING source_id, near;
    END IF;
END $$;
COMMENT ON FUNCTION pg3d_source_row IS
    'The fields and plan box of the source row with a key. Of several, it is the one whose box is most like `near`.';
