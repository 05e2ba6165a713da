CREATE TYPE pg3d_core.footprints_row AS (
    id bigint, parent_id bigint, feature_id bigint, base double precision, top double precision, volume double precision,
    closed boolean, on_demand boolean, layer text, source_id text, name text, type text, lod text, reports jsonb,
    geom geometry);
