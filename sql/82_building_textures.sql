
-- The textures of osm_buildings, painted when the extension is created.

CREATE FUNCTION pg3d.building_textures() RETURNS TABLE (name text, image bytea)
LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME';

INSERT INTO pg3d.textures SELECT name, image FROM pg3d.building_textures();
