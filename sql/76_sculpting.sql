
-- Terrains kept in a project as custom sources. PostGIS Raster may come later, so it is named only at run time.

CREATE FUNCTION pg3d_core.require_rasters() RETURNS void LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'postgis_raster') THEN
        RAISE undefined_object USING MESSAGE = 'terrain needs PostGIS Raster', HINT = 'Run CREATE EXTENSION postgis_raster.';
    END IF;
END $$;

CREATE FUNCTION pg3d_create_terrain(project text, name text, extent geometry, cell_size float8, seed bigint = 0,
                                    method text = 'simplex', relief float8 = 100, size float8 = 1000)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.require_rasters(), pg3d_core.require_value('extent', extent);
    PERFORM @extschema@.pg3d_create_source(project, name, format(
        'SELECT %s(%L::%s, %L, seed => %L, method => %L, relief => %L, size => %L) AS rast',
        '@extschema@.pg3d_terrain', extent, pg3d_core.geometry_type(), cell_size, seed, method, relief, size));
END $$;
COMMENT ON FUNCTION pg3d_create_terrain IS 'Stores a pg3d_terrain as a custom source, which can serve as ground and be sculpted.';

CREATE FUNCTION pg3d_core.raster_column(source regclass, OUT name text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT s.name INTO name FROM pg3d_core.spatial_columns(source) s WHERE type = 'Raster';
    IF name IS NULL THEN
        RAISE undefined_column USING MESSAGE = format('%s has no raster column', source);
    END IF;
END $$;

CREATE FUNCTION pg3d_sculpt(project text, name text, tool text, stroke geometry, radius float8, strength float8)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    terrain regclass := to_regclass(format('%I.%I', project, name));
BEGIN
    PERFORM pg3d_core.require_project(project), pg3d_core.require_value('stroke', stroke), pg3d_core.require_value('radius', radius),
            pg3d_core.require_value('strength', strength);
    IF NOT pg3d_core.is_custom_source(terrain) THEN
        RAISE undefined_object USING MESSAGE = format('project "%s" has no custom source "%s"', project, name);
    ELSIF tool IS NULL OR tool NOT IN ('raise', 'lower', 'smooth') THEN
        RAISE invalid_parameter_value USING MESSAGE = format('tool must be ''raise'', ''lower'' or ''smooth'', not %L', tool);
    END IF;
    EXECUTE format('UPDATE %1$s SET %2$I = %3$s.pg3d_%4$s(%2$I, $1, %5$s, edge => $3)', terrain, pg3d_core.raster_column(terrain),
                   '@extschema@', tool, CASE tool WHEN 'smooth' THEN 'ceil($2)::integer' ELSE '$2' END)
    USING stroke, strength, radius;
END $$;
COMMENT ON FUNCTION pg3d_sculpt IS
    'Raises or lowers a project''s terrain by `strength` metres along a stroke, or smooths it so many times, fading out over `radius`.';

CREATE FUNCTION pg3d_heights(source regclass, max_side integer = 256,
                             OUT srid integer, OUT degrees boolean, OUT corner float8[], OUT cell float8[], OUT heights real[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        SELECT %1$s.st_srid(r), ARRAY[%1$s.st_upperleftx(r), %1$s.st_upperlefty(r)], ARRAY[%1$s.st_scalex(r), %1$s.st_scaley(r)],
               %1$s.st_dumpvalues(r, 1)
        FROM (SELECT CASE WHEN shrink < 1 THEN %1$s.st_resize(whole, shrink, shrink, 'Bilinear') ELSE whole END
              FROM (SELECT CASE WHEN (SELECT count(*) FROM %3$s) = 1 THEN (SELECT %2$I FROM %3$s)
                                ELSE (SELECT %1$s.st_union(%2$I, 1) FROM %3$s) END OFFSET 0) w (whole),
                   LATERAL (SELECT $1::float8 / greatest(%1$s.st_width(whole), %1$s.st_height(whole))) s (shrink)
              OFFSET 0) small (r)$sql$, pg3d_core.postgis_schema(), pg3d_core.raster_column(source), source)
    INTO srid, corner, cell, heights USING max_side;
    degrees := (pg3d_core.crs_facts(srid)).degrees;
END $$;
COMMENT ON FUNCTION pg3d_heights IS 'A raster table as one grid of at most so many cells a side, in rows from its upper left corner.';
