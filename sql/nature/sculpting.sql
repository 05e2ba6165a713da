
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

CREATE FUNCTION pg3d_core.claim_terrain(project text, name text) RETURNS regclass
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.claim_project(project), pg3d_core.require_part(project, 'source', name);
    EXECUTE format('LOCK %I.%I IN SHARE ROW EXCLUSIVE MODE', project, name);
    RETURN format('%I.%I', project, name);
END $$;

-- The box of all within so many metres of a geometry, in a CRS.
CREATE FUNCTION pg3d_core.box_around(geom geometry, metres float8, srid integer) RETURNS geometry LANGUAGE sql STABLE
RETURN (SELECT ST_Expand(ST_Envelope(g), box_around.metres / u.metres / CASE WHEN degrees
                   THEN greatest(cosd(greatest(abs(ST_YMin(g)), abs(ST_YMax(g)))), 1e-3) ELSE 1 END, box_around.metres / u.metres)
        FROM pg3d_core.in_crs(geom, srid) g, pg3d_core.crs_units(srid) u);

-- The cells of each tile that lie in a box, or beside it. A tile is known by its corner.
CREATE FUNCTION pg3d_core.patches_of(terrain regclass, box geometry, OUT patches jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET extra_float_digits = 1 SET jit = off AS $$
BEGIN
    EXECUTE format($sql$
        SELECT jsonb_build_object('patches', coalesce(jsonb_agg(jsonb_build_object(
            'corner', ARRAY[upperleftx, upperlefty], 'x', x0, 'y', y0, 'cells', (%1$s.st_dumpvalues(t.%2$I, 1, false))[y0:y1][x0:x1])), '[]'))
        FROM %3$s t, %1$s.st_metadata(t.%2$I) m, LATERAL (
            SELECT greatest(min(columnx) - 1, 1), least(max(columnx) + 1, m.width), greatest(min(rowy) - 1, 1), least(max(rowy) + 1, m.height)
            FROM %1$s.st_dumppoints($1) p, %1$s.st_worldtorastercoord(t.%2$I, p.geom)) w (x0, x1, y0, y1)
        WHERE numbands > 0 AND x0 <= x1 AND y0 <= y1$sql$, pg3d_core.postgis_schema(), pg3d_core.raster_column(terrain), terrain)
    INTO patches USING box;
END $$;

CREATE FUNCTION pg3d_sculpt(project text, name text, tool text, stroke geometry, radius float8, strength float8, OUT undo jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    terrain regclass := pg3d_core.claim_terrain(project, name);
    rast text := pg3d_core.raster_column(terrain);
BEGIN
    PERFORM pg3d_core.require_value('stroke', stroke), pg3d_core.require_value('radius', radius),
            pg3d_core.require_value('strength', strength);
    IF tool IS NULL OR tool NOT IN ('raise', 'lower', 'smooth') THEN
        RAISE invalid_parameter_value USING MESSAGE = format('tool must be ''raise'', ''lower'' or ''smooth'', not %L', tool);
    END IF;
    undo := pg3d_core.patches_of(terrain, pg3d_core.box_around(stroke, radius, (pg3d_core.geometry_query(terrain, rast)).srid));
    EXECUTE format('UPDATE %1$s SET %2$I = %3$s.pg3d_%4$s(%2$I, $1, %5$s, edge => $3)', terrain, rast,
                   '@extschema@', tool, CASE tool WHEN 'smooth' THEN 'ceil($2)::integer' ELSE '$2' END)
    USING stroke, strength, radius;
END $$;
COMMENT ON FUNCTION pg3d_sculpt IS
    'Raises or lowers a project''s terrain by `strength` metres along a stroke, or smooths it so many times, '
    'fading out over `radius`. Returns what pg3d_unsculpt needs to take that back.';

CREATE FUNCTION pg3d_unsculpt(project text, name text, undo jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    terrain regclass := pg3d_core.claim_terrain(project, name);
BEGIN
    PERFORM pg3d_core.require_value('undo', undo);
    EXECUTE format($sql$
        UPDATE %3$s t SET %2$I = %1$s.st_setvalues(t.%2$I, 1, p.x, p.y, p.cells)
        FROM jsonb_to_recordset($1 -> 'patches') p (corner float8[], x integer, y integer, cells float8[])
        WHERE p.corner = ARRAY[%1$s.st_upperleftx(t.%2$I), %1$s.st_upperlefty(t.%2$I)]$sql$,
        pg3d_core.postgis_schema(), pg3d_core.raster_column(terrain), terrain) USING undo;
END $$;
COMMENT ON FUNCTION pg3d_unsculpt IS 'Puts back the cells around a stroke as they were before pg3d_sculpt.';

CREATE FUNCTION pg3d_core.plan_box(geom geometry, srid integer) RETURNS float8[] LANGUAGE sql STABLE
RETURN (SELECT ARRAY[ST_XMin(g), ST_YMin(g), ST_XMax(g), ST_YMax(g)] FROM pg3d_core.in_crs(geom, srid) g);

-- A box's corners, from the upper left and row by row, in the CRS of `other` if that is given.
CREATE FUNCTION pg3d_core.box_corners(box float8[], own integer, other geometry, OUT srid integer, OUT corners float8[])
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT coalesce(ST_SRID(other), own), array_agg(ARRAY[ST_X(p), ST_Y(p)] ORDER BY j DESC, i)
    FROM unnest('{1,3}'::integer[]) i, unnest('{2,4}'::integer[]) j,
         pg3d_core.in_crs(ST_SetSRID(ST_Point(box[i], box[j]), own), ST_SRID(other)) p;
END;

CREATE FUNCTION pg3d_heights(source regclass, max_side integer = 256, within geometry = NULL,
                             OUT srid integer, OUT unit float8[], OUT corners float8[], OUT heights real[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    gis text := pg3d_core.postgis_schema();
    rast text := pg3d_core.raster_column(source);
    own integer := (pg3d_core.geometry_query(source, rast)).srid;
    tiles text := format($sql$
        (SELECT %2$I AS r, m.* FROM %3$s, %1$s.st_metadata(%2$I) m WHERE numbands > 0 AND scalex > 0 AND scaley < 0 AND
                ($1 IS NULL OR %1$s.st_convexhull(%2$I) OPERATOR(%1$s.&&) $1)) t$sql$, gis, rast, source);
    corner float8[];
    cell float8[];
    across integer;
    down integer;
BEGIN
    IF max_side IS NULL OR max_side NOT BETWEEN 2 AND 2048 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'max_side must be from 2 to 2048';
    END IF;
    -- The grid's lines are some of the raster's own.
    EXECUTE format($sql$
        SELECT ARRAY[west, north], ARRAY[dx * step, -dy * step],
               greatest(floor((east - west) / dx / step + 0.01), 1), greatest(floor((north - south) / dy / step + 0.01), 1)
        FROM (SELECT min(scalex), -max(scaley), min(upperleftx), max(upperlefty), max(upperleftx + width * scalex),
                     min(upperlefty + height * scaley) FROM %s HAVING count(*) > 0) whole (dx, dy, w, n, e, s),
             LATERAL (SELECT w + dx * greatest(floor(($2[1] - w) / dx), 0), greatest(s, $2[2] - dy),
                             least(e, $2[3] + dx), n - dy * greatest(floor((n - $2[4]) / dy), 0)) part (west, south, east, north),
             greatest(ceil(greatest((east - west) / dx, (north - south) / dy) / $3 - 1e-9), 1) step$sql$, tiles)
    INTO corner, cell, across, down USING pg3d_core.in_crs(within, own), pg3d_core.plan_box(within, own), max_side;
    -- Each tile gives its cells under the grid's centres. Uniting the tiles would hold them all in memory, and
    -- grouping before the cells are taken would copy a whole tile for each of them.
    EXECUTE format($sql$
        WITH taken AS MATERIALIZED (
            SELECT i, j, nullif(cells[1 + floor(($2[2] + (j + 0.5) * $3[2] - upperlefty) / scaley)]
                                     [1 + floor(($2[1] + (i + 0.5) * $3[1] - upperleftx) / scalex)], nodata) AS z
            FROM (SELECT upperleftx, upperlefty, scalex, scaley, width, height, %1$s.st_dumpvalues(r, 1, false) AS cells,
                         %1$s.st_bandnodatavalue(r, 1) AS nodata FROM %2$s OFFSET 0) t,
                 LATERAL (SELECT generate_series(greatest(floor((upperleftx - $2[1]) / $3[1]), 0)::integer,
                                                 least(floor((upperleftx + width * scalex - $2[1]) / $3[1]), $4)::integer)) x (i),
                 LATERAL (SELECT generate_series(greatest(floor((upperlefty - $2[2]) / $3[2]), 0)::integer,
                                                 least(floor((upperlefty + height * scaley - $2[2]) / $3[2]), $5)::integer)) y (j)),
        found AS (SELECT i, j, max(z) AS z FROM taken GROUP BY i, j)
        SELECT array_agg(line ORDER BY j)
        FROM (SELECT j, array_agg(CASE WHEN z BETWEEN -20000 AND 1e9 THEN (z * $6)::real END ORDER BY i) AS line
              FROM generate_series(0, $4 - 1) i CROSS JOIN generate_series(0, $5 - 1) j LEFT JOIN found USING (i, j)
              GROUP BY j) lines$sql$, gis, tiles)
    INTO heights USING pg3d_core.in_crs(within, own), corner, cell, across, down, (pg3d_core.crs_units(own)).z_metres;
    SELECT * INTO srid, corners FROM pg3d_core.box_corners(
        ARRAY[corner[1], corner[2] + down * cell[2], corner[1] + across * cell[1], corner[2]], own, within);
    SELECT CASE WHEN degrees THEN ARRAY[111320 * cosd(corners[1][2]), 111320] ELSE ARRAY[metres, metres] END
    INTO unit FROM pg3d_core.crs_units(srid);
END $$;
COMMENT ON FUNCTION pg3d_heights IS
    'A raster table, or its part `within` an area, as one grid of heights in metres, in rows from the upper left. '
    'Its `corners` are in the area''s CRS, or else its own, whose x and y have `unit` metres.';
