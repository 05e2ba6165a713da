
-- Exporting

CREATE FUNCTION pg3d_export(project text, generation text, format text) RETURNS TABLE (path text, content bytea)
LANGUAGE c STABLE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_export IS 'A generation as files. A file longer than 16 MB goes on in the rows that follow.';
