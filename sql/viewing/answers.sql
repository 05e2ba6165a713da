
-- The answers that a viewer shows on a city: reports, light and sight as colours, and the sun's path.

CREATE FUNCTION pg3d_reports(project text, generation text) RETURNS TABLE (report text, rows bigint, total float8)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    PERFORM pg3d_core.require_generation(project, generation);
    RETURN QUERY EXECUTE format($sql$
        SELECT key, count(*), CASE WHEN bool_and(jsonb_typeof(value) = 'number')
                                   THEN sum(value::float8) FILTER (WHERE jsonb_typeof(value) = 'number') END
        FROM %s, jsonb_each(reports) WHERE value <> 'null' GROUP BY key ORDER BY key$sql$,
        pg3d_core.relation(project, generation, 'features'));
END $$;
COMMENT ON FUNCTION pg3d_reports IS 'What a generation''s rules reported: for how many rows and, of numbers, their sum.';

-- A report that is not all numbers has a colour for each of its commonest values, and one for the others.
CREATE FUNCTION pg3d_core.report_results(project text, generation text, report text,
                                         OUT query text, OUT labels text[], OUT colors text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    palette text[] := '{#4e79a7,#f28e2b,#59a14f,#e15759,#76b7b2,#edc948,#b07aa1,#ff9da7,#9c755f,#444444}';
    features text := pg3d_core.relation(project, generation, 'features');
    value text := format('(f.reports ->> %L)', report);
    numbers boolean;
BEGIN
    SELECT total IS NOT NULL INTO numbers FROM @extschema@.pg3d_reports(project, generation) r WHERE r.report = report_results.report;
    IF numbers IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('generation "%s" has no report "%s"', generation, report);
    ELSIF NOT numbers THEN
        EXECUTE format('SELECT ARRAY(SELECT %1$s FROM %2$s f WHERE %1$s IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 11)',
                       value, features) INTO labels;
        labels := CASE WHEN cardinality(labels) > 10 THEN labels[:9] || '(others)'::text ELSE labels END;
        colors := palette[:greatest(cardinality(labels), 2)];
    END IF;
    query := format('SELECT p.id AS polygon_id, %s AS value FROM %s f JOIN %s s ON s.feature_id = f.id '
                    'JOIN %s p ON p.shape_id = s.id WHERE s.leaf AND %s IS NOT NULL',
                    format(CASE WHEN numbers THEN '%s::float8' ELSE 'coalesce(array_position(%2$L::text[], %1$s), 10)' END, value, labels),
                    features, pg3d_core.relation(project, generation, 'shapes'), pg3d_core.relation(project, generation, 'polygons'), value);
END $$;

-- The query for a measure of light or sight. Its parameters are the project, the generation, and then as they are named.
CREATE FUNCTION pg3d_core.study_query(stored jsonb, measure text) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    light text := format('%s($1, %%s, since => $3, until => $4, weather => $5, boundary => $6)', '@extschema@.pg3d_sunlight');
BEGIN
    IF measure IN ('sun_hours', 'sky_view', 'kwh_m2') THEN
        RETURN 'SELECT * FROM ' || format(light, '$2');
    ELSIF measure = 'visible' THEN
        RETURN format('SELECT * FROM %s($1, $2, pg3d_core.point_at($7, %s), boundary => $6)', '@extschema@.pg3d_viewshed',
                      (stored ->> 'srid')::integer);
    ELSIF measure = 'hours_lost' AND stored ->> 'store' = 'scenario' THEN
        RETURN format('SELECT polygon_id, a.sun_hours - b.sun_hours AS hours_lost FROM %s a JOIN %s b USING (polygon_id)',
                      format(light, quote_literal(stored #>> '{arguments,generations,0}')), format(light, '$2'));
    END IF;
    RAISE invalid_parameter_value USING MESSAGE = format(
        'measure must be ''sun_hours'', ''sky_view'', ''kwh_m2'', ''visible'' or, of a scenario, ''hours_lost''; not %L', measure);
END $$;

CREATE FUNCTION pg3d_color_by(project text, generation text, name text, measure text = NULL, report text = NULL,
                              since timestamptz = NULL, until timestamptz = NULL, weather text = NULL, boundary text = NULL,
                              eye float8[] = NULL, OUT low float8, OUT high float8)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    stored jsonb := pg3d_core.require_generation(project, generation);
    results text := pg3d_core.relation(project, pg3d_core.preview_name(), 'results');
    query text;
    labels text[];
    colors text[];
BEGIN
    PERFORM pg3d_core.claim_project(project);
    IF num_nonnulls(measure, report) <> 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'give either a measure or a report';
    ELSIF measure = 'kwh_m2' THEN
        PERFORM pg3d_core.require_value('weather', weather);
    ELSIF measure = 'visible' THEN
        PERFORM pg3d_core.require_value('eye', eye);
    END IF;
    IF report IS NULL THEN
        query := pg3d_core.study_query(stored, measure);
        low := 0;
        high := CASE WHEN measure IN ('visible', 'sky_view') THEN 1 END;
    ELSE
        SELECT * INTO query, labels, colors FROM pg3d_core.report_results(project, generation, report);
        low := CASE WHEN labels IS NOT NULL THEN 1 END;
        high := cardinality(colors);
    END IF;
    EXECUTE format('CREATE UNLOGGED TABLE %s AS %s', results, query) USING project, generation, since, until, weather, boundary, eye;
    SELECT * INTO low, high
    FROM @extschema@.pg3d_paint(project, generation, name, results::regclass, coalesce(measure, 'value'), low, high, colors);
    EXECUTE format('DROP TABLE %s', results);
    EXECUTE format($sql$UPDATE %I.pg3d_generations SET arguments['painted'] = arguments -> 'painted' || $2 WHERE name = $1$sql$, project)
    USING name, jsonb_strip_nulls(jsonb_build_object('report', report, 'labels', labels, 'since', since, 'until', until, 'eye', eye));
END $$;
COMMENT ON FUNCTION pg3d_color_by IS
    'Measures light or sight, or reads a report, and stores a copy of the generation that pg3d_paint has coloured by it.';

-- A place without a CRS is taken to lie at 45 degrees north, with north up.
CREATE FUNCTION pg3d_sun_path(place geometry, day date) RETURNS TABLE (hour float8, bearing float8, elevation float8)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT quarter / 4.0::float8, mod((sun.azimuth + north)::numeric, 360)::float8, sun.elevation
    FROM coalesce(CASE WHEN ST_SRID(place) <> 0 THEN pg3d_core.in_crs(ST_Centroid(place), 4326) END, ST_Point(0, 45, 4326)) earthly,
         coalesce(CASE WHEN ST_SRID(place) <> 0 THEN degrees(ST_Azimuth(
             pg3d_core.in_crs(ST_Translate(earthly, 0, -1e-4), ST_SRID(place)), pg3d_core.in_crs(earthly, ST_SRID(place)))) END, 0) north,
         generate_series(0, 96) quarter,
         pg3d_sun(earthly, (day + (quarter / 4.0 - ST_X(earthly) / 15) * interval '1 hour') AT TIME ZONE 'UTC') sun
    ORDER BY quarter;
END;
COMMENT ON FUNCTION pg3d_sun_path IS
    'The sun at each quarter of an hour of a day, in local mean time. `bearing` is in degrees clockwise from the CRS''s y axis.';
