-- PostGIS's GiST operator class with a quicker page split. It keeps the name, by which PostGIS knows that it is 2D.

CREATE FUNCTION pg3d_core.split_page(internal, internal) RETURNS internal
LANGUAGE c PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_split_page';

DO $$
DECLARE
    model pg_opclass := (SELECT c FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod
                         WHERE amname = 'gist' AND opcintype = 'geometry'::regtype AND opcdefault);
BEGIN
    IF NOT EXISTS (SELECT FROM pg_opclass WHERE opcnamespace = 'pg3d_core'::regnamespace) THEN
        EXECUTE format('CREATE OPERATOR CLASS pg3d_core.gist_geometry_ops_2d FOR TYPE geometry USING gist AS STORAGE %s, %s, %s',
            model.opckeytype::regtype,
            (SELECT string_agg(format('OPERATOR %s %s%s', amopstrategy, amopopr::regoperator,
                                      CASE amoppurpose WHEN 'o' THEN ' FOR ORDER BY pg_catalog.float_ops' END), ', ')
             FROM pg_amop WHERE amopfamily = model.opcfamily),
            (SELECT string_agg(format('FUNCTION %s %s', amprocnum, CASE amprocnum
                                      WHEN 6 THEN 'pg3d_core.split_page(internal, internal)' ELSE amproc::regprocedure::text END), ', ')
             FROM pg_amproc WHERE amprocfamily = model.opcfamily));
    END IF;
END $$;
