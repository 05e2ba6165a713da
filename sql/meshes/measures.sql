
-- Measures. PostGIS's 2D functions mislead on solids: ST_Area doubles, and ST_IsValid is false.

DO $$
DECLARE
    name text;
    summary text;
    type text;
BEGIN
    FOR name, summary IN VALUES
        ('area', 'The area of all its polygons, each in its own plane, in square metres.'),
        ('volume', 'What it encloses, in cubic metres. NULL for an open surface.'),
        ('slope', 'Degrees from facing up: 0 for a flat roof, 90 for a wall. NULL for a closed solid.'),
        ('azimuth', 'The way it faces, in degrees clockwise from true north. NULL if it is level or closed.')
    LOOP
        FOREACH type IN ARRAY '{pg3d_mesh,geometry}'::text[] LOOP
            EXECUTE format($sql$
                CREATE FUNCTION pg3d_%1$s(shape %2$s) RETURNS double precision
                LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 50 AS 'MODULE_PATHNAME', 'pg3d_%1$s';
                COMMENT ON FUNCTION pg3d_%1$s(%2$s) IS %3$L$sql$, name, type, summary);
        END LOOP;
    END LOOP;
END $$;

CREATE FUNCTION pg3d_core.cover(pg3d_mesh) RETURNS geometry
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500 AS 'MODULE_PATHNAME', 'pg3d_cover';
CREATE FUNCTION pg3d_core.cover(geometry) RETURNS geometry
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 500 AS 'MODULE_PATHNAME', 'pg3d_cover';

CREATE FUNCTION pg3d_footprint(shape pg3d_mesh) RETURNS geometry LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN ST_Force2D(pg3d_core.cover(shape));
CREATE FUNCTION pg3d_footprint(shape geometry) RETURNS geometry LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN ST_Force2D(pg3d_core.cover(shape));
COMMENT ON FUNCTION pg3d_footprint(pg3d_mesh) IS 'What it covers from above, as a valid 2D multipolygon.';
COMMENT ON FUNCTION pg3d_footprint(geometry) IS 'What it covers from above, as a valid 2D multipolygon.';

CREATE FUNCTION pg3d_geometry(mesh pg3d_mesh) RETURNS geometry
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 50 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_geometry IS
    'All of a mesh as geometry: its polygons, lines and points, and a point for each model.';

CREATE FUNCTION pg3d_corners(mesh pg3d_mesh)
RETURNS TABLE (face integer, ring integer, corner integer, x float8, y float8, z float8,
               nx float8, ny float8, nz float8, u float8, v float8, color text, texture text, model text)
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 30 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_corners IS 'Each corner of each face, with its normal, texture coordinates and colour.';

-- Behind the views of a generation that stores only shapes.
CREATE FUNCTION pg3d_core.unpack_polygons(mesh pg3d_mesh, numbering bytea)
RETURNS TABLE (id bigint, symbol text, source_id text, tags text[], color text, vertex_ids bigint[], geom geometry)
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 8 AS 'MODULE_PATHNAME', 'pg3d_unpack_polygons';
CREATE FUNCTION pg3d_core.unpack_vertices(mesh pg3d_mesh, numbering bytea) RETURNS TABLE (id bigint, geom geometry)
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 12 AS 'MODULE_PATHNAME', 'pg3d_unpack_vertices';
