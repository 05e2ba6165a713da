
-- Looking at sources and boundaries. PostGIS is reached through SQL bodies, which are bound when they are created.
-- Its functions' high costs would set off JIT compilation, which takes longer than these queries do.

CREATE FUNCTION pg3d_core.spatial_columns(source regclass) RETURNS TABLE (name text, type text, srid integer)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT attname::text,
           CASE WHEN b.typname = 'raster' THEN 'Raster' WHEN atttypmod < 0 THEN 'Geometry'
                ELSE postgis_typmod_type(atttypmod) END,
           CASE WHEN atttypmod >= 0 THEN nullif(postgis_typmod_srid(atttypmod), 0) END
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid JOIN pg_type b ON b.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
    WHERE attrelid = source AND attnum > 0 AND NOT attisdropped AND b.typname IN ('geometry', 'geography', 'raster')
    ORDER BY attnum;
END;

CREATE FUNCTION pg3d_core.is_custom_source(source regclass) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg3d_core.is_marked(source, 'source_made_by_pg3d');

CREATE FUNCTION pg3d_sources(project text)
RETURNS TABLE (source text, schema text, name text, geom text, type text, rows bigint, custom boolean)
LANGUAGE sql STABLE SET jit = off
BEGIN ATOMIC
    SELECT format('%I.%I', nspname, relname), nspname::text, relname::text, s.name, s.type,
           nullif(reltuples, -1)::bigint, nspname = project AND pg3d_core.is_custom_source(c.oid)
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, pg3d_core.spatial_columns(c.oid) s
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't' AND NOT relispartition
      AND nspname NOT IN ('pg_catalog', 'information_schema', 'pg3d_core') AND relname <> 'pg3d_boundaries'
      AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')
      AND NOT EXISTS (SELECT FROM regexp_match(relname, '^(.+)_(shapes|polygons|vertices|footprints|objects)$') part
                      WHERE part IS NOT NULL AND pg3d_core.made_relation(nspname, part[1], part[2]))
    ORDER BY nspname <> project, nspname, relname;
END;
COMMENT ON FUNCTION pg3d_sources IS
    'The tables and views with geometry or rasters that the caller may read, a row for each such column. Row counts are estimates.';

-- A subquery whose one column `g` is the source's geometry, and the SRID of its first row.
CREATE FUNCTION pg3d_core.geometry_query(source regclass, geom text, OUT query text, OUT srid integer)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    gis text := pg3d_core.postgis_schema();
BEGIN
    SELECT format('(SELECT %s AS g FROM %s t) rows',
                  format(CASE type WHEN 'Raster' THEN '%2$s.st_convexhull(t.%1$I)' ELSE 't.%1$I::%2$s.geometry' END, name, gis),
                  source), s.srid
    INTO query, srid FROM pg3d_core.spatial_columns(source) s WHERE name = geom OR geom IS NULL LIMIT 1;
    IF query IS NULL THEN
        RAISE undefined_column USING MESSAGE = format('%s has no geometry column%s', source, ' "' || geom || '"');
    ELSIF srid IS NULL THEN
        EXECUTE format('SELECT %s.st_srid(g) FROM %s WHERE g IS NOT NULL LIMIT 1', gis, query) INTO srid;
    END IF;
END $$;

-- An expression for a row `t` as JSON, in column order, without its geometry and with long values cut.
CREATE FUNCTION pg3d_core.fields_json(source regclass) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
RETURN (SELECT format('(SELECT pg_catalog.to_json(f.*) FROM (SELECT %s) f)',
                      string_agg(format('pg_catalog.left(t.%1$I::pg_catalog.text, 1000) AS %1$I', attname), ', ' ORDER BY attnum))
        FROM pg_attribute WHERE attrelid = source AND attnum > 0 AND NOT attisdropped
         AND attname NOT IN (SELECT name FROM pg3d_core.spatial_columns(source)));

CREATE FUNCTION pg3d_core.crs_name(wanted integer) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT split_part(srtext, '"', 2) FROM spatial_ref_sys WHERE srid = wanted);

-- How many metres a unit of x and y has (at the equator, for an angle), and a unit of z.
CREATE FUNCTION pg3d_core.crs_units(srid integer, OUT degrees boolean, OUT metres float8, OUT z_metres float8)
LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_crs_units';

CREATE FUNCTION pg3d_describe_source(
    source regclass, geom text = NULL, sample_rows integer = 20,
    OUT rows bigint, OUT srid integer, OUT crs text, OUT degrees boolean, OUT extent float8[], OUT columns json,
    OUT sample json, OUT query text, OUT dimension integer)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    shapes record := pg3d_core.geometry_query(source, geom);
BEGIN
    srid := coalesce(shapes.srid, 0);
    crs := pg3d_core.crs_name(srid);
    BEGIN
        degrees := (pg3d_core.crs_units(srid)).degrees;
    EXCEPTION WHEN invalid_parameter_value THEN -- a source whose CRS cannot be built in is still described
        degrees := false;
    END;
    EXECUTE format('SELECT n, CASE WHEN b IS NOT NULL THEN ARRAY[%1$s.st_xmin(b), %1$s.st_ymin(b), %1$s.st_xmax(b), '
                   '%1$s.st_ymax(b)] END FROM (SELECT count(*), %1$s.st_extent(g) FILTER (WHERE %1$s.st_srid(g) = $1) '
                   'FROM %2$s) e (n, b)', pg3d_core.postgis_schema(), shapes.query) INTO rows, extent USING srid;
    EXECUTE format('SELECT max(%s.st_dimension(g)) FROM (SELECT g FROM %s LIMIT 1000) taken', pg3d_core.postgis_schema(), shapes.query)
    INTO dimension;
    SELECT json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) ORDER BY attnum)
    INTO columns FROM pg_attribute WHERE attrelid = source AND attnum > 0 AND NOT attisdropped;
    EXECUTE format('SELECT coalesce(json_agg(%s), ''[]'') FROM (SELECT * FROM %s LIMIT $1) t',
                   pg3d_core.fields_json(source), source)
    INTO sample USING sample_rows;
    query := CASE WHEN pg3d_core.is_custom_source(source) THEN obj_description(source, 'pg_class') END;
END $$;
COMMENT ON FUNCTION pg3d_describe_source IS
    'A source''s row count, CRS, extent, columns, first rows and their highest dimension, and a custom source''s query.';

-- Points, lines and polygons, as GeoJSON. Nothing, for a row that cannot be drawn.
CREATE FUNCTION pg3d_core.drawing(geom geometry, srid integer) RETURNS SETOF json LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT ST_AsGeoJSON(ST_Force2D(part.geom), 8, 0)::json FROM ST_Dump(ST_CurveToLine(pg3d_core.in_crs(geom, srid))) part
    WHERE ST_XMax(part.geom) - ST_XMin(part.geom) + ST_YMax(part.geom) - ST_YMin(part.geom) < 'Infinity';
END;

CREATE FUNCTION pg3d_plan(source regclass, geom text = NULL, within geometry = NULL, max_rows integer = 50000)
RETURNS TABLE (shape json) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    shapes record := pg3d_core.geometry_query(source, geom);
BEGIN
    RETURN QUERY EXECUTE format('SELECT pg3d_core.drawing(g, $3) FROM (SELECT g FROM %s WHERE $1 IS NULL OR '
                                'g OPERATOR(%s.&&) $1 LIMIT $2) taken', shapes.query, pg3d_core.postgis_schema())
    USING pg3d_core.in_crs(within, shapes.srid), max_rows, shapes.srid;
END $$;
COMMENT ON FUNCTION pg3d_plan IS 'A source seen from above, in its own CRS, as simple GeoJSON geometries.';

CREATE FUNCTION pg3d_core.hull_around(points geometry[]) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_AsEWKT(ST_Buffer(ST_ConvexHull(ST_Collect(points)), 1e-7, 'quad_segs=1'), 9);

CREATE FUNCTION pg3d_sample_area(source regclass, geom text = NULL, rows integer = 50, near geometry = NULL, OUT area text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    shapes record := pg3d_core.geometry_query(source, geom);
    gis text := pg3d_core.postgis_schema();
    usable text := format('%2$s WHERE %1$s.st_srid(g) = $1 AND NOT %1$s.st_isempty(g)', gis, shapes.query);
BEGIN
    -- The median may lie between two towns, so the sample is of the rows around the one that is nearest to it.
    IF near IS NULL THEN
        EXECUTE format('WITH taken AS (SELECT %1$s.st_xmin(g) AS x, %1$s.st_ymin(g) AS y FROM %2$s LIMIT 50000) '
                       'SELECT %1$s.st_point(x, y) FROM taken ORDER BY point(x, y) <-> (SELECT point('
                       'percentile_disc(0.5) WITHIN GROUP (ORDER BY x), percentile_disc(0.5) WITHIN GROUP (ORDER BY y)) '
                       'FROM taken) LIMIT 1', gis, usable) INTO near USING shapes.srid;
    END IF;
    -- A source of no more rows than that is taken whole, with all that lies among them.
    EXECUTE format('WITH nearest AS (SELECT %1$s.st_curvetoline(%1$s.st_force2d(g)) AS g FROM %2$s '
                   'ORDER BY rows.g OPERATOR(%1$s.<->) $2 LIMIT $3::bigint + 1) '
                   'SELECT pg3d_core.hull_around(ARRAY(SELECT CASE WHEN (SELECT count(*) FROM nearest) > $3 '
                   'THEN %1$s.st_closestpoint(g, $2) ELSE %1$s.st_convexhull(g) END FROM nearest LIMIT $3))', gis, usable)
    INTO area USING shapes.srid, pg3d_core.in_crs(near, shapes.srid), rows;
END $$;
COMMENT ON FUNCTION pg3d_sample_area IS
    'A boundary, as EWKT, that takes about so many rows near a point, or in the thick of the source. NULL if it has none.';

CREATE FUNCTION pg3d_measure_boundary(geom geometry, OUT area float8, OUT perimeter float8, OUT problem text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT coalesce(ST_Area(earthly), ST_Area(geom)), coalesce(ST_Perimeter(earthly), ST_Perimeter(geom)),
           (ST_IsValidDetail(geom)).reason::text
    FROM (SELECT CASE WHEN ST_SRID(geom) <> 0 THEN pg3d_core.in_crs(ST_CurveToLine(geom), 4326)::geography END) g (earthly);
END;
COMMENT ON FUNCTION pg3d_measure_boundary IS 'A polygon''s true area and perimeter in metres, and why it is invalid if it is.';

CREATE FUNCTION pg3d_drawing(geom geometry, srid integer = NULL) RETURNS TABLE (shape json) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT pg3d_core.drawing(geom, srid);
END;
COMMENT ON FUNCTION pg3d_drawing IS 'A geometry''s parts in a CRS, as simple GeoJSON geometries.';

CREATE FUNCTION pg3d_get_boundary(project text, name text, srid integer = NULL,
                                  OUT shapes json, OUT area float8, OUT perimeter float8, OUT geom text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.require_project(project);
    EXECUTE format('SELECT to_json(ARRAY(SELECT pg3d_core.drawing(geom, $2))), m.area, m.perimeter, geom::text '
                   'FROM %I.pg3d_boundaries, %s(geom) m WHERE name = $1', project, '@extschema@.pg3d_measure_boundary')
    INTO shapes, area, perimeter, geom USING name, srid;
    IF shapes IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('project "%s" has no boundary "%s"', project, name);
    END IF;
END $$;
COMMENT ON FUNCTION pg3d_get_boundary IS 'A boundary''s polygons as GeoJSON in a CRS, with its area, its perimeter and its geometry as stored.';

-- Custom sources

CREATE FUNCTION pg3d_core.source_statement(project text, name text, query text, replace boolean) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.claim_project(project), pg3d_core.require_name('source', name), pg3d_core.require_value('query', query);
    IF replace AND to_regclass(format('%I.%I', project, name)) IS NOT NULL THEN
        PERFORM pg3d_core.require_part(project, 'source', name);
        EXECUTE format('DROP TABLE %I.%I', project, name);
    END IF;
    RETURN format(E'CREATE TABLE %I.%I AS SELECT * FROM (%s\n) query', project, name, rtrim(query, E'; \t\r\n'));
END $$;

CREATE FUNCTION pg3d_core.index_source(project text, name text, query text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    source regclass := format('%I.%I', project, name);
    spatial record;
BEGIN
    FOR spatial IN SELECT * FROM pg3d_core.spatial_columns(source) LOOP
        CONTINUE WHEN spatial.type = 'Raster';
        EXECUTE format('CREATE INDEX ON %s USING gist (%I)', source, spatial.name);
    END LOOP;
    PERFORM pg3d_core.geometry_query(source, NULL);
    PERFORM pg3d_core.mark(source, 'source_made_by_pg3d');
    EXECUTE format('COMMENT ON TABLE %1$s IS %2$L; ANALYZE %1$s', source, query);
END $$;

-- It has no SET clause, because the query's tables are found on the caller's search path.
CREATE FUNCTION pg3d_create_source(project text, name text, query text, replace boolean = false) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE pg3d_core.source_statement(project, name, query, replace);
    PERFORM pg3d_core.index_source(project, name, query);
END $$;
COMMENT ON FUNCTION pg3d_create_source IS 'Stores a query''s rows as an indexed table in the project, for loadCustomSource.';
