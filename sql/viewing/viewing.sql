
-- What a viewer asks of a generation. Positions are in the generation's CRS.

-- For each layer, how many rows it read and how many of those built something.
CREATE FUNCTION pg3d_core.layer_totals(project text, generation text, OUT totals jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    EXECUTE format('SELECT coalesce(jsonb_agg(l ORDER BY built DESC, layer), ''[]'') '
                   'FROM (SELECT layer, count(*) AS rows, count(bounds) AS built FROM %s GROUP BY layer) l',
                   pg3d_core.relation(project, generation, 'features')) INTO totals;
END $$;

-- Of the rule sets that a generation was made with, those that have another text today, or are gone.
CREATE FUNCTION pg3d_core.changed_rules(project text, rule_sources jsonb, OUT names text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        SELECT ARRAY(SELECT DISTINCT made FROM jsonb_each_text($1), regexp_replace(key, '^import ', '') made
                     WHERE value IS DISTINCT FROM coalesce((SELECT source FROM %I.pg3d_rules WHERE name = made AND (
                                                                key = made OR NOT $1 ? made)),
                                                           (SELECT source FROM pg3d_core.library WHERE name = made)))$sql$, project)
    INTO names USING rule_sources;
END $$;

CREATE FUNCTION pg3d_get_generation(project text, generation text)
RETURNS TABLE (rules text, arguments jsonb, finished boolean, srid integer, features bigint, shapes bigint,
               polygons bigint, vertices bigint, iterations integer, problems bigint, rule_sources jsonb,
               changed_rules text[], layers jsonb)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT g.*, pg3d_core.changed_rules(project, rule_sources), pg3d_core.layer_totals(project, generation)
    FROM jsonb_to_record(pg3d_core.require_generation(project, generation))
        g (rules text, arguments jsonb, finished boolean, srid integer, features bigint, shapes bigint,
           polygons bigint, vertices bigint, iterations integer, problems bigint, rule_sources jsonb);
END;
COMMENT ON FUNCTION pg3d_get_generation IS
    'How a generation was made, with the text of its rules and the names of those changed since, and how much each layer holds.';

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

-- An extent around the row nearest the middle of a city that is `large`, or whose rows are specks in its extent.
CREATE FUNCTION pg3d_core.focus_of(project text, generation text, extent float8[], large boolean, OUT focus float8[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    EXECUTE format($sql$
        WITH built AS (SELECT id, center(bounds) AS at, greatest(width(bounds), height(bounds), 5) AS size
                       FROM %s WHERE bounds IS NOT NULL),
        usual AS (SELECT point(percentile_disc(0.5) WITHIN GROUP (ORDER BY at[0]),
                               percentile_disc(0.5) WITHIN GROUP (ORDER BY at[1])) AS middle,
                         CASE WHEN $2 THEN 200 ELSE 4 * percentile_disc(0.5) WITHIN GROUP (ORDER BY size) END AS reach
                  FROM built HAVING $2 OR sum(size * size) < 0.004 * greatest($1[4] - $1[1], $1[5] - $1[2]) ^ 2)
        SELECT ARRAY[at[0] - reach, at[1] - reach, coalesce(low, $1[3]), at[0] + reach, at[1] + reach, coalesce(high, $1[3])]
        FROM usual, LATERAL (SELECT * FROM built ORDER BY at <-> middle LIMIT 1) f, LATERAL (%s) h$sql$,
        pg3d_core.relation(project, generation, 'features'), pg3d_core.feature_heights(project, generation))
    INTO focus USING extent, large;
END $$;

CREATE FUNCTION pg3d_tileset(project text, generation text, polygon_budget integer = 1000000,
                             OUT extent float8[], OUT origin float8[], OUT tilesets jsonb, OUT focus float8[],
                             OUT ground text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    stored jsonb := pg3d_core.require_generation(project, generation);
    large boolean := coalesce((SELECT sum((pg3d_core.generation_record(project, name) ->> 'polygons')::float8)
                               FROM pg3d_core.members_of(stored)) > polygon_budget, false);
    features text := pg3d_core.relation(project, generation, 'features');
    layers text[];
BEGIN
    ground := ARRAY(SELECT name FROM unnest(pg3d_core.listed_tables(stored #>> '{state,ground_tables}')) name
                    WHERE NOT stored -> 'sources' @> jsonb_build_array(jsonb_build_object('table', name)));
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
    focus := pg3d_core.focus_of(project, generation, extent, large);
END $$;
COMMENT ON FUNCTION pg3d_tileset IS
    'A 3D Tiles tileset for each layer, in metres from `origin`, whose content pg3d_tile makes on demand. '
    'Past the budget, it has coarser levels. `focus` is where to look first, if the whole `extent` would show too little. '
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
