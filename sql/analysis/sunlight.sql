
-- Sun, shadow and sight. The files of src/server/analysis list each function's arguments in this order.

CREATE FUNCTION pg3d_sun(place geometry, moment timestamptz, OUT azimuth float8, OUT elevation float8)
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 50 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_sun IS 'Where the sun appears, in degrees: clockwise from true north, and above the horizon.';

CREATE FUNCTION pg3d_core.shadows(project text, generation text, moment timestamptz, symbols text[], boundary text,
                                  ground text)
RETURNS TABLE (source_id text, geom geometry, layer text) LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'pg3d_shadows';

CREATE FUNCTION pg3d_shadows(project text, generation text, moment timestamptz, symbols text[] = NULL,
                             boundary text = NULL, ground text = NULL)
RETURNS TABLE (source_id text, geom geometry, layer text) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT source_id, ST_Force2D(geom), layer FROM pg3d_core.shadows(project, generation, moment, symbols, boundary, ground);
END;
COMMENT ON FUNCTION pg3d_shadows IS 'Each object''s shadow on the ground.';

CREATE FUNCTION pg3d_sunlight(
    project text, generation text, since timestamptz = NULL, until timestamptz = NULL, weather text = NULL,
    spacing float8 = 2, symbols text[] = NULL, boundary text = NULL, albedo float8 = 0.2, ground text = NULL,
    workers integer = NULL)
RETURNS TABLE (polygon_id bigint, shape_id bigint, source_id text, symbol text, area float8, sun_hours float8,
               sky_view float8, kwh_m2 float8)
LANGUAGE c STABLE ROWS 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_sunlight IS 'Each polygon''s hours of sun, share of the sky and solar energy; by default, in a year.';

CREATE FUNCTION pg3d_sunlight_at(
    project text, generation text, points geometry, since timestamptz = NULL, until timestamptz = NULL,
    weather text = NULL, slope float8 = 0, azimuth float8 = NULL, height float8 = 0, albedo float8 = 0.2,
    ground text = NULL, workers integer = NULL)
RETURNS TABLE (point integer, geom geometry, sun_hours float8, sky_view float8, kwh_m2 float8)
LANGUAGE c STABLE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_sunlight_at IS 'Hours of sun, share of the sky and solar energy at points. Those without Z are on the ground.';

CREATE FUNCTION pg3d_sunlight_raster(
    project text, generation text, grid anyelement, since timestamptz = NULL, until timestamptz = NULL,
    weather text = NULL, height float8 = 0, albedo float8 = 0.2, ground text = NULL, workers integer = NULL)
RETURNS anyelement LANGUAGE c STABLE COST 100000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_sunlight_raster IS 'Hours of sun, share of the sky and solar energy on the ground, as three bands on a raster''s grid.';

CREATE FUNCTION pg3d_visible(project text, generation text, eye geometry, target geometry, ground text = NULL)
RETURNS boolean LANGUAGE c STABLE PARALLEL RESTRICTED COST 500 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_visible IS 'Whether nothing stands between two points.';

CREATE FUNCTION pg3d_viewshed(project text, generation text, eye geometry, spacing float8 = 2, symbols text[] = NULL,
                              boundary text = NULL, ground text = NULL, workers integer = NULL)
RETURNS TABLE (polygon_id bigint, shape_id bigint, source_id text, symbol text, area float8, visible float8)
LANGUAGE c STABLE ROWS 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_viewshed IS 'The share of each polygon that is in sight of a point.';

CREATE FUNCTION pg3d_viewshed_raster(project text, generation text, eye geometry, grid anyelement, height float8 = 1.6,
                                     ground text = NULL, workers integer = NULL)
RETURNS anyelement LANGUAGE c STABLE COST 100000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_viewshed_raster IS 'On a raster''s grid, 1 where someone on the ground is in sight of a point, and else 0.';
