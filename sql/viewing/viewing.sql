
-- What a viewer asks of a generation. Positions are in the generation's CRS.

CREATE FUNCTION pg3d_get_generation(project text, generation text)
RETURNS TABLE (rules text, arguments jsonb, finished boolean, srid integer, features bigint, shapes bigint,
               polygons bigint, vertices bigint, iterations integer, problems bigint, rule_sources jsonb)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM jsonb_to_record(pg3d_core.require_generation(project, generation))
        g (rules text, arguments jsonb, finished boolean, srid integer, features bigint, shapes bigint,
           polygons bigint, vertices bigint, iterations integer, problems bigint, rule_sources jsonb);
END;
COMMENT ON FUNCTION pg3d_get_generation IS 'How a generation was made, with the text of its rules, and how much it holds.';

CREATE FUNCTION pg3d_core.height_range(geom geometry, OUT low float8, OUT high float8) LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (ST_ZMin(geom), ST_ZMax(geom));

-- A query for the heights that the first shapes of the feature `f` span.
CREATE FUNCTION pg3d_core.feature_heights(project text, generation text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN format('SELECT min(h.low) AS low, max(h.high) AS high FROM (SELECT geom FROM %1$s WHERE id > f.id * %2$s '
              'AND id < (f.id + 1) * %2$s ORDER BY id LIMIT 20) s, pg3d_core.height_range(geom) h',
              pg3d_core.relation(project, generation, 'shapes'), pg3d_core.ids_per_feature());

-- West, south, least height, east, north and greatest height, of the tilesets' roots.
CREATE FUNCTION pg3d_core.extent_of(tilesets jsonb, origin float8[]) RETURNS float8[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT array_agg(low ORDER BY axis) || array_agg(high ORDER BY axis)
        FROM (SELECT axis, round((origin[axis + 1] + min(middle - half) + 0.01)::numeric, 3)::float8 AS low,
                     round((origin[axis + 1] + max(middle + half) - 0.01)::numeric, 3)::float8 AS high
              FROM jsonb_path_query(tilesets, 'strict $.*.root ? (exists(@.children)).boundingVolume.box') box,
                   generate_series(0, 2) axis,
                   LATERAL (SELECT (box -> axis)::float8, (box -> 3 + 4 * axis)::float8) b (middle, half)
              GROUP BY axis) a);

CREATE FUNCTION pg3d_tileset(project text, generation text, polygon_budget integer = 1000000,
                             OUT extent float8[], OUT origin float8[], OUT tilesets jsonb, OUT overview float8[],
                             OUT ground text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    stored jsonb := pg3d_core.require_generation(project, generation);
    large boolean := coalesce((stored ->> 'polygons')::float8 > polygon_budget, false);
    features text := pg3d_core.relation(project, generation, 'features');
    layers text[];
BEGIN
    ground := ARRAY(SELECT name[1] FROM regexp_matches(stored #>> '{state,ground_tables}', '((?:"[^"]*"|[^", ])+)', 'g') name
                    WHERE NOT stored -> 'sources' @> jsonb_build_array(jsonb_build_object('table', name[1])));
    EXECUTE format('SELECT array_agg(DISTINCT layer) FROM %s WHERE bounds IS NOT NULL', features) INTO layers;
    SELECT coalesce(jsonb_object_agg(layer, tileset - 'extras'), '{}') INTO tilesets
    FROM (SELECT layer, convert_from(string_agg(content, ''), 'UTF8')::jsonb
          FROM unnest(layers) layer,
               @extschema@.pg3d_export(project, generation, '3dtiles', layers => ARRAY[layer], paths => '{tileset.json}',
                                       levels => CASE WHEN NOT large THEN 0 END, tile_size => 2048, globe => false,
                                       identify => 'none', embed => true, unfinished => true)
          GROUP BY layer) t (layer, tileset);
    origin := ARRAY(SELECT (jsonb_path_query_first(tilesets, '$.*.asset.extras.origin') -> axis)::float8
                    FROM generate_series(0, 2) axis);
    extent := pg3d_core.extent_of(tilesets, origin);
    IF large THEN
        EXECUTE format('SELECT ARRAY(SELECT unnest(ARRAY[round((center(bounds))[0] - $1[1]), round((center(bounds))[1] - $1[2])]) '
                       'FROM %s WHERE bounds IS NOT NULL AND id %% $2 = 0)', features)
        INTO overview USING origin, (stored ->> 'features')::bigint / 100000 + 1;
    END IF;
END $$;
COMMENT ON FUNCTION pg3d_tileset IS
    'A 3D Tiles tileset for each layer, in metres from `origin`, whose content pg3d_tile makes on demand. '
    'Past the budget, it has coarser levels, and `overview` has features'' x and y. '
    '`ground` names the tables that the city stands on but does not hold.';

CREATE FUNCTION pg3d_core.point_at(at float8[], srid integer) RETURNS geometry LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_SetSRID(ST_MakePoint(at[1], at[2], at[3]), srid);

CREATE FUNCTION pg3d_tile(project text, generation text, layer text, uri text, origin float8[], iteration integer = NULL)
RETURNS TABLE (path text, content bytea) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tile text := CASE uri WHEN 'all.glb' THEN '0-0-4000000000000000.glb'
                          ELSE substring(uri FROM '^(?:tiles/)?(\d-[0-9a-f]+-[0-9a-f]+\.glb)$') END;
BEGIN
    IF tile IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('pg3d_tileset names no tile "%s"', uri);
    END IF;
    RETURN QUERY SELECT uri, e.content FROM @extschema@.pg3d_export(
        project, generation, '3dtiles', layers => ARRAY[layer], iteration => iteration, paths => ARRAY['tiles/' || tile],
        origin => pg3d_core.point_at(origin, 0), globe => false, identify => 'none', embed => true, unfinished => true) e;
END $$;
COMMENT ON FUNCTION pg3d_tile IS 'The GLB of one tile of pg3d_tileset.';

CREATE FUNCTION pg3d_problems(project text, generation text, max_rows integer = 500)
RETURNS TABLE (layer text, source_id text, kind text, rule text, rule_set text, line integer, message text, extent float8[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    stored jsonb := pg3d_core.require_generation(project, generation);
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT p.layer, p.source_id, kind, rule, pg3d_core.rule_set_of($2, rule, line), line, message,
               CASE WHEN bounds IS NOT NULL THEN ARRAY[(bounds[1])[0], (bounds[1])[1], coalesce(low, 0),
                                                       (bounds[0])[0], (bounds[0])[1], coalesce(high, 0)] END
        FROM (SELECT * FROM %s ORDER BY kind <> 'failed', kind, feature_id, line, message LIMIT $1) p
        LEFT JOIN %s f ON f.id = feature_id, LATERAL (%s) h
        ORDER BY kind <> 'failed', kind, feature_id, line, message$sql$,
        pg3d_core.relation(project, generation, 'problems'), pg3d_core.relation(project, generation, 'features'),
        pg3d_core.feature_heights(project, generation)) USING max_rows, stored;
END $$;
COMMENT ON FUNCTION pg3d_problems IS
    'A generation''s problems, failures first, each with its row''s extent: least x, y, z, then greatest.';

-- Picking

-- Which of a generation's files has this line of this rule.
CREATE FUNCTION pg3d_core.rule_set_of(stored jsonb, symbol text, at_line integer) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT rule_set FROM jsonb_to_recordset(nullif(stored -> 'profile', 'null')) p (rule text, rule_set text, line integer)
        WHERE rule = symbol AND line <= at_line ORDER BY line DESC LIMIT 1);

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

-- The query for a layer's source row by its key, $1. NULL if the table is gone or closed to the caller.
CREATE FUNCTION pg3d_core.source_row_query(project text, generation text, wanted text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT format('SELECT %s FROM %s t WHERE %s OPERATOR(pg_catalog.=) $1 LIMIT 1', pg3d_core.fields_json(r), r, key)
        FROM jsonb_to_recordset(nullif(pg3d_core.require_generation(project, generation) -> 'sources', 'null'))
            s (layer text, "table" text, key text),
            LATERAL (SELECT c.oid::regclass FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                     WHERE relname = (parse_ident("table"))[2] AND nspname = (parse_ident("table"))[1]
                       AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')) found (r)
        WHERE layer = wanted LIMIT 1);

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
               reports, pg3d_core.ancestry($6, $7, hit.id), NULL::json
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
        '@extschema@.pg3d_area', '@extschema@.pg3d_corners')
    USING at, pg3d_core.surroundings(at, (stored ->> 'srid')::integer), iteration, layer, model, project, generation;
END $$;

-- It has no SET clause, because a key's expression was written for the caller's search path.
CREATE FUNCTION pg3d_pick(project text, generation text, at float8[], iteration integer = NULL, layer text = NULL,
                          model boolean = false)
RETURNS SETOF pg3d_picked LANGUAGE plpgsql STABLE AS $$
DECLARE
    picked @extschema@.pg3d_picked;
    query pg_catalog.text;
    fields pg_catalog.json;
BEGIN
    FOR picked IN SELECT * FROM pg3d_core.pick_face(project, generation, at, iteration, layer, model) LOOP
        query := pg3d_core.source_row_query(project, generation, picked.layer);
        IF query IS NOT NULL AND picked.source_id IS NOT NULL THEN
            EXECUTE query INTO fields USING picked.source_id;
            picked.fields := fields;
        END IF;
        RETURN NEXT picked;
    END LOOP;
END $$;
COMMENT ON FUNCTION pg3d_pick IS
    'The face within 10 cm of {x, y, z}, or with `model` the model there: '
    'its tags, its source row and, if traced, the rules that made it.';
