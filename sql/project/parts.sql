
-- Listing, reading and saving a project's parts, for editors.

CREATE FUNCTION pg3d_projects() RETURNS TABLE (project text) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT nspname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relname = 'pg3d_project' AND relkind = 'r' AND relpersistence <> 't'
      AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
    ORDER BY nspname;
END;
COMMENT ON FUNCTION pg3d_projects IS 'The projects that the caller may read.';

CREATE FUNCTION pg3d_builtins() RETURNS SETOF pg3d_core.builtins LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM pg3d_core.builtins ORDER BY number, name;
END;
COMMENT ON FUNCTION pg3d_builtins IS 'The operations and functions of the rule language.';

CREATE FUNCTION pg3d_parts(project text)
RETURNS TABLE (kind text, name text, library boolean, modified timestamptz, details jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.require_project(project);
    RETURN QUERY EXECUTE format($sql$
        SELECT DISTINCT ON (kind, name) * FROM (
            SELECT 'rules' AS kind, name, false AS library, modified, NULL::jsonb FROM %1$I.pg3d_rules
            UNION ALL SELECT 'rules', name, true, NULL, NULL FROM pg3d_core.library
            UNION ALL SELECT 'layer', name, false, modified, NULL FROM %1$I.pg3d_layers
            UNION ALL SELECT 'boundary', name, false, NULL, jsonb_build_object('version', xmin) FROM %1$I.pg3d_boundaries
            UNION ALL SELECT 'texture', name, false, NULL,
                             jsonb_build_object('version', xmin, 'overrides', pg3d_core.library_has('texture', name)) FROM %1$I.pg3d_textures
            UNION ALL SELECT 'texture', name, true, NULL, NULL FROM pg3d_core.textures
            UNION ALL SELECT 'model', name, false, NULL,
                             jsonb_build_object('version', xmin, 'overrides', pg3d_core.library_has('model', name)) FROM %1$I.pg3d_models
            UNION ALL SELECT 'model', name, true, NULL, NULL FROM pg3d_core.models
            %2$s
            UNION ALL SELECT 'generation', name, false, modified, to_jsonb(g) - '{rule_sources,profile,state}'::text[]
                      FROM %1$I.pg3d_generations g WHERE name = pg3d_core.principal(name)) parts
        ORDER BY kind, name, library$sql$, project,
        CASE WHEN pg3d_core.stored_format(project) > 1
             THEN format('UNION ALL SELECT ''weather'', name, false, NULL, NULL FROM %I.pg3d_weather', project) END);
END $$;
COMMENT ON FUNCTION pg3d_parts IS
    'A project''s rule sets, layers, boundaries, textures, models, weather and generations, and what the library adds.';

CREATE FUNCTION pg3d_get_rules(project text, name text, layer boolean = false,
                               OUT source text, OUT modified timestamptz, OUT library boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.require_project(project);
    EXECUTE format('SELECT source, modified, false FROM %s WHERE name = $1 UNION ALL '
                   'SELECT source, NULL, true FROM pg3d_core.library WHERE name = $1 AND NOT $2 ORDER BY 3',
                   pg3d_core.rules_table(project, layer))
    INTO source, modified, library USING name, layer;
    IF source IS NULL THEN
        RAISE undefined_object USING MESSAGE =
            format('project "%s" has no %s "%s"', project, CASE WHEN layer THEN 'layer' ELSE 'rule set' END, name);
    END IF;
END $$;
COMMENT ON FUNCTION pg3d_get_rules IS 'The text of a rule set or layer, and when it was saved.';

CREATE FUNCTION pg3d_get_file(project text, kind text, name text) RETURNS TABLE (path text, content bytea)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.require_project(project);
    IF kind IS NULL OR kind NOT IN ('texture', 'model') THEN
        RAISE invalid_parameter_value USING MESSAGE = format('kind must be ''texture'' or ''model'', not %L', kind);
    END IF;
    RETURN QUERY EXECUTE format('SELECT name, content FROM (SELECT name, %3$I AS content, 1 AS rank FROM %1$I.pg3d_%2$ss '
                                'UNION ALL SELECT name, %3$I, 2 FROM pg3d_core.%2$ss) p WHERE name = $1 ORDER BY rank LIMIT 1',
                                project, kind, CASE kind WHEN 'texture' THEN 'image' ELSE 'glb' END) USING name;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('project "%s" has no %s "%s"', project, kind, name);
    END IF;
END $$;
COMMENT ON FUNCTION pg3d_get_file IS 'The bytes of a texture or model: the project''s own, else the library''s.';

CREATE FUNCTION pg3d_save_rules(project text, name text, source text, based_on timestamptz, layer boolean = false,
                                OUT modified timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    reading text := format('SELECT modified FROM %s WHERE name = $1', pg3d_core.rules_table(project, layer));
BEGIN
    PERFORM pg3d_core.claim_project(project);
    PERFORM pg3d_core.lock_rules(project, name, layer);
    EXECUTE reading INTO modified USING name;
    IF modified IS NOT NULL AND modified IS DISTINCT FROM based_on THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE =
            format(CASE WHEN based_on IS NULL THEN '"%s" already exists' ELSE '"%s" was saved by someone else meanwhile' END,
                   name),
            HINT = 'pg3d_get_rules gives that version.';
    END IF;
    PERFORM pg3d_core.set_source(project, name, source, layer);
    EXECUTE reading INTO modified USING name;
END $$;
COMMENT ON FUNCTION pg3d_save_rules IS
    'Saves a rule set or layer, unless the stored one is not the version of `based_on` (NULL: there was none).';

CREATE FUNCTION pg3d_load_rules(project text, sources jsonb)
RETURNS TABLE (name text, line integer, col integer, severity text, message text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    broken boolean := false;
BEGIN
    PERFORM pg3d_core.claim_project(project), pg3d_core.require_value('sources', sources);
    PERFORM pg3d_core.require_name('rule set', key), pg3d_core.lock_rules(project, key, false)
    FROM (SELECT jsonb_object_keys(sources) ORDER BY 1) names (key);
    BEGIN
        -- All the texts come first, so that imports see their new versions in any order.
        EXECUTE format('INSERT INTO %I.pg3d_rules AS r (name, source) SELECT * FROM jsonb_each_text($1) '
                       'ON CONFLICT (name) DO UPDATE SET source = excluded.source, modified = DEFAULT '
                       'WHERE r.source <> excluded.source', project) USING sources;
        FOR name, line, col, severity, message IN
            WITH said AS (SELECT key, m.* FROM jsonb_each_text(sources), @extschema@.pg3d_messages(value, project) m)
            SELECT key, s.line, s.col, s.severity, s.message FROM said s
            -- What an import says of itself is not repeated for those that import it.
            WHERE NOT EXISTS (SELECT FROM said own WHERE own.rule_set IS NULL
                              AND (own.key, own.line, own.col, own.severity) = (s.rule_set, s.line, s.col, s.severity))
            ORDER BY 1, 2, 3
        LOOP
            broken := broken OR severity = 'error';
            RETURN NEXT;
        END LOOP;
        IF broken THEN
            RAISE SQLSTATE 'P3D00';
        END IF;
        PERFORM pg3d_core.recompile(project, key, false) FROM jsonb_object_keys(sources) key;
        PERFORM pg3d_core.recompile_importers(project, key) FROM jsonb_object_keys(sources) key;
    EXCEPTION WHEN SQLSTATE 'P3D00' THEN
        NULL;
    END;
END $$;
COMMENT ON FUNCTION pg3d_load_rules IS
    'Saves rule sets, given as {name: text}, that may import each other. Returns their messages; if any is an error, saves none.';

CREATE FUNCTION pg3d_session(OUT database text, OUT role text, OUT projects jsonb) LANGUAGE sql STABLE
RETURN (current_database()::text, current_user::text,
        (SELECT coalesce(jsonb_object_agg(project, to_regclass(format('%I.pg3d_project', project))::oid), '{}') FROM pg3d_projects()));
COMMENT ON FUNCTION pg3d_session IS
    'Which database this is, as whom it is used, and for each project a number that tells it from an earlier one of its name.';
