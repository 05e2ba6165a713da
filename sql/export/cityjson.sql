
-- What src/server/export/delivery.c and attributes.c call.

CREATE FUNCTION pg3d_core.mesh_at_level(mesh pg3d_mesh, level integer) RETURNS pg3d_mesh
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_mesh_at_level';

-- A place among a feature's ids for a shape of a coarser generation, after those of the finer ones.
CREATE FUNCTION pg3d_core.id_at_level(feature bigint, level integer, id bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN feature * pg3d_core.ids_per_feature() + level * (pg3d_core.ids_per_feature() / 10) + id % (pg3d_core.ids_per_feature() / 10);

-- A JSON column as attributes: an object's members, or else itself under its name.
CREATE FUNCTION pg3d_core.json_members(name text, value jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN value IS NULL THEN '{}' WHEN jsonb_typeof(value) = 'object' THEN value ELSE jsonb_build_object(name, value) END;
