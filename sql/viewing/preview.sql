
-- Previews: a real generation, under names of the session's own, in a subtransaction that is rolled back.

CREATE FUNCTION pg3d_core.preview_name() RETURNS text LANGUAGE sql STABLE RETURN 'pg3d_preview_' || pg_backend_pid();

-- Compiles the draft, and returns the generation's arguments with it in the place of what it is a draft of.
CREATE FUNCTION pg3d_core.stage_draft(project text, arguments jsonb, draft text, draft_layer text) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    layers jsonb := arguments -> 'layers';
BEGIN
    IF draft IS NULL THEN
        RETURN arguments;
    END IF;
    PERFORM pg3d_core.set_source(project, pg3d_core.preview_name(), draft, draft_layer IS NOT NULL);
    IF draft_layer IS NULL THEN
        RETURN arguments || jsonb_build_object('rules', pg3d_core.preview_name());
    END IF;
    IF layers IS NULL THEN
        SELECT jsonb_agg(name ORDER BY name COLLATE "C") INTO layers FROM pg3d_core.compiled(project)
        WHERE layer AND name <> pg3d_core.preview_name();
    END IF;
    RETURN arguments || jsonb_build_object(
        'layers', CASE WHEN layers ? draft_layer THEN layers ELSE coalesce(layers, '[]') || to_jsonb(draft_layer) END,
        'draft_layer', draft_layer, 'draft', pg3d_core.preview_name());
END $$;

CREATE FUNCTION pg3d_core.preview_files(project text) RETURNS TABLE (path text, content bytea)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generation text := pg3d_core.preview_name();
    city record := @extschema@.pg3d_tileset(project, generation, 2147483647);
    layers text[] := ARRAY(SELECT jsonb_object_keys(city.tilesets) ORDER BY 1);
    stored jsonb := pg3d_core.require_generation(project, generation);
    trouble jsonb := '{"failed": 0, "causes": [], "problems": []}';
BEGIN
    IF (stored ->> 'problems')::bigint > 0 THEN
        EXECUTE format('SELECT jsonb_build_object(''failed'', count(DISTINCT feature_id)) FROM %s WHERE kind = ''failed''',
                       pg3d_core.relation(project, generation, 'problems')) INTO trouble;
        trouble := trouble || jsonb_build_object(
            'causes', ARRAY(SELECT to_jsonb(c) FROM @extschema@.pg3d_problem_causes(project, generation) c),
            'problems', ARRAY(SELECT to_jsonb(p) FROM @extschema@.pg3d_problems(project, generation, 100) p));
    END IF;
    RETURN QUERY SELECT 'preview.json', convert_to((trouble || jsonb_build_object(
        'generation', stored - '{rule_sources,profile,state,sources}'::text[]
                      || jsonb_build_object('layers', pg3d_core.layer_totals(project, generation)),
        'extent', city.extent, 'focus', city.focus, 'origin', city.origin, 'ground', city.ground, 'layers', layers))::text, 'UTF8');
    FOR i IN 1 .. cardinality(layers) LOOP
        RETURN QUERY SELECT i || '.glb', t.content
                     FROM @extschema@.pg3d_tile(project, generation, layers[i], 'all.glb', city.origin) t;
    END LOOP;
END $$;

-- It sets no search path, because tables are found on the caller's.
-- Workers would take longer to start than a sample runs.
CREATE FUNCTION pg3d_preview(
    project text, rules text, draft text = NULL, draft_layer text = NULL, source text = NULL, layers text[] = NULL,
    start text = NULL, key text = NULL, geom text = NULL, z_unit text = NULL, boundary text = NULL, seed bigint = 0,
    max_iterations integer = NULL, params jsonb = NULL, srid integer = NULL,
    pick float8[] = NULL, pick_layer text = NULL, pick_model boolean = false)
RETURNS TABLE (path text, content bytea) LANGUAGE plpgsql SET jit = off AS $$
BEGIN
    PERFORM pg3d_core.claim_project(project);
    BEGIN
        PERFORM pg3d_core.build(project, pg3d_core.preview_name(), pg3d_core.stage_draft(
            project, pg3d_core.pack_arguments(rules, source, layers, start, key, geom, z_unit, boundary, seed, max_iterations,
                                              params, srid, 'shapes', pick IS NOT NULL, 'record', 0),
            draft, draft_layer), preview => true);
        EXECUTE pg_catalog.format('ALTER TABLE %s ADD PRIMARY KEY (id)',
                                  pg3d_core.relation(project, pg3d_core.preview_name(), 'shapes'));
        IF pick IS NULL THEN
            RETURN QUERY SELECT * FROM pg3d_core.preview_files(project);
        ELSE
            RETURN QUERY SELECT 'pick.json'::pg_catalog.text, pg_catalog.convert_to(pg_catalog.to_json(p)::pg_catalog.text, 'UTF8')
                         FROM @extschema@.pg3d_pick(project, pg3d_core.preview_name(), pick, NULL, pick_layer, pick_model) p;
        END IF;
        RAISE SQLSTATE 'P3D00';
    EXCEPTION WHEN SQLSTATE 'P3D00' THEN
        RETURN;
    END;
END $$;
COMMENT ON FUNCTION pg3d_preview IS
    'Generates from unsaved text and stores nothing. Returns preview.json and a GLB for each layer '
    'or, with `pick`, pg3d_pick''s row as pick.json.';
