
-- Importing city models

CREATE FUNCTION pg3d_read_cityjson(content bytea, srid integer = NULL, lod text = NULL, folder text = NULL)
RETURNS TABLE (id text, type text, lod text, problem text, attributes jsonb, parts jsonb, images jsonb, mesh pg3d_mesh,
               geom geometry)
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_read_cityjson IS
    'The objects of a CityJSON or CityJSONSeq file: a row for each that has no parent, with all its parts.';

CREATE FUNCTION pg3d_core.cityjson_srid(content bytea, srid integer) RETURNS integer
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_cityjson_srid';

-- A name as SQL would read it, or else as it stands.
CREATE FUNCTION pg3d_core.import_target(target text, usual_schema text) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    names text[] := ARRAY[target];
BEGIN
    BEGIN
        names := parse_ident(target);
    EXCEPTION WHEN invalid_parameter_value THEN
        NULL;
    END;
    IF cardinality(names) > 2 OR cardinality(names) = 1 AND usual_schema IS NULL THEN
        RAISE invalid_name USING MESSAGE = format('name the table "%s" as schema.table', target);
    END IF;
    PERFORM pg3d_core.require_name('table', names[cardinality(names)]);
    RETURN format('%I.%I', CASE cardinality(names) WHEN 2 THEN names[1] ELSE usual_schema END, names[cardinality(names)]);
END $$;

-- Objects that share an id are all kept. Returns how many got a problem by that.
CREATE FUNCTION pg3d_core.finish_import(relation regclass, OUT renamed bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    renamed := 0;
    IF NOT EXISTS (SELECT FROM pg_index WHERE indrelid = relation AND indisprimary) THEN
        EXECUTE format($sql$
            WITH twins AS (
                UPDATE %1$s t SET id = t.id || '#' || n,
                    problem = concat_ws('; ', t.problem, CASE WHEN type IS NOT NULL THEN 'an earlier object has its id' END)
                FROM (SELECT ctid, problem IS NULL AS sound, row_number() OVER (PARTITION BY id COLLATE "C" ORDER BY ctid) AS n
                      FROM %1$s) r WHERE n > 1 AND t.ctid = r.ctid RETURNING sound)
            SELECT count(*) FROM twins WHERE sound$sql$, relation) INTO renamed;
    END IF;
    PERFORM pg3d_core.index_relation(relation, true, true);
END $$;

CREATE FUNCTION pg3d_core.import(content bytea, relation text, given_srid integer, lod text, folder text, existing text,
    more boolean, OUT objects bigint, OUT problems bigint, OUT srid integer, OUT images jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off SET work_mem = '16MB' AS $$
DECLARE
    packing text := CASE WHEN pg3d_core.has_lz4() THEN 'COMPRESSION lz4' ELSE '' END;
BEGIN
    srid := pg3d_core.cityjson_srid(content, given_srid);
    IF existing IS NULL OR existing NOT IN ('error', 'append', 'replace') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('existing must be ''error'', ''append'' or ''replace'', not %L', existing);
    ELSIF to_regclass(relation) IS NOT NULL AND existing = 'error' THEN
        RAISE duplicate_table USING MESSAGE = format('there is already a table %s', relation),
            HINT = 'Pass existing => ''append'' or ''replace''.';
    ELSIF to_regclass(relation) IS NOT NULL AND existing = 'replace' THEN
        EXECUTE 'DROP TABLE ' || relation;
    END IF;
    IF to_regclass(relation) IS NULL THEN
        EXECUTE format('CREATE TABLE %1$s (id text, type text, lod text, problem text, attributes jsonb %2$s, '
                       'parts jsonb %2$s, images jsonb, mesh @extschema@.pg3d_mesh %2$s, geom %3$s(GeometryZ, %4$s) %2$s) '
                       'WITH (toast_tuple_target = 8160)', relation, packing, pg3d_core.geometry_type(), srid);
        IF srid = 0 AND given_srid IS NULL THEN
            RAISE WARNING 'the file names no reference system, so % has none', relation
                USING HINT = 'Name one with srid => N.';
        END IF;
    END IF;
    EXECUTE format($sql$
        WITH added AS (
            INSERT INTO %s (id, type, lod, problem, attributes, parts, images, mesh, geom)
            SELECT * FROM @extschema@.pg3d_read_cityjson($1, $2, $3, $4) RETURNING problem, images)
        SELECT count(*), count(problem), (SELECT jsonb_object_agg(key, value) FROM added a, jsonb_each(a.images))
        FROM added$sql$, relation)
    INTO objects, problems, images USING content, srid, lod, folder;
    IF more IS NOT TRUE THEN
        problems := problems + pg3d_core.finish_import(relation::regclass);
    END IF;
END $$;

CREATE FUNCTION pg3d_import(content bytea, target text, srid integer = NULL, lod text = NULL, existing text = 'error',
    folder text = NULL, more boolean = false)
RETURNS TABLE (objects bigint, problems bigint, srid integer, images jsonb) LANGUAGE sql ROWS 1
BEGIN ATOMIC
    SELECT * FROM pg3d_core.import(content, pg3d_core.import_target(target, current_schema()), pg3d_import.srid, lod,
                                   folder, existing, more);
END;
COMMENT ON FUNCTION pg3d_import IS 'Makes a table of the objects of a CityJSON or CityJSONSeq file.';
