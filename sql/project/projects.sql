
-- Projects

CREATE FUNCTION pg3d_core.require_name(what text, name text, longest integer = 63) RETURNS void
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF name IS NULL OR name = '' THEN
        RAISE null_value_not_allowed USING MESSAGE = format('a %s needs a name', what);
    ELSIF octet_length(name) > longest THEN
        RAISE name_too_long USING MESSAGE = format('the %s name "%s" is longer than %s bytes', what, name, longest);
    END IF;
END $$;

CREATE FUNCTION pg3d_core.require_value(what text, value anyelement) RETURNS void
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF value IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = format('%s must not be NULL', what);
    END IF;
END $$;

-- PostGIS's type, qualified.
CREATE FUNCTION pg3d_core.geometry_type() RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
RETURN format_type('geometry'::regtype, NULL);

CREATE FUNCTION pg3d_core.stored_format(project text, OUT stored integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.require_name('project', project);
    IF to_regclass(format('%I.pg3d_project', project)) IS NULL THEN
        RAISE invalid_schema_name USING MESSAGE = format('there is no project "%s"', project),
            HINT = 'Make it with pg3d_create_project.';
    END IF;
    EXECUTE format('SELECT format FROM %I.pg3d_project', project) INTO stored;
    IF (stored IN (1, 2)) IS NOT TRUE THEN
        RAISE feature_not_supported USING
            MESSAGE = format('project "%s" has format %s, and this pg3d reads formats 1 and 2', project, stored),
            HINT = 'Update pg3d.';
    END IF;
END $$;

CREATE FUNCTION pg3d_core.require_project(project text) RETURNS void
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.stored_format(project);
END $$;

-- pg3d knows its tables by a constraint that is NOT VALID. A dump keeps that, and LIKE makes a copy's valid.
CREATE FUNCTION pg3d_core.mark(relation regclass, mark name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
BEGIN
    EXECUTE format('ALTER TABLE %1$s DROP CONSTRAINT IF EXISTS %2$I, ADD CONSTRAINT %2$I CHECK (true) NO INHERIT NOT VALID',
                   relation, mark);
END $$;

-- In format 1, whose pg3d_project has no mark, they were valid. A source is then told from a copy by its comment.
CREATE FUNCTION pg3d_core.is_marked(relation regclass, mark name) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN EXISTS (
    SELECT FROM pg_constraint WHERE conrelid = relation AND conname = mark AND (
        NOT convalidated
        OR (mark = 'made_by_pg3d' OR obj_description(relation, 'pg_class') IS NOT NULL) AND EXISTS (
            SELECT FROM pg_class p WHERE relname = 'pg3d_project' AND relnamespace = connamespace AND NOT EXISTS (
                SELECT FROM pg_constraint k WHERE k.conrelid = p.oid AND k.conname = 'made_by_pg3d' AND NOT k.convalidated))));

CREATE FUNCTION pg3d_create_project(project text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    new_schema boolean;
BEGIN
    PERFORM pg3d_core.require_name('project', project);
    IF project = 'pg3d_core' OR to_regclass(format('%I.pg3d_project', project)) IS NOT NULL THEN
        RAISE duplicate_schema USING MESSAGE = format('project "%s" already exists', project);
    END IF;
    new_schema := to_regnamespace(quote_ident(project)) IS NULL;
    IF new_schema THEN
        EXECUTE format('CREATE SCHEMA %I', project);
    END IF;
    EXECUTE format($sql$
        CREATE TABLE %1$I.pg3d_project (format integer NOT NULL, made_schema boolean NOT NULL);
        INSERT INTO %1$I.pg3d_project VALUES (2, %2$L);
        CREATE TABLE %1$I.pg3d_rules (
            name text PRIMARY KEY, source text NOT NULL, modified timestamptz NOT NULL DEFAULT clock_timestamp(),
            functions text[] NOT NULL DEFAULT '{}', imports text[] NOT NULL DEFAULT '{}');
        CREATE TABLE %1$I.pg3d_layers (LIKE %1$I.pg3d_rules INCLUDING ALL);
        CREATE TABLE %1$I.pg3d_boundaries (name text PRIMARY KEY, geom %3$s NOT NULL);
        CREATE TABLE %1$I.pg3d_textures (name text PRIMARY KEY, image bytea NOT NULL);
        CREATE TABLE %1$I.pg3d_models (name text PRIMARY KEY, glb bytea NOT NULL);
        CREATE TABLE %1$I.pg3d_generations (
            name text PRIMARY KEY, rules text NOT NULL, arguments jsonb NOT NULL, seed bigint NOT NULL,
            store text NOT NULL, srid integer NOT NULL, srid_chosen boolean NOT NULL,
            finished boolean NOT NULL DEFAULT false, modified timestamptz NOT NULL DEFAULT clock_timestamp(),
            features bigint, shapes bigint, polygons bigint, vertices bigint, iterations integer, problems bigint,
            sources jsonb, rule_sources jsonb, profile jsonb, state jsonb NOT NULL DEFAULT '{}')$sql$,
        project, new_schema, pg3d_core.geometry_type());
    PERFORM pg3d_core.record_format(project);
END $$;
COMMENT ON FUNCTION pg3d_create_project IS 'Makes a project: a schema for rules, their parts, and what they generate.';

CREATE FUNCTION pg3d_drop_project(project text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    name text;
    layer boolean;
    made_schema boolean;
BEGIN
    PERFORM pg3d_core.claim_project(project);
    EXECUTE format('SELECT made_schema FROM %I.pg3d_project', project) INTO made_schema;
    FOR name IN EXECUTE format('SELECT name FROM %I.pg3d_generations ORDER BY store <> ''scenario'', length(name) DESC, name',
                               project) LOOP
        PERFORM pg3d_core.drop_generation(project, name);
    END LOOP;
    FOR name, layer IN SELECT * FROM pg3d_core.compiled(project) LOOP
        PERFORM pg3d_core.drop_functions(project, name, layer);
    END LOOP;
    FOR name IN SELECT relname FROM pg_class
                WHERE relnamespace = quote_ident(project)::regnamespace AND pg3d_core.is_custom_source(oid) LOOP
        EXECUTE format('DROP TABLE %I.%I', project, name);
    END LOOP;
    IF pg3d_core.stored_format(project) > 1 THEN
        EXECUTE format('DROP TABLE %I.pg3d_weather', project);
    END IF;
    EXECUTE format('DROP TABLE %1$I.pg3d_project, %1$I.pg3d_rules, %1$I.pg3d_layers, %1$I.pg3d_boundaries, '
                   '%1$I.pg3d_textures, %1$I.pg3d_models, %1$I.pg3d_generations', project);
    IF made_schema THEN
        BEGIN
            EXECUTE format('DROP SCHEMA %I', project);
        EXCEPTION WHEN dependent_objects_still_exist THEN
            RAISE NOTICE 'schema "%" stays, since it holds things that pg3d did not make', project;
        END;
    END IF;
END $$;
COMMENT ON FUNCTION pg3d_drop_project IS
    'Drops all that pg3d made in a project, and its schema if that leaves it empty.';

-- Boundaries, textures and models

CREATE FUNCTION pg3d_core.set_part(project text, what text, relation text, field text, name text, content anyelement)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.claim_project(project), pg3d_core.require_name(what, name),
            pg3d_core.require_value(field, content);
    EXECUTE format('INSERT INTO %I.%I VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET %3$I = excluded.%3$I',
                   project, relation, field) USING name, content;
END $$;

CREATE FUNCTION pg3d_core.drop_part(project text, what text, relation text, name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dropped boolean;
BEGIN
    PERFORM pg3d_core.claim_project(project);
    EXECUTE format('DELETE FROM %I.%I WHERE name = $1 RETURNING true', project, relation) INTO dropped USING name;
    IF dropped IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('project "%s" has no %s "%s"', project, what, name);
    END IF;
END $$;

CREATE FUNCTION pg3d_core.encloses_area(geom geometry) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Dimension(geom) >= 2 AND NOT ST_IsEmpty(geom);

CREATE FUNCTION pg3d_set_boundary(project text, name text, geom geometry) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT pg3d_core.encloses_area(geom) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('boundary "%s" must be a polygon', name);
    END IF;
    PERFORM pg3d_core.set_part(project, 'boundary', 'pg3d_boundaries', 'geom', name, geom);
END $$;
COMMENT ON FUNCTION pg3d_set_boundary IS 'Stores an area, in any CRS, that rules name as @b_name.';
