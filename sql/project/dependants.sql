
-- What depends on a project's parts, and dropping and renaming them.

-- Each gives its first argument with the new name for the old, or NULL if that does not occur in it.
CREATE FUNCTION pg3d_core.renamed_in_rules(project text, source text, layer boolean, kind text, name text, new_name text)
RETURNS text LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'pg3d_renamed_in_rules';
CREATE FUNCTION pg3d_core.renamed_in_mesh(mesh pg3d_mesh, kind text, name text, new_name text) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_renamed_in_mesh';

-- The table that lists the parts of a kind. Sources are tables themselves.
CREATE FUNCTION pg3d_core.parts_table(kind text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{"rules": "pg3d_rules", "layer": "pg3d_layers", "boundary": "pg3d_boundaries", "texture": "pg3d_textures",
         "model": "pg3d_models", "weather": "pg3d_weather", "generation": "pg3d_generations"}'::jsonb ->> kind;

CREATE FUNCTION pg3d_core.has_part(project text, kind text, name text, OUT has boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF kind = 'source' THEN
        has := pg3d_core.is_custom_source(to_regclass(format('%I.%I', project, name)));
    ELSIF pg3d_core.parts_table(kind) IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'kind must be rules, layer, boundary, texture, model, weather, source or generation, not %L', kind);
    ELSIF kind = 'weather' AND pg3d_core.stored_format(project) = 1 THEN
        has := false;
    ELSE
        EXECUTE format('SELECT EXISTS (SELECT FROM %I.%I WHERE name = $1)', project, pg3d_core.parts_table(kind))
        INTO has USING name;
    END IF;
END $$;

CREATE FUNCTION pg3d_core.library_has(kind text, wanted text) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN (kind, wanted) IN (SELECT 'rules', name FROM pg3d_core.library UNION ALL SELECT 'texture', name FROM pg3d_core.textures
                          UNION ALL SELECT 'model', name FROM pg3d_core.models);

CREATE FUNCTION pg3d_core.require_part(project text, kind text, name text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    noun text := CASE kind WHEN 'rules' THEN 'rule set' WHEN 'source' THEN 'custom source' ELSE kind END;
BEGIN
    PERFORM pg3d_core.require_project(project), pg3d_core.require_name(coalesce(kind, 'part'), name);
    IF NOT pg3d_core.has_part(project, kind, name) THEN
        RAISE undefined_object USING MESSAGE = format('project "%s" has no %s "%s"', project, noun, name);
    END IF;
END $$;

-- The rule sets and layers that name a part, each with its text as it would be under the new name.
CREATE FUNCTION pg3d_core.texts_naming(project text, kind text, name text, new_name text)
RETURNS TABLE (text_name text, layer boolean, source text) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    import text := '(\m[iI][mM][pP][oO][rR][tT](?:\s|//[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/)*)'''
                || regexp_replace(replace(name, '''', ''''''), '[^[:alnum:]]', '\\\&', 'g') || '''(?!'')';
BEGIN
    IF kind = 'rules' THEN
        RETURN QUERY EXECUTE format('SELECT name, false, regexp_replace(source, $2, $3, ''g'') FROM %I.pg3d_rules '
                                    'WHERE $1 = ANY (imports) AND name <> $1 AND source ~ $2', project)
        USING name, import, '\1''' || replace(replace(new_name, '''', ''''''), '\', '\\') || '''';
    ELSIF kind NOT IN ('layer', 'generation', 'weather') THEN
        RETURN QUERY EXECUTE format($sql$
            SELECT name, layer, renamed
            FROM (SELECT name, false, source FROM %1$I.pg3d_rules UNION ALL SELECT name, true, source FROM %1$I.pg3d_layers)
                t (name, layer, source), pg3d_core.renamed_in_rules($1, source, layer, $2, $3, $4) renamed
            WHERE renamed IS NOT NULL$sql$, project) USING project, kind, name, new_name;
    END IF;
END $$;

CREATE FUNCTION pg3d_core.listed_tables(list text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(SELECT name[1] FROM regexp_matches(list, '((?:"[^"]*"|[^", ])+)', 'g') name);

-- The generations that read a part or hold its name. `named` is false if only running their rules leads to it.
CREATE FUNCTION pg3d_core.generations_needing(project text, kind text, name text)
RETURNS TABLE (generation text, named boolean) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relation text := format('%I.%I', project, name);
    rule_sets text[];
    layers text[];
    generations jsonb;
    g record;
    needs boolean;
    given boolean;
BEGIN
    SELECT array_agg(text_name) FILTER (WHERE NOT layer) || CASE kind WHEN 'rules' THEN ARRAY[name] END,
           array_agg(text_name) FILTER (WHERE layer) || CASE kind WHEN 'layer' THEN ARRAY[name] END
    INTO rule_sets, layers FROM pg3d_core.texts_naming(project, kind, name, name);
    EXECUTE format('SELECT jsonb_agg(g ORDER BY name) FROM (SELECT g.name, rules, imports, arguments, sources, state '
                   'FROM %1$I.pg3d_generations g LEFT JOIN %1$I.pg3d_rules r ON r.name = rules WHERE store <> ''scenario'') g',
                   project) INTO generations;
    FOR g IN SELECT * FROM jsonb_to_recordset(generations)
        r (name text, rules text, imports text[], arguments jsonb, sources jsonb, state jsonb) LOOP
        generation := g.name;
        named := coalesce(g.imports || g.rules && rule_sets, false)
              OR NOT g.arguments ? 'source' AND coalesce(
                     coalesce(g.arguments -> 'layers', jsonb_path_query_array(g.sources, '$[*].layer'), to_jsonb(layers)) ?| layers, false);
        given := jsonb_path_query_array(g.arguments, '$.params.*') ?| ARRAY[name, relation];
        needs := named;
        IF kind = 'source' THEN
            needs := relation = ANY (pg3d_core.listed_tables(concat_ws(', ', g.state ->> 'source_tables', g.state ->> 'ground_tables')));
            named := named OR g.arguments ? 'source' AND g.state ->> 'source_tables' = relation;
        ELSIF kind = 'boundary' THEN
            named := named OR coalesce(g.arguments ->> 'boundary' = name, false);
            needs := named OR given AND g.state ->> 'boundaries' <> '0';
        ELSIF kind IN ('texture', 'model') AND NOT needs AND pg3d_core.made_relation(project, g.name, 'shapes') THEN
            EXECUTE format('SELECT EXISTS (SELECT FROM %s WHERE pg3d_core.renamed_in_mesh(mesh, $1, $2, $2) IS NOT NULL)',
                           pg3d_core.relation(project, g.name, 'shapes')) INTO needs USING kind, name;
        END IF;
        named := named OR given;
        IF needs THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION pg3d_dependants(project text, kind text, name text) RETURNS TABLE (dependant_kind text, dependant text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relations regclass[];
BEGIN
    PERFORM pg3d_core.require_part(project, kind, name);
    relations := CASE kind WHEN 'generation' THEN pg3d_core.made_relations(project, name, work => true)
                           WHEN 'source' THEN ARRAY[format('%I.%I', project, name)::regclass] END;
    RETURN QUERY
    SELECT CASE WHEN layer THEN 'layer' ELSE 'rules' END, text_name FROM pg3d_core.texts_naming(project, kind, name, name)
    UNION SELECT 'generation', pg3d_core.principal(generation) FROM pg3d_core.generations_needing(project, kind, name)
    UNION SELECT CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END, c.oid::regclass::text
          FROM pg_depend d LEFT JOIN pg_rewrite w ON (w.tableoid, w.oid) = (classid, objid)
          LEFT JOIN pg_constraint k ON (k.tableoid, k.oid) = (classid, objid) JOIN pg_class c ON c.oid IN (ev_class, conrelid)
          WHERE refclassid = c.tableoid AND refobjid = ANY (relations) AND c.oid <> ALL (relations)
    ORDER BY 1, 2;
END $$;
COMMENT ON FUNCTION pg3d_dependants IS 'The generations, rule sets, layers, views and tables that depend on a part.';

-- Waits for the generations under way, and keeps new ones out, so that all that need the part are seen.
CREATE FUNCTION pg3d_core.claim_part(project text, kind text, name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.claim_project(project);
    EXECUTE format('LOCK %I.pg3d_generations IN SHARE ROW EXCLUSIVE MODE', project);
    PERFORM pg3d_core.require_part(project, kind, name);
END $$;

CREATE FUNCTION pg3d_core.drop_with_dependants(project text, kind text, name text, cascade boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generations text[];
    listed text;
BEGIN
    PERFORM pg3d_core.claim_part(project, kind, name);
    IF NOT pg3d_core.library_has(kind, name) THEN -- or else the library's takes its place
        SELECT array_agg(generation ORDER BY length(generation) DESC), format(
            'generation%s %s', CASE WHEN count(DISTINCT shown) > 1 THEN 's' END, string_agg(DISTINCT shown, ', '))
        INTO generations, listed
        FROM pg3d_core.generations_needing(project, kind, name), format('"%s"', pg3d_core.principal(generation)) shown;
    END IF;
    IF generations IS NOT NULL AND cascade IS NOT TRUE THEN
        RAISE dependent_objects_still_exist USING MESSAGE = format('%s "%s" is needed by %s', kind, name, listed),
            HINT = 'Pass cascade => true to drop what needs it too.';
    ELSIF generations IS NOT NULL THEN
        RAISE NOTICE 'drop cascades to %', listed;
        PERFORM pg3d_core.drop_generation(project, generation) FROM unnest(generations) generation;
    END IF;
    IF kind = 'source' THEN
        EXECUTE format('DROP TABLE %I.%I', project, name);
    ELSE
        PERFORM pg3d_core.drop_part(project, kind, pg3d_core.parts_table(kind), name);
    END IF;
END $$;

CREATE FUNCTION pg3d_drop_boundary(project text, name text, cascade boolean = false) RETURNS void LANGUAGE sql
RETURN pg3d_core.drop_with_dependants(project, 'boundary', name, cascade);
COMMENT ON FUNCTION pg3d_drop_boundary IS 'Removes a boundary and, with cascade, the generations that need it.';

CREATE FUNCTION pg3d_drop_texture(project text, name text, cascade boolean = false) RETURNS void LANGUAGE sql
RETURN pg3d_core.drop_with_dependants(project, 'texture', name, cascade);
COMMENT ON FUNCTION pg3d_drop_texture IS 'Removes a texture and, with cascade, the generations that need it.';

CREATE FUNCTION pg3d_drop_model(project text, name text, cascade boolean = false) RETURNS void LANGUAGE sql
RETURN pg3d_core.drop_with_dependants(project, 'model', name, cascade);
COMMENT ON FUNCTION pg3d_drop_model IS 'Removes a model and, with cascade, the generations that need it.';

CREATE FUNCTION pg3d_drop_source(project text, name text, cascade boolean = false) RETURNS void LANGUAGE sql
RETURN pg3d_core.drop_with_dependants(project, 'source', name, cascade);
COMMENT ON FUNCTION pg3d_drop_source IS
    'Drops a table that pg3d_create_source made, and no other, and with cascade the generations that need it.';

-- A generation's record and meshes follow a part's name. Its next refresh derives all, since names feed chance.
CREATE FUNCTION pg3d_core.follow_name(project text, generation text, kind text, name text, new_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    stored jsonb := pg3d_core.generation_record(project, generation);
    arguments jsonb := stored -> 'arguments';
    relation text := format('%I.%I', project, name);
    names jsonb := jsonb_build_object(name, new_name, relation, format('%I.%I', project, new_name));
    state jsonb := '{"rules": ""}';
    sources jsonb := nullif(stored -> 'sources', 'null');
BEGIN
    IF kind IN ('rules', 'boundary') AND arguments ->> kind = name THEN
        arguments := arguments || jsonb_build_object(kind, new_name);
    END IF;
    IF kind = 'layer' AND arguments ? 'layers' THEN
        arguments['layers'] := (SELECT jsonb_agg(CASE layer WHEN name THEN new_name ELSE layer END)
                                FROM jsonb_array_elements_text(arguments -> 'layers') layer);
    ELSIF kind NOT IN ('rules', 'layer') AND jsonb_typeof(arguments -> 'params') = 'object' THEN
        arguments['params'] := (SELECT coalesce(jsonb_object_agg(key, CASE WHEN jsonb_typeof(value) = 'string'
                                    THEN coalesce(names -> (value #>> '{}'), value) ELSE value END), '{}')
                                FROM jsonb_each(arguments -> 'params'));
    END IF;
    IF kind = 'source' THEN
        IF arguments ? 'source' AND stored #>> '{state,source_tables}' = relation THEN
            arguments['source'] := names -> relation;
        END IF;
        SELECT jsonb_agg(CASE WHEN s ->> 'table' = relation THEN s || jsonb_build_object('table', names -> relation) ELSE s END)
        INTO sources FROM jsonb_array_elements(sources) s;
        SELECT state || jsonb_object_agg(list, array_to_string(array_replace(
            pg3d_core.listed_tables(stored -> 'state' ->> list), relation, names ->> relation), ', '))
        INTO state FROM unnest('{source_tables,ground_tables}'::text[]) list;
    ELSIF kind IN ('texture', 'model') THEN
        EXECUTE format('UPDATE %s SET mesh = pg3d_core.renamed_in_mesh(mesh, $1, $2, $3) '
                       'WHERE pg3d_core.renamed_in_mesh(mesh, $1, $2, $3) IS NOT NULL',
                       pg3d_core.relation(project, generation, 'shapes')) USING kind, name, new_name;
    END IF;
    EXECUTE format('UPDATE %I.pg3d_generations SET rules = $2 ->> ''rules'', arguments = $2, sources = $3, state = state || $4 '
                   'WHERE name = $1', project) USING generation, arguments, sources, state;
END $$;

CREATE FUNCTION pg3d_core.rename_relations(project text, generation text, new_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relations regclass[];
    relation record;
BEGIN
    PERFORM pg3d_core.require_principal(name), pg3d_core.lock_generation(project, name)
    FROM unnest(ARRAY[generation, new_name]) name;
    IF pg3d_core.has_part(project, 'generation', pg3d_core.successor(generation)) THEN
        RAISE object_in_use USING MESSAGE = format('generation "%s" is being replaced in tiles', generation);
    END IF;
    relations := pg3d_core.made_relations(project, generation, work => true);
    PERFORM pg3d_core.lock_together(relations);
    FOR relation IN SELECT oid::regclass AS own, relname FROM pg_class WHERE oid = ANY (relations) LOOP
        EXECUTE format('ALTER TABLE %s RENAME TO %I', relation.own, new_name || substr(relation.relname, length(generation) + 1));
    END LOOP;
END $$;

CREATE FUNCTION pg3d_rename(project text, kind text, name text, new_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    texts jsonb;
    each_one record;
BEGIN
    PERFORM pg3d_core.claim_part(project, kind, name), pg3d_core.require_name(kind, new_name);
    IF pg3d_core.has_part(project, kind, new_name) OR pg3d_core.library_has(kind, new_name) THEN
        RAISE duplicate_object USING MESSAGE = format('the name "%s" is taken, in project "%s" or the library', new_name, project);
    END IF;
    FOR each_one IN SELECT * FROM pg3d_core.generations_needing(project, kind, name) LOOP
        IF NOT each_one.named THEN
            RAISE dependent_objects_still_exist USING HINT = 'Store it under the new name too, change the rules, and refresh.',
                MESSAGE = format('the rules of generation "%s" compute the name "%s"', each_one.generation, name);
        END IF;
        PERFORM pg3d_core.follow_name(project, each_one.generation, kind, name, new_name);
    END LOOP;
    SELECT jsonb_agg(t ORDER BY layer, text_name) INTO texts FROM pg3d_core.texts_naming(project, kind, name, new_name) t;
    IF kind = 'generation' THEN
        PERFORM pg3d_core.rename_relations(project, name, new_name);
        EXECUTE format($sql$
            UPDATE %I.pg3d_generations SET arguments['generations'] = to_jsonb(array_replace(
                ARRAY(SELECT jsonb_array_elements_text(arguments -> 'generations')), $1, $2))
            WHERE arguments -> 'generations' ? $1$sql$, project) USING name, new_name;
    ELSIF kind IN ('rules', 'layer') THEN
        PERFORM pg3d_core.drop_functions(project, name, kind = 'layer');
    END IF;
    IF kind = 'source' THEN
        EXECUTE format('ALTER TABLE %I.%I RENAME TO %I', project, name, new_name);
    ELSE
        EXECUTE format('UPDATE %I.%I SET name = $2 WHERE name = $1', project, pg3d_core.parts_table(kind)) USING name, new_name;
    END IF;
    -- All the texts come first, so that imports see their new versions in any order.
    FOR each_one IN SELECT * FROM jsonb_to_recordset(texts) t (text_name text, layer boolean, source text) LOOP
        PERFORM pg3d_core.lock_rules(project, each_one.text_name, each_one.layer);
        EXECUTE format('UPDATE %s SET source = $2, modified = DEFAULT WHERE name = $1', pg3d_core.rules_table(project, each_one.layer))
        USING each_one.text_name, each_one.source;
    END LOOP;
    IF kind IN ('rules', 'layer') THEN
        PERFORM pg3d_core.recompile(project, new_name, kind = 'layer');
    END IF;
    PERFORM pg3d_core.recompile(project, text_name, layer), CASE WHEN NOT layer THEN pg3d_core.recompile_importers(project, text_name) END
    FROM jsonb_to_recordset(texts) t (text_name text, layer boolean);
END $$;
COMMENT ON FUNCTION pg3d_rename IS 'Renames a part, and the rules, generations and meshes that name it follow.';
