-- New towns

CREATE FUNCTION pg3d_core.streets(area geometry, pattern text, seed bigint, spacing float8, bearing float8,
                                  water geometry, roads geometry, ground text, max_slope float8)
RETURNS TABLE (highway text, geom geometry)
LANGUAGE c STABLE COST 10000 AS 'MODULE_PATHNAME', 'pg3d_streets';

CREATE FUNCTION pg3d_streets(area geometry, pattern text = 'grid', seed bigint = 0, spacing float8 = 90, bearing float8 = 0,
                             water geometry = NULL, roads geometry = NULL, ground text = NULL, max_slope float8 = 12)
RETURNS TABLE (id bigint, highway text, geom geometry) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT s.ordinality, s.highway, ST_Force2D(s.geom)
    FROM pg3d_core.streets(area, pattern, seed, spacing, bearing, water, roads, ground, max_slope) WITH ORDINALITY s;
END;
COMMENT ON FUNCTION pg3d_streets IS
    'A noded network of streets for an area: grid, organic or radial, off water and steep ground, and joined to given roads.';

-- Snapping to a grid of about a millimetre joins a line that was drawn to end on another.
CREATE FUNCTION pg3d_blocks(lines geometry) RETURNS TABLE (id bigint, geom geometry) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT block.ordinality, block.geom
    FROM ST_Dump(ST_Polygonize(ARRAY[ST_UnaryUnion(ST_CollectionExtract(ST_Force2D(ST_CurveToLine(lines)), 2),
             CASE WHEN (pg3d_core.crs_units(ST_SRID(lines))).degrees THEN 1e-8 ELSE 1e-3 END)])) WITH ORDINALITY block;
END;
COMMENT ON FUNCTION pg3d_blocks IS 'The blocks that lines enclose.';

CREATE FUNCTION pg3d_create_streets(project text, name text, boundary text, pattern text = 'grid', seed bigint = 0,
                                    spacing float8 = 90, bearing float8 = 0, ground text = NULL, replace boolean = false)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.require_part(project, 'boundary', boundary), pg3d_core.require_name('source', name, 56);
    PERFORM @extschema@.pg3d_create_source(project, name || '_roads', format(
        E'SELECT s.* FROM %I.pg3d_boundaries b,\n%s(b.geom, %L, seed => %s, spacing => %L, bearing => %L, ground => %L) s\n'
        'WHERE b.name = %L', project, '@extschema@.pg3d_streets', pattern, coalesce(seed, 0), spacing, bearing, ground, boundary), replace);
    PERFORM @extschema@.pg3d_create_source(project, name || '_blocks', format(
        'SELECT * FROM %s((SELECT %s.st_collect(geom) FROM %I.%I))', '@extschema@.pg3d_blocks', pg3d_core.postgis_schema(),
        project, name || '_roads'), replace);
END $$;
COMMENT ON FUNCTION pg3d_create_streets IS
    'Grows pg3d_streets in a boundary, and stores them and their blocks as the custom sources NAME_roads and NAME_blocks.';
