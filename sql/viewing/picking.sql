
-- Picking a face of a generation. Positions are in its CRS.

CREATE FUNCTION pg3d_core.surroundings(at float8[], srid integer) RETURNS geometry LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_MakeEnvelope(at[1] - 0.1, at[2] - 0.1, at[1] + 0.1, at[2] + 0.1, srid);

-- The point is nudged: for one exactly in a polygon's plane, PostGIS 3.3 measures to the edge instead.
CREATE FUNCTION pg3d_core.gap(geom geometry, at float8[]) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_3DDistance(geom, ST_Translate(pg3d_core.point_at(at, ST_SRID(geom)), 1.3e-6, 2.9e-6, 4.7e-6));

CREATE FUNCTION pg3d_core.rings(geom geometry) RETURNS json LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_AsGeoJSON(geom, 4, 0)::json -> 'coordinates';

-- The shape, then its ancestors as far as they were kept, each with the place where it was named.
CREATE FUNCTION pg3d_core.ancestry(project text, generation text, shape bigint, OUT steps json)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        WITH RECURSIVE steps AS (
            SELECT parent_id, symbol, iteration, line FROM %1$s WHERE id = $1
            UNION ALL SELECT s.parent_id, s.symbol, s.iteration, s.line FROM steps JOIN %1$s s ON s.id = steps.parent_id)
        SELECT json_agg(json_build_object('symbol', symbol, 'iteration', iteration, 'line', line, 'rule', rule,
                                          'rule_set', pg3d_core.rule_set_of($2, rule, line)) ORDER BY iteration DESC)
        FROM (SELECT *, lag(symbol) OVER (ORDER BY iteration) AS rule FROM steps) named$sql$,
        pg3d_core.relation(project, generation, 'shapes')) INTO steps USING shape, pg3d_core.require_generation(project, generation);
END $$;

CREATE TYPE pg3d_picked AS (
    shape_id bigint, layer text, symbol text, source_id text, tags text[], color text, area float8, rings json,
    bounds float8[], reports jsonb, steps json, fields json);

CREATE FUNCTION pg3d_core.pick_face(project text, generation text, at float8[], iteration integer, layer text, model boolean)
RETURNS SETOF pg3d_picked LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    stored jsonb := pg3d_core.require_generation(project, generation);
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT hit.id, hit.layer, hit.symbol, hit.source_id, tags, color, %5$s(hit.geom), pg3d_core.rings(hit.geom),
               CASE WHEN bounds IS NOT NULL THEN ARRAY[(bounds[1])[0], (bounds[1])[1], (bounds[0])[0], (bounds[0])[1]] END,
               reports || %7$s, pg3d_core.ancestry($6, $7, hit.id), NULL::json
        FROM (SELECT s.id, s.feature_id, s.layer, coalesce(p.symbol, s.symbol) AS symbol,
                     coalesce(p.source_id, s.source_id) AS source_id, p.tags, p.color, p.geom
              FROM %1$s s, LATERAL (%4$s) p, pg3d_core.gap(p.geom, $1) gap
              WHERE s.geom OPERATOR(%3$s.&&) $2 AND ($4 IS NULL OR s.layer = $4)
                AND CASE WHEN $3 IS NULL THEN s.leaf ELSE s.iteration = $3 OR s.leaf AND s.iteration < $3 END
                AND CASE WHEN $5 THEN EXISTS (SELECT FROM %6$s(s.mesh) c WHERE c.model IS NOT NULL) ELSE gap < 0.1 END
              ORDER BY round(gap::numeric, 3), s.id DESC, p.id DESC LIMIT 1) hit
        LEFT JOIN %2$s f ON f.id = feature_id$sql$,
        pg3d_core.relation(project, generation, 'shapes'), pg3d_core.relation(project, generation, 'features'),
        pg3d_core.postgis_schema(),
        CASE WHEN stored ->> 'store' = 'all'
             THEN format('SELECT * FROM %s WHERE shape_id = s.id AND geom OPERATOR(%s.&&) CASE WHEN $5 THEN s.geom ELSE $2 END',
                         pg3d_core.relation(project, generation, 'polygons'), pg3d_core.postgis_schema())
             ELSE 'SELECT * FROM pg3d_core.unpack_polygons(s.mesh, s.numbering)' END,
        '@extschema@.pg3d_area', '@extschema@.pg3d_corners',
        -- A painted copy's values are the columns that its shapes have gained.
        CASE WHEN stored -> 'arguments' ? 'painted'
             THEN format('(SELECT to_jsonb(s) - ARRAY(SELECT name::text FROM pg3d_core.columns_of(''pg3d_core.shapes_row'')) '
                         'FROM %s s WHERE id = hit.id)', pg3d_core.relation(project, generation, 'shapes'))
             ELSE '''{}''' END)
    USING at, pg3d_core.surroundings(at, (stored ->> 'srid')::integer), iteration, layer, model, project, generation;
END $$;

CREATE FUNCTION pg3d_pick(project text, generation text, at float8[], iteration integer = NULL, layer text = NULL,
                          model boolean = false)
RETURNS SETOF pg3d_picked LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT shape_id, p.layer, symbol, source_id, tags, color, area, rings, p.bounds, reports, steps, r.fields
    FROM pg3d_core.pick_face(project, generation, at, iteration, layer, model) p,
         pg3d_source_row(project, generation, p.layer, source_id, p.bounds) r;
END;
COMMENT ON FUNCTION pg3d_pick IS
    'The face within 10 cm of {x, y, z}, or with `model` the model there: '
    'its tags, its source row and, if traced, the rules that made it.';
