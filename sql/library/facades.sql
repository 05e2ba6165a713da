
-- The textures of osm_buildings, painted when the extension is created.

CREATE FUNCTION pg3d_core.building_textures() RETURNS TABLE (name text, image bytea)
LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME';

INSERT INTO pg3d_core.textures SELECT name, image FROM pg3d_core.building_textures();
