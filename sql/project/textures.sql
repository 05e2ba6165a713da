
-- Textures

CREATE FUNCTION pg3d_core.checked_image(image bytea) RETURNS bytea
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_checked_image';

CREATE FUNCTION pg3d_set_texture(project text, name text, image bytea) RETURNS void LANGUAGE sql
RETURN pg3d_core.set_part(project, 'texture', 'pg3d_textures', 'image', name, pg3d_core.checked_image(image));
COMMENT ON FUNCTION pg3d_set_texture IS 'Stores a PNG or JPEG image that rules name as @t_name.';
