
-- Rule sets and layers. The source is the truth; the functions can always be made again.

CREATE FUNCTION pg3d_core.compile(project text, name text, source text, layer boolean,
    OUT signatures text[], OUT statements text[], OUT imports text[], OUT fingerprint text)
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'pg3d_compile';

-- Waits for the runs that use a rule set, and keeps new ones out until the transaction ends.
CREATE FUNCTION pg3d_core.lock_rules(project text, name text, layer boolean) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'pg3d_lock_rules';

CREATE FUNCTION pg3d_core.rules_table(project text, layer boolean) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN format('%I.%I', project, CASE WHEN layer THEN 'pg3d_layers' ELSE 'pg3d_rules' END);

-- In the order that they are locked in.
CREATE FUNCTION pg3d_core.compiled(project text) RETURNS TABLE (name text, layer boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY EXECUTE format('SELECT name, false FROM %1$I.pg3d_rules UNION ALL '
                                'SELECT name, true FROM %1$I.pg3d_layers ORDER BY 2, 1', project);
END $$;

-- Locks a rule set, and lists the functions that were made for it.
CREATE FUNCTION pg3d_core.claim_functions(project text, name text, layer boolean, OUT functions regprocedure[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.lock_rules(project, name, layer);
    EXECUTE format($sql$SELECT array_agg(to_regprocedure(format('%%I.%%s', $2, signature)))
                        FROM %s, unnest(functions) signature WHERE name = $1$sql$,
                   pg3d_core.rules_table(project, layer))
    INTO functions USING name, project;
END $$;

CREATE FUNCTION pg3d_core.drop_routines(functions regprocedure[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF array_to_string(functions, ', ') <> '' THEN
        EXECUTE 'DROP FUNCTION ' || array_to_string(functions, ', ');
    END IF;
END $$;

CREATE FUNCTION pg3d_core.drop_functions(project text, name text, layer boolean) RETURNS void LANGUAGE sql
RETURN pg3d_core.drop_routines(pg3d_core.claim_functions(project, name, layer));

-- An earlier function is replaced in place where it can be: PL/pgSQL never frees what it compiled for a dropped one.
CREATE FUNCTION pg3d_core.create_functions(project text, name text, source text, layer boolean,
    earlier regprocedure[] = '{}', OUT signatures text[], OUT imports text[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET check_function_bodies = off AS $$
DECLARE
    statements text[];
    statement text;
    stale regprocedure[];
BEGIN
    SELECT c.signatures, c.imports, c.statements INTO signatures, imports, statements
    FROM pg3d_core.compile(project, name, source, layer) c;
    SELECT array_agg(CASE WHEN old IS NULL THEN new ELSE 'CREATE OR REPLACE' || substr(new, 7) END)
               FILTER (WHERE new IS NOT NULL),
           array_agg(old) FILTER (WHERE new IS NULL)
    INTO statements, stale
    FROM unnest(statements) new FULL JOIN unnest(earlier) old
        ON replace(split_part(new, ' LANGUAGE plpgsql ', 1), 'pg_catalog.', '') = format(
            'CREATE FUNCTION %s(%s) RETURNS %s',
            old::regproc, pg_get_function_arguments(old), pg_get_function_result(old));
    PERFORM pg3d_core.drop_routines(stale);
    FOREACH statement IN ARRAY statements LOOP
        EXECUTE statement;
    END LOOP;
END $$;

CREATE FUNCTION pg3d_core.recompile(project text, name text, layer boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    earlier regprocedure[] := pg3d_core.claim_functions(project, name, layer);
    source text;
    made record;
BEGIN
    EXECUTE format('SELECT source FROM %s WHERE name = $1', pg3d_core.rules_table(project, layer))
    INTO source USING name;
    IF source IS NOT NULL THEN
        made := pg3d_core.create_functions(project, name, source, layer, earlier);
        EXECUTE format('UPDATE %s SET functions = $2, imports = $3 WHERE name = $1',
                       pg3d_core.rules_table(project, layer))
        USING name, made.signatures, made.imports;
    END IF;
END $$;

CREATE FUNCTION pg3d_core.recompile_importers(project text, name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    importer text;
BEGIN
    FOR importer IN EXECUTE format('SELECT name FROM %I.pg3d_rules WHERE $1 = ANY (imports) AND name <> $1 ORDER BY 1',
                                   project) USING name LOOP
        PERFORM pg3d_core.recompile(project, importer, false);
    END LOOP;
END $$;

CREATE FUNCTION pg3d_core.set_source(project text, name text, source text, layer boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.claim_project(project), pg3d_core.require_value('source', source),
            pg3d_core.require_name(CASE WHEN layer THEN 'layer' ELSE 'rule set' END, name);
    PERFORM pg3d_core.lock_rules(project, name, layer);
    EXECUTE format('INSERT INTO %s (name, source) VALUES ($1, $2) '
                   'ON CONFLICT (name) DO UPDATE SET source = $2, modified = DEFAULT',
                   pg3d_core.rules_table(project, layer))
    USING name, source;
    PERFORM pg3d_core.recompile(project, name, layer);
    IF NOT layer THEN
        PERFORM pg3d_core.recompile_importers(project, name);
    END IF;
END $$;

CREATE FUNCTION pg3d_core.drop_source(project text, name text, layer boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.claim_project(project);
    PERFORM pg3d_core.drop_functions(project, name, layer);
    IF layer THEN
        PERFORM pg3d_core.drop_part(project, 'layer', 'pg3d_layers', name);
    ELSE
        PERFORM pg3d_core.drop_part(project, 'rule set', 'pg3d_rules', name);
        PERFORM pg3d_core.recompile_importers(project, name);
    END IF;
END $$;

CREATE FUNCTION pg3d_set_rules(project text, name text, source text) RETURNS void LANGUAGE sql
RETURN pg3d_core.set_source(project, name, source, false);
COMMENT ON FUNCTION pg3d_set_rules IS
    'Compiles a rule set into one PL/pgSQL function for each rule, in place of any earlier version.';

CREATE FUNCTION pg3d_drop_rules(project text, name text) RETURNS void LANGUAGE sql
RETURN pg3d_core.drop_source(project, name, false);
COMMENT ON FUNCTION pg3d_drop_rules IS 'Removes a rule set and its functions. Its generations stay.';

CREATE FUNCTION pg3d_set_layer(project text, name text, source text) RETURNS void LANGUAGE sql
RETURN pg3d_core.set_source(project, name, source, true);
COMMENT ON FUNCTION pg3d_set_layer IS 'Compiles a layer: a successor that loads a table and names its first shapes.';

CREATE FUNCTION pg3d_drop_layer(project text, name text) RETURNS void LANGUAGE sql
RETURN pg3d_core.drop_source(project, name, true);
COMMENT ON FUNCTION pg3d_drop_layer IS 'Removes a layer.';

CREATE FUNCTION pg3d_recompile(project text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.claim_project(project);
    PERFORM pg3d_core.recompile(project, name, layer) FROM pg3d_core.compiled(project);
END $$;
COMMENT ON FUNCTION pg3d_recompile IS 'Compiles a project''s rule sets and layers again, from their source.';

CREATE FUNCTION pg3d_check(source text, project text = NULL, layer boolean = false)
RETURNS TABLE (line integer, col integer, severity text, message text)
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_check IS 'The errors and warnings in a rule set or layer. It stores nothing.';

CREATE FUNCTION pg3d_messages(source text, project text = NULL, layer boolean = false)
RETURNS TABLE (line integer, col integer, severity text, message text, rule_set text, import_line integer, import_col integer)
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_check';
COMMENT ON FUNCTION pg3d_messages IS
    'The rows of pg3d_check, with the import that each lies in and the place in the text that imports it.';

CREATE FUNCTION pg3d_attributes(source text, project text = NULL)
RETURNS TABLE (name text, type text, default_value jsonb, expression text, rule_set text, line integer, description text,
               minimum float8, maximum float8, step float8, choices jsonb, group_name text, hidden boolean)
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_attributes IS 'The attributes of a rule set and its imports, which `params` can set.';

CREATE FUNCTION pg3d_loads(source text, project text = NULL, layer boolean = false)
RETURNS TABLE (name text, table_name text, attribute text, rule_set text, line integer)
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_loads IS 'The layers in a rule set and its imports, and the table that each loads.';

CREATE FUNCTION pg3d_first_rule(source text, project text = NULL, OUT symbol text)
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_first_rule IS 'The symbol that a source''s rows start at under a rule set. NULL if it has no rule.';
