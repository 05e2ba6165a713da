
-- Exporting

-- src/server/export/export.c lists the arguments in this order.
CREATE FUNCTION pg3d_export(
    project text, generation text, format text, layers text[] = NULL, boundary text = NULL, iteration integer = NULL,
    attributes text[] = NULL, origin geometry = NULL, name text = NULL, group_by text = NULL, identify text = NULL,
    instancing text = NULL, compress boolean = NULL, embed boolean = NULL, vertical_crs text = NULL,
    globe boolean = NULL, lods text[] = NULL, lod_error double precision = NULL, tile_size integer = NULL,
    paths text[] = NULL, since jsonb = NULL, features int8range = NULL, tree boolean = false, unfinished boolean = false,
    colors text = NULL, symbols text[] = NULL, quantize double precision = NULL, height_offset double precision = NULL,
    levels integer = NULL, chunk_size integer = NULL, collision boolean = NULL, weld boolean = NULL)
RETURNS TABLE (path text, content bytea) LANGUAGE c STABLE ROWS 10 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_export IS 'A generation as files. A file longer than 15 MB goes on in the rows that follow.';

-- Where the centre of a box lies along the curve that 3D Tiles follow.
CREATE FUNCTION pg3d_core.tile_key(bounds box) RETURNS bigint
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10 AS 'MODULE_PATHNAME', 'pg3d_tile_key';

-- A mesh for each source row that a shape spans.
CREATE FUNCTION pg3d_core.mesh_rows(whole pg3d_mesh) RETURNS TABLE (source_id text, mesh pg3d_mesh, bounds box)
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 1 AS 'MODULE_PATHNAME', 'pg3d_mesh_rows';
