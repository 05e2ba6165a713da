
-- Migrating a project from format 1. ALTER EXTENSION UPDATE does it for all, and a restored dump's first write for that.

CREATE FUNCTION pg3d_core.owns(relation regclass) RETURNS boolean LANGUAGE sql STABLE
RETURN (SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = relation);

CREATE FUNCTION pg3d_core.generation_names(project text) RETURNS TABLE (name text, finished boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY EXECUTE format('SELECT name, finished FROM %I.pg3d_generations ORDER BY name', project);
END $$;

-- The statements that give the readers of `model` and its columns the same in another relation.
CREATE FUNCTION pg3d_core.grants_like(model regclass, relation text, columns boolean = true) RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('GRANT SELECT %s ON %s TO %s%s', '(' || field || ')', relation,
                  coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
    FROM (SELECT NULL, relacl FROM pg_class WHERE oid = model
          UNION ALL SELECT quote_ident(attname), attacl FROM pg_attribute WHERE attrelid = model AND columns
         ) lists (field, acl), aclexplode(acl) WHERE privilege_type = 'SELECT';
END;

-- Gives a new relation the owner and readers of another. Policies cannot be copied, so it is closed if that has any.
CREATE FUNCTION pg3d_core.copy_rights(model regclass, relation regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT format('ALTER TABLE %s OWNER TO %s', relation, relowner::regrole) FROM pg_class WHERE oid = model
        UNION ALL SELECT format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', relation) FROM pg_class m, pg_class r
                  WHERE m.oid = model AND m.relrowsecurity AND r.oid = relation AND r.relkind = 'r'
        UNION ALL SELECT pg3d_core.grants_like(model, relation::text, columns => false)
    LOOP
        EXECUTE statement;
    END LOOP;
END $$;

-- It changes only the catalogue, and so runs none of the owner's code, but in fill_objects, which runs as the owner.
CREATE FUNCTION pg3d_core.migrate_generation(project text, generation text, finished boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    p record;
    relation regclass;
BEGIN
    PERFORM pg3d_core.lock_together(pg3d_core.made_relations(project, generation, work => NOT finished));
    PERFORM pg3d_core.add_objects(project, generation);
    FOR p IN SELECT * FROM pg3d_core.generation_parts() WHERE NOT (work AND finished) LOOP
        relation := to_regclass(pg3d_core.relation(project, generation, p.part));
        IF relation IS NULL AND p.since > 1 THEN
            PERFORM pg3d_core.create_table(project, generation, p.part, NULL);
            relation := pg3d_core.relation(project, generation, p.part);
            PERFORM pg3d_core.index_relation(relation, p.keyed, false);
            PERFORM pg3d_core.copy_rights(pg3d_core.relation(project, generation, 'shapes')::regclass, relation);
        ELSIF p.since > 1 OR NOT pg3d_core.made_relation(project, generation, p.part) THEN
            CONTINUE;
        ELSIF pg3d_core.is_view(relation) THEN
            EXECUTE format('ALTER VIEW %s SET (security_invoker)', relation);
        ELSE
            PERFORM pg3d_core.adopt_table(relation, p.part);
            IF p.part = 'features' THEN
                EXECUTE format('ALTER TABLE %s ADD IF NOT EXISTS pg3d_links bytea', relation);
            END IF;
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION pg3d_core.record_format(project text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('ALTER TABLE %1$I.pg3d_project REPLICA IDENTITY FULL; UPDATE %1$I.pg3d_project SET format = 2', project);
    PERFORM pg3d_core.mark(format('%I.pg3d_project', project)::regclass, 'made_by_pg3d');
    EXECUTE format('CREATE TABLE %I.pg3d_weather (name text PRIMARY KEY, epw bytea NOT NULL)', project);
    PERFORM pg3d_core.copy_rights(format('%I.pg3d_models', project)::regclass, format('%I.pg3d_weather', project)::regclass);
END $$;

-- Where several roles own tables in a project, each migrates its own, and the format rises when none is left.
CREATE FUNCTION pg3d_core.migrate(project text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    whole boolean := pg3d_core.owns(format('%I.pg3d_project', project)::regclass);
    found record;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended(format('%I.pg3d_project', project), 0));
    IF pg3d_core.stored_format(project) <> 1 THEN
        RETURN;
    END IF;
    FOR found IN
        SELECT c.oid::regclass AS relation, g.name, g.finished
        FROM pg_class c LEFT JOIN pg3d_core.generation_names(project) g ON relname = g.name || '_shapes'
        JOIN pg_constraint ON conrelid = c.oid AND convalidated
        WHERE relnamespace = quote_ident(project)::regnamespace
          AND CASE WHEN g.name IS NULL THEN conname = 'source_made_by_pg3d' AND pg3d_core.is_custom_source(c.oid)
                   ELSE conname = 'made_by_pg3d' END
        ORDER BY relname
    LOOP
        IF NOT pg3d_core.owns(found.relation) THEN
            whole := false;
        ELSIF found.name IS NULL THEN
            PERFORM pg3d_core.mark(found.relation, 'source_made_by_pg3d');
        ELSE
            PERFORM pg3d_core.migrate_generation(project, found.name, found.finished);
        END IF;
    END LOOP;
    IF whole THEN
        PERFORM pg3d_core.record_format(project);
    END IF;
END $$;

CREATE FUNCTION pg3d_core.outside_extension(statement text) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'pg3d_outside_extension';

-- Whatever writes to a project calls this first.
CREATE FUNCTION pg3d_core.claim_project(project text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF pg3d_core.stored_format(project) = 1 THEN
        PERFORM pg3d_core.migrate(project);
    END IF;
END $$;

-- In release 0.1.0, a stronger role kept what it made in another's project. Unless `unread`, this passes over tables
-- that would show the owner more than it sees now, and returns whether there were any. It changes only the catalogue.
CREATE FUNCTION pg3d_core.hand_over(project text, unread boolean) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    schema oid := to_regnamespace(quote_ident(project));
    owner regrole := (SELECT relowner FROM pg_class WHERE relnamespace = schema AND relname = 'pg3d_project');
    made record;
    passed_over boolean := false;
BEGIN
    IF owner IS NULL THEN
        PERFORM pg3d_core.require_project(project);
    END IF;
    FOR made IN
        SELECT * FROM (
            SELECT format('TABLE %s', oid::regclass), relowner,
                   bool_and(has_table_privilege(owner, oid, 'SELECT') AND NOT relrowsecurity) OVER (PARTITION BY name[1])
            FROM pg_class, regexp_match(relname, '^(.+?)_(tile_rows|[a-z]+)$') name
            WHERE relnamespace = schema AND (pg3d_core.is_custom_source(oid) OR pg3d_core.made_relation(project, name[1], name[2]))
            UNION ALL SELECT format('FUNCTION %s', oid::regprocedure), proowner, true FROM pg_proc
            WHERE pronamespace = schema AND proname ~ '_[0-9a-f]{16}$') things (name, maker, seen)
        WHERE maker <> owner AND pg_has_role(maker, owner, 'USAGE')
    LOOP
        IF made.seen OR unread THEN
            EXECUTE format('ALTER %s OWNER TO %s', made.name, owner);
        ELSE
            passed_over := true;
        END IF;
    END LOOP;
    RETURN passed_over;
END $$;

CREATE FUNCTION pg3d_hand_over(project text) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.hand_over(project, unread => true);
END $$;
COMMENT ON FUNCTION pg3d_hand_over IS
    'Gives a project''s owner what superusers and members of its role own in it. It runs with the caller''s rights.';
