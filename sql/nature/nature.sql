-- Plants

CREATE FUNCTION pg3d_lsystem(source text, iterations integer, angle float8 = 25, step float8 = 1, seed bigint = 0,
                             merge boolean = true, shrink float8 = 1, jitter float8 = 0) RETURNS geometry
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_lsystem IS
    'The segments that an L-system draws, upward from the origin, as a MultiLineStringZ.';

CREATE FUNCTION pg3d_lsystem_word(source text, iterations integer, seed bigint = 0) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_lsystem_word IS 'The symbols that an L-system grows.';

CREATE FUNCTION pg3d_lsystem_saving(source text, iterations integer, angle float8 = 25, seed bigint = 0,
                                    OUT segments integer, OUT merged integer, OUT saving float8)
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_lsystem_saving IS
    'An L-system''s segments before and after straight runs are merged, and the share saved.';

DO $$
DECLARE
    name text;
    result text;
    summary text;
BEGIN
    FOR name, result, summary IN VALUES
        ('pg3d_plant', 'pg3d_mesh', 'An L-system as tapered branches and foliage.'),
        ('pg3d_plant_model', 'bytea', 'An L-system as tapered branches and foliage, in a GLB for pg3d_set_model.')
    LOOP
        EXECUTE format($sql$
            CREATE FUNCTION %1$s(source text, iterations integer, angle float8 = 25, height float8 = 8,
                                 seed bigint = 0, foliage text = 'leaves', leaf_size float8 = 0.4,
                                 trunk float8 = 0.15, leaf_color text = '#5c8a3c', bark_color text = '#6b5644',
                                 shrink float8 = 1, jitter float8 = 0) RETURNS %2$s
            LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5000 AS 'MODULE_PATHNAME';
            COMMENT ON FUNCTION %1$s IS %3$L$sql$, name, result, summary);
    END LOOP;
END $$;

-- Cracks

CREATE FUNCTION pg3d_cracks(area geometry, preset text = 'mud', seed bigint = 0, origin geometry = NULL,
                            kill_distance float8 = NULL, radius float8 = NULL, step float8 = NULL,
                            growth float8 = NULL, iterations integer = NULL, rows integer = NULL,
                            columns integer = NULL, rings boolean = NULL, islands boolean = NULL,
                            attractors boolean = false) RETURNS TABLE (kind text, width float8, geom geometry)
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 ROWS 500 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_cracks IS 'The cracks of mud, concrete or glass in each polygon of an area, as lines.';

-- Patterns

CREATE FUNCTION pg3d_pattern(preset text = 'stripes', size integer = 256, seed bigint = 0,
                             colors text[] = '{white,black}', cells integer = NULL, cover float8 = NULL,
                             iterations integer = NULL, kernel float8[] = NULL) RETURNS bytea
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_pattern IS 'A PNG of stripes, spots or a maze that tiles, made by convolving noise.';

CREATE FUNCTION pg3d_noise_texture(size integer = 256, seed bigint = 0, colors text[] = '{black,white}',
                                   columns integer = 4, rows integer = 4, octaves integer = 5,
                                   roughness float8 = 0.5) RETURNS bytea
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_noise_texture IS 'A PNG of fractal Perlin noise that tiles.';
