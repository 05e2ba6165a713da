
-- A scenario is recorded as a generation whose store is 'scenario'. Its relations are views of its members', so all
-- that reads a generation reads it too.

-- The generations that a name stands for, and what is added to the ids of each.
CREATE FUNCTION pg3d_core.members_of(stored jsonb) RETURNS TABLE (name text, first_feature bigint, first_id bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT name, (n - 1) * 100000000, (n - 1) * 100000000 * pg3d_core.ids_per_feature()
    FROM jsonb_array_elements_text(coalesce(stored #> '{arguments,generations}', jsonb_build_array(stored -> 'name')))
         WITH ORDINALITY m (name, n);
END;

-- A layer that has the name of an earlier member's is called GENERATION.LAYER.
CREATE FUNCTION pg3d_core.scenario_layers(project text, stored jsonb)
RETURNS TABLE (generation text, layer text, shown text, source jsonb) LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT name, s ->> 'layer', coalesce(stored -> 'state' -> 'layers' -> first_id::text ->> (s ->> 'layer'), s ->> 'layer'), s
    FROM pg3d_core.members_of(stored), jsonb_path_query(pg3d_core.generation_record(project, name), '$.sources[*] ? (@.type() == "object")') s;
END;

-- What follows from the members as they are now.
CREATE FUNCTION pg3d_core.scenario_record(project text, stored jsonb) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
RETURN stored || (
    SELECT jsonb_build_object(
        'finished', bool_and((g -> 'finished')::boolean),
        'modified', greatest(max((g ->> 'modified')::timestamptz), (stored ->> 'modified')::timestamptz),
        'state', (stored -> 'state') || jsonb_build_object('ground_tables', string_agg(g #>> '{state,ground_tables}', ', ')),
        'sources', (SELECT jsonb_agg(source || jsonb_build_object('layer', shown)) FROM pg3d_core.scenario_layers(project, stored)))
    FROM pg3d_core.members_of(stored), pg3d_core.generation_record(project, name) r (g));

CREATE FUNCTION pg3d_core.refuse_scenario(project text, generation text, painted_too boolean = false) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF pg3d_core.generation_record(project, generation) ->> 'store' = 'scenario' THEN
        RAISE wrong_object_type USING MESSAGE = format('"%s" is a scenario', generation),
            HINT = 'It follows its generations. To use its name for one, drop it with pg3d_drop_generation.';
    ELSIF painted_too AND pg3d_core.generation_record(project, generation) -> 'arguments' ? 'painted' THEN
        RAISE wrong_object_type USING MESSAGE = format('"%s" is a painted copy, and has no rules', generation),
            HINT = 'Call pg3d_paint again.';
    END IF;
END $$;

-- pg3d knows a scenario's views by this.
CREATE FUNCTION pg3d_core.scenario_view() RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN true;

CREATE FUNCTION pg3d_core.area_in(area geometry, srid integer) RETURNS geometry LANGUAGE sql STABLE STRICT
RETURN ST_MakeValid(pg3d_core.in_crs(area, srid));

CREATE FUNCTION pg3d_core.plan_box(area geometry) RETURNS box LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN box(point(ST_XMin(area), ST_YMin(area)), point(ST_XMax(area), ST_YMax(area)));

-- Whether over half of what the meshes cover is in the area. What covers nothing, as a wall, goes by its centre.
CREATE FUNCTION pg3d_core.lies_mostly_in(meshes pg3d_mesh[], bounds box, area geometry) RETURNS boolean
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT CASE WHEN ST_Area(plan) > 0 THEN ST_Area(ST_Intersection(plan, area)) > ST_Area(plan) / 2
                    ELSE ST_Intersects(area, ST_Point((center(bounds))[0], (center(bounds))[1], ST_SRID(area))) END
        FROM (SELECT ST_Union(pg3d_footprint(mesh)) FROM unnest(meshes) mesh) whole (plan));

-- The rows of a generation that a scenario leaves out, as {layer: [key, ...]}.
CREATE FUNCTION pg3d_core.left_out(project text, stored jsonb, keys text[], area geometry, layers text[], OUT taken jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generation text := stored ->> 'name';
    known text[] := ARRAY(SELECT jsonb_path_query(stored, '$.sources[*].layer') #>> '{}');
    missing text;
BEGIN
    FOR missing IN SELECT unnest(layers) EXCEPT SELECT unnest(known) LOOP
        RAISE undefined_object USING MESSAGE = format('generation "%s" has no layer "%s"', generation, missing);
    END LOOP;
    -- A shape that spans rows cannot be parted, and the terrain stays unless it is asked for.
    layers := ARRAY(SELECT layer FROM jsonb_to_recordset(stored -> 'sources') s (layer text, by_row boolean, "table" text)
                    WHERE by_row AND coalesce(layer = ANY (layers),
                                              "table" <> ALL (pg3d_core.listed_tables(stored #>> '{state,ground_tables}'))));
    EXECUTE format($sql$
        SELECT coalesce(jsonb_object_agg(layer, keys), '{}') FROM (
            SELECT layer, jsonb_agg(DISTINCT source_id) AS keys FROM %s f
            WHERE layer = ANY ($1) AND source_id IS NOT NULL AND CASE
                WHEN source_id = ANY ($2) THEN true
                WHEN bounds && pg3d_core.plan_box($3) THEN pg3d_core.lies_mostly_in(ARRAY(
                    SELECT mesh FROM %s s WHERE leaf AND s.id >= f.id * $4 AND s.id < (f.id + 1) * $4), bounds, $3) END
            GROUP BY layer) layers$sql$,
        pg3d_core.relation(project, generation, 'features'), pg3d_core.relation(project, generation, 'shapes'))
    INTO taken USING layers, keys, pg3d_core.area_in(area, (stored ->> 'srid')::integer), pg3d_core.ids_per_feature();
    FOR missing IN SELECT unnest(keys) EXCEPT SELECT jsonb_path_query(taken, '$.*[*]') #>> '{}' LOOP
        RAISE undefined_object USING
            MESSAGE = format('generation "%s" has no row %L in a layer that keeps its rows apart', generation, missing);
    END LOOP;
END $$;

-- One member's share of a view. Users' own columns come along, and are NULL for the members that lack them.
CREATE FUNCTION pg3d_core.member_query(project text, stored jsonb, member text, part text, left_out jsonb) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relation regclass := pg3d_core.relation(project, member, part);
    kept text := (SELECT string_agg(format('(layer <> %L OR source_id <> ALL (%L)) IS NOT FALSE', key,
                                           ARRAY(SELECT jsonb_array_elements_text(value))), ' AND ') FROM jsonb_each(left_out));
    columns text;
BEGIN
    SELECT string_agg(format('%s AS %I', CASE
               WHEN NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = relation AND attname = field) THEN 'NULL::' || type
               WHEN m.first_id = 0 THEN quote_ident(field)
               WHEN field = 'feature_id' OR (field, part) = ('id', 'features') THEN format('%I + %s', field, m.first_feature)
               WHEN field IN ('id', 'parent_id', 'shape_id') AND type = 'bigint' THEN format('%I + %s', field, m.first_id)
               WHEN field = 'vertex_ids' THEN format('ARRAY(SELECT unnest(vertex_ids) + %s)', m.first_id)
               WHEN field = 'layer' THEN format('coalesce(%L::jsonb ->> layer, layer)', stored -> 'state' -> 'layers' -> m.first_id::text)
               ELSE quote_ident(field) END, field), ', ' ORDER BY first_id_of_field, attnum)
    INTO columns
    FROM pg3d_core.members_of(stored) m, (
        SELECT DISTINCT ON (attname) attname, format_type(atttypid, atttypmod), first_id, attnum
        FROM pg3d_core.members_of(stored) JOIN pg_attribute ON attrelid = pg3d_core.relation(project, name, part)::regclass
        WHERE attnum > 0 AND NOT attisdropped ORDER BY attname, first_id) fields (field, type, first_id_of_field, attnum)
    WHERE m.name = member;
    IF kept IS NOT NULL AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = relation AND attname = 'source_id') THEN
        kept := format('id / %s NOT IN (SELECT id FROM %s WHERE NOT (%s))', pg3d_core.ids_per_feature(),
                       pg3d_core.relation(project, member, 'features'), kept);
    END IF;
    RETURN format('SELECT %s FROM %s WHERE pg3d_core.scenario_view()%s', columns, relation, ' AND ' || kept);
END $$;

-- Returns the first one's record.
CREATE FUNCTION pg3d_core.require_members(project text, generations text[], OUT base jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    member text;
    stored jsonb;
    highest bigint;
BEGIN
    IF (cardinality(generations) BETWEEN 1 AND 9) IS NOT TRUE
       OR cardinality(generations) > (SELECT count(DISTINCT g) FROM unnest(generations) g) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a scenario takes from 1 to 9 different generations';
    END IF;
    FOREACH member IN ARRAY generations LOOP
        stored := pg3d_core.require_generation(project, member);
        base := coalesce(base, stored);
        PERFORM pg3d_core.refuse_scenario(project, member);
        EXECUTE format('SELECT max(id) FROM %s', pg3d_core.relation(project, member, 'features')) INTO highest;
        IF NOT (stored -> 'finished')::boolean THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE = format('generation "%s" is not finished', member);
        ELSIF stored -> 'srid' <> base -> 'srid' THEN
            RAISE invalid_parameter_value USING HINT = format('Generate it again with srid => %s.', base -> 'srid'),
                MESSAGE = format('generation "%s" has SRID %s, and not %s', member, stored -> 'srid', base -> 'srid');
        ELSIF highest >= 100000000 THEN
            RAISE program_limit_exceeded USING MESSAGE = format('generation "%s" has too many rows for a scenario', member);
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION pg3d_set_scenario(project text, name text, generations text[], without text[] = NULL,
                                  without_area geometry = NULL, layers text[] = NULL, OUT removed bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
DECLARE
    stored jsonb := jsonb_build_object('arguments', jsonb_build_object('generations', generations));
    base jsonb;
    left_out jsonb;
    part text;
    counts bigint[];
BEGIN
    PERFORM pg3d_core.require_principal(name), pg3d_core.lock_generation(project, name);
    base := pg3d_core.require_members(project, generations);
    IF NOT pg3d_core.encloses_area(without_area) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'without_area must be a polygon';
    ELSIF pg3d_core.generation_record(project, name) ->> 'store' <> 'scenario' THEN
        RAISE duplicate_object USING MESSAGE = format('project "%s" already has a generation "%s"', project, name);
    ELSIF pg3d_core.generation_record(project, name) IS NOT NULL THEN
        PERFORM pg3d_core.drop_generation(project, name);
    END IF;
    left_out := pg3d_core.left_out(project, base, without, without_area, layers);
    removed := jsonb_array_length(jsonb_path_query_array(left_out, '$.*[*]'));
    SELECT stored || jsonb_build_object('state', jsonb_build_object('layers', coalesce(jsonb_object_agg(first_id, names), '{}')))
    INTO stored FROM (
        SELECT first_id, jsonb_object_agg(layer, generation || '.' || layer) AS names
        FROM (SELECT *, min(first_id) OVER (PARTITION BY layer) AS earliest
              FROM pg3d_core.scenario_layers(project, stored) l JOIN pg3d_core.members_of(stored) m ON m.name = l.generation) l
        WHERE first_id > earliest GROUP BY first_id) clashes;
    FOR part IN SELECT p.part FROM pg3d_core.generation_parts() p WHERE NOT work UNION ALL SELECT 'objects' LOOP
        EXECUTE format('CREATE VIEW %s WITH (security_invoker) AS %s', pg3d_core.relation(project, name, part), (
            SELECT string_agg(pg3d_core.member_query(project, stored, m.name, part, CASE first_id WHEN 0 THEN left_out END),
                              ' UNION ALL ' ORDER BY first_id) FROM pg3d_core.members_of(stored) m));
        PERFORM pg3d_core.copy_rights(pg3d_core.relation(project, base ->> 'name', part)::regclass,
                                      pg3d_core.relation(project, name, part)::regclass);
    END LOOP;
    EXECUTE format('SELECT ARRAY[(SELECT count(*) FROM %s), (SELECT count(*) FROM %s), (SELECT count(*) FROM %s)]',
                   pg3d_core.relation(project, name, 'features'), pg3d_core.relation(project, name, 'shapes'),
                   pg3d_core.relation(project, name, 'problems')) INTO counts;
    EXECUTE format($sql$
        INSERT INTO %I.pg3d_generations (name, rules, arguments, seed, store, srid, srid_chosen, finished, features, shapes, problems, state)
        VALUES ($1, '', $2, 0, 'scenario', $3, false, true, $4[1], $4[2], $4[3], $5)$sql$, project)
    USING name, (stored -> 'arguments') || jsonb_build_object('without', left_out), (base ->> 'srid')::integer, counts, stored -> 'state';
END $$;
COMMENT ON FUNCTION pg3d_set_scenario IS
    'Joins generations under one name, less some rows of the first, without deriving or copying anything.';
