
-- Showing values that belong to polygons

CREATE FUNCTION pg3d_core.polygon_shapes(project text, generation text)
RETURNS TABLE (id bigint, shape_id bigint, instance boolean, symbol text, numbering bytea, mesh pg3d_mesh, geom geometry)
LANGUAGE c STABLE STRICT ROWS 100000 AS 'MODULE_PATHNAME', 'pg3d_polygon_shapes';

CREATE FUNCTION pg3d_core.painted(mesh pg3d_mesh, colors text[], share float8) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_painted';

CREATE FUNCTION pg3d_core.columns_of(relation regclass) RETURNS TABLE (name name, type text, number smallint)
LANGUAGE sql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT attname, format_type(atttypid, atttypmod), attnum FROM pg_attribute
    WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped;
END;

-- An empty generation that is like another, and has all its rows but the shapes.
CREATE FUNCTION pg3d_core.begin_painting(project text, generation text, name text, stored jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    earlier jsonb := pg3d_core.generation_record(project, name);
    part text;
BEGIN
    IF name = generation OR NOT earlier -> 'arguments' ? 'painted' THEN
        RAISE duplicate_object USING MESSAGE = format('project "%s" already has a generation "%s"', project, name);
    ELSIF earlier IS NOT NULL THEN
        PERFORM pg3d_core.drop_generation(project, name);
    END IF;
    PERFORM pg3d_core.begin_generation(project, name, '{"rules": "", "store": "shapes"}', (stored ->> 'srid')::integer);
    FOR part IN SELECT p.part FROM pg3d_core.generation_parts() p WHERE NOT work AND (geometry IS NULL OR p.part = 'footprints') LOOP
        EXECUTE format('INSERT INTO %s SELECT %s FROM %s', pg3d_core.relation(project, name, part),
                       (SELECT string_agg(quote_ident(c.name), ', ' ORDER BY number)
                        FROM pg3d_core.columns_of(pg3d_core.relation(project, name, part)::regclass) c),
                       pg3d_core.relation(project, generation, part));
    END LOOP;
END $$;

CREATE FUNCTION pg3d_paint(project text, generation text, name text, results regclass, color_by text = NULL,
                           INOUT low float8 = NULL, INOUT high float8 = NULL, colors text[] = NULL)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored jsonb := pg3d_core.require_generation(project, generation);
    shapes text := pg3d_core.relation(project, name, 'shapes');
    known name[] := ARRAY(SELECT c.name FROM pg3d_core.columns_of(results) c);
    field name;
    added record;
    given bigint;
    different bigint;
    lowest float8;
    highest float8;
    made bigint[]; -- shapes, polygons, and results that found none
BEGIN
    PERFORM pg3d_core.require_value('results', results), pg3d_core.require_principal(name), pg3d_core.lock_generation(project, name);
    FOR field IN SELECT unnest(ARRAY['polygon_id', coalesce(color_by, 'polygon_id')]::name[]) EXCEPT SELECT unnest(known) LOOP
        RAISE undefined_column USING MESSAGE = format('%s has no column "%s"', results, field);
    END LOOP;
    EXECUTE format('SELECT count(*), count(DISTINCT polygon_id), min(v), max(v) '
                   'FROM (SELECT polygon_id, nullif(%s::float8, ''NaN'') FROM %s) r (polygon_id, v)',
                   coalesce(quote_ident(color_by), 'NULL'), results) INTO given, different, lowest, highest;
    IF given > different THEN
        RAISE cardinality_violation USING MESSAGE = format('each row of %s must have a polygon_id of its own', results);
    ELSIF color_by IS NOT NULL AND given > 0 AND lowest IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = format('column "%s" of %s has no values', color_by, results);
    ELSIF low >= high THEN
        RAISE invalid_parameter_value USING MESSAGE = 'low must be less than high';
    END IF;
    low := coalesce(low, least(lowest, high));
    high := coalesce(high, greatest(highest, low));
    colors := coalesce(colors, '{#1b2a6b,#2f7fa8,#69bf8a,#f2d94e,#f08a24,#c9281e}');

    PERFORM pg3d_core.begin_painting(project, generation, name, stored);
    SELECT string_agg(format(', ADD %I %s', c.name, type), '' ORDER BY number) AS definitions,
           string_agg(format(', %I', c.name), '' ORDER BY number) AS names,
           string_agg(format(', r.%I', c.name), '' ORDER BY number) AS fields
    INTO added FROM pg3d_core.columns_of(results) c
    WHERE c.name NOT IN (SELECT own.name FROM pg3d_core.columns_of(shapes::regclass) own UNION VALUES ('polygon_id'::name), ('shape_id'));
    IF added.names IS NOT NULL THEN
        EXECUTE format('ALTER TABLE %s %s', shapes, substr(added.definitions, 2));
    END IF;
    -- Where the results say which shape and row they are of, that shows whether they are of this city.
    EXECUTE format($sql$
        WITH joined AS (
            SELECT p.*, feature_id, iteration, line, layer, s.source_id, r, r.polygon_id IS NOT NULL %s %s AS fits
            FROM pg3d_core.polygon_shapes($1, $2) p JOIN %s s ON s.id = p.shape_id
            LEFT JOIN %s r ON r.polygon_id = p.id AND NOT instance),
        inserted AS (
            INSERT INTO %s (id, feature_id, iteration, line, leaf, layer, symbol, source_id, numbering, geom, mesh %s)
            SELECT p.id, p.feature_id, p.iteration, p.line, true, p.layer, p.symbol, p.source_id, p.numbering, p.geom,
                   CASE WHEN p.instance OR $6 IS NULL THEN p.mesh
                        ELSE coalesce(pg3d_core.painted(p.mesh, $3, (nullif(%s::float8, 'NaN') - $4) / coalesce(nullif($5 - $4, 0), 1)),
                                      pg3d_core.painted(p.mesh, '{#d9d9d9}', 0)) END %s
            FROM joined p, LATERAL (SELECT (p.r).*) r ORDER BY p.id)
        SELECT ARRAY[count(*), count(*) + 5 * count(*) FILTER (WHERE instance),
               $7 - count(*) FILTER (WHERE fits) - (SELECT count(*) FROM joined p CROSS JOIN generate_series(0, 5) side
                                                    JOIN %4$s r ON r.polygon_id = p.id + side WHERE p.instance)]
        FROM joined$sql$,
        CASE WHEN 'shape_id' = ANY (known) THEN 'AND r.shape_id = p.shape_id' END,
        CASE WHEN 'source_id' = ANY (known) THEN 'AND (r.source_id::text = s.source_id) IS NOT FALSE' END,
        pg3d_core.relation(project, generation, 'shapes'), results, shapes, added.names,
        coalesce('r.' || quote_ident(color_by), 'NULL'), added.fields)
    INTO made USING project, generation, colors, low, high, color_by, given;
    IF made[3] > 0 THEN
        RAISE invalid_parameter_value USING HINT = 'Polygons get new ids when they are derived again. Repeat the analysis.',
            MESSAGE = format('%s rows of %s are of no polygon of generation "%s"', made[3], results, generation);
    END IF;
    EXECUTE format($sql$
        UPDATE %I.pg3d_generations SET finished = true, shapes = $2, polygons = $3, features = ($4 ->> 'features')::bigint,
            problems = ($4 ->> 'problems')::bigint, iterations = ($4 ->> 'iterations')::integer, sources = $4 -> 'sources',
            state = jsonb_build_object('ground_tables', $4 #> '{state,ground_tables}'), arguments['painted'] = $5
        WHERE name = $1$sql$, project)
    USING name, made[1], made[2], stored,
          jsonb_build_object('generation', generation, 'color_by', color_by, 'low', low, 'high', high, 'colors', colors);
    PERFORM pg3d_core.index_relations(project, name);
END $$;
COMMENT ON FUNCTION pg3d_paint IS
    'Copies a generation with a shape for each polygon, which has that polygon''s results as columns and a colour by one of them.';

CREATE FUNCTION pg3d_core.with_values(mesh pg3d_mesh, named jsonb) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_with_values';
