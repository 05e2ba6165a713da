
-- Models

CREATE FUNCTION pg3d_core.checked_model(glb bytea) RETURNS bytea
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_checked_model';

CREATE FUNCTION pg3d_set_model(project text, name text, glb bytea) RETURNS void LANGUAGE sql
RETURN pg3d_core.set_part(project, 'model', 'pg3d_models', 'glb', name, pg3d_core.checked_model(glb));
COMMENT ON FUNCTION pg3d_set_model IS 'Stores a binary glTF model that rules insert as @m_name.';
