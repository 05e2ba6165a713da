
-- Replacing a generation. Its tables stay, with all that users have added to them.

-- Whether an index is on `geom` alone, by pg3d's operator class or by PostGIS's.
CREATE FUNCTION pg3d_core.is_spatial_index(index regclass) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN pg_get_indexdef(index) ~ ' USING gist \(geom( pg3d_core.gist_geometry_ops_2d)?\)$';

-- What a relation has that pg3d did not give it, and that would go with it.
CREATE FUNCTION pg3d_core.additions(relation regclass, part text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT string_agg(addition, ', ' ORDER BY addition) FROM (
    SELECT pg_describe_object(classid, objid, 0) FROM pg_depend d
    WHERE refclassid = 'pg_class'::regclass AND refobjid = relation AND deptype = 'a'
      AND NOT EXISTS (SELECT FROM pg_constraint c WHERE (c.tableoid, c.oid) = (classid, objid)
                      AND (conname = 'made_by_pg3d' OR contype IN ('p', 'n')))
      AND NOT coalesce(classid = 'pg_class'::regclass AND pg3d_core.is_spatial_index(objid), false)
    UNION SELECT 'row security' FROM pg_class WHERE oid = relation AND relrowsecurity
    UNION SELECT format('column %I', attname) FROM pg_attribute
          WHERE attrelid = relation AND NOT attisdropped
            AND attnum > (SELECT relnatts FROM pg_class WHERE oid = to_regclass(format('pg3d_core.%s_row', part)))
    ) found (addition));

-- Says before the work what would stop it at the end, and what another `store` would take away.
CREATE FUNCTION pg3d_core.require_replaceable(project text, generation text, store text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relations regclass[] := pg3d_core.made_relations(project, generation, work => false);
    found record;
BEGIN
    PERFORM pg3d_core.refuse_scenario(project, generation);
    FOR found IN SELECT relname FROM pg_class WHERE oid = ANY (relations) AND NOT pg3d_core.owns(oid)
                 ORDER BY relname <> generation || '_shapes' LOOP
        RAISE insufficient_privilege USING MESSAGE = format('must be owner of table %s', found.relname);
    END LOOP;
    FOR found IN SELECT conname, conrelid::regclass, confrelid::regclass FROM pg_constraint
                 WHERE confrelid = ANY (relations) AND conrelid <> ALL (relations) LOOP
        RAISE dependent_objects_still_exist USING
            MESSAGE = format('cannot replace generation "%s", since foreign key %I of %s refers to %s', generation,
                             found.conname, found.conrelid, found.confrelid),
            DETAIL = 'A new generation numbers its rows afresh.',
            HINT = 'Use pg3d_refresh, or drop the foreign key and refer to a building by layer and source_id.';
    END LOOP;
    FOR found IN SELECT relation, additions
                 FROM pg3d_core.generation_parts(), to_regclass(pg3d_core.relation(project, generation, part)) r,
                      LATERAL (SELECT r, pg3d_core.additions(r, part)) a (relation, additions)
                 WHERE packed AND r = ANY (relations) AND pg3d_core.is_view(r) = (store = 'all') AND additions IS NOT NULL LOOP
        RAISE dependent_objects_still_exist USING
            MESSAGE = format('store => %L would drop %s, and with it %s', store, found.relation, found.additions),
            HINT = 'Keep the store, or drop those first.';
    END LOOP;
END $$;

-- Makes the relations fit a store and a CRS. Only a view that becomes a table, or the reverse, is made anew.
CREATE FUNCTION pg3d_core.refit_relations(project text, generation text, store text, srid integer, new_srid boolean)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relations regclass[] := pg3d_core.made_relations(project, generation, work => false);
    shapes text := pg3d_core.relation(project, generation, 'shapes');
    objects regclass := to_regclass(pg3d_core.relation(project, generation, 'objects'));
    p record;
    afterwards text[];
    statement text;
BEGIN
    PERFORM pg3d_core.require_replaceable(project, generation, store);
    IF new_srid AND cardinality(relations) > 0 THEN
        PERFORM pg3d_core.lock_together(relations);
        EXECUTE 'TRUNCATE ' || (SELECT string_agg(r::text, ', ') FROM unnest(relations) r WHERE NOT pg3d_core.is_view(r));
    END IF;
    IF new_srid AND objects = ANY (relations) THEN
        afterwards := ARRAY(SELECT pg3d_core.grants_like(objects, objects::text));
        EXECUTE 'DROP VIEW ' || objects;
    END IF;
    FOR p IN SELECT *, pg3d_core.is_view(r) AS view
             FROM pg3d_core.generation_parts(), to_regclass(pg3d_core.relation(project, generation, part)) r
             WHERE r = ANY (relations) LOOP
        IF p.packed AND (p.view = (store = 'all') OR p.view AND new_srid) THEN
            PERFORM pg3d_core.lock_together(relations);
            afterwards := afterwards || ARRAY(SELECT pg3d_core.grants_like(p.r, p.r::text));
            IF store = 'all' AND (SELECT relrowsecurity FROM pg_class WHERE oid = to_regclass(shapes)) THEN
                afterwards := afterwards || format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', p.r);
                RAISE WARNING 'table % has row security, as % has, and no policy yet', p.r, shapes;
            END IF;
            EXECUTE format('DROP %s %s', CASE WHEN p.view THEN 'VIEW' ELSE 'TABLE' END, p.r);
        ELSIF new_srid AND p.geometry IS NOT NULL THEN
            EXECUTE format('ALTER TABLE %s ALTER geom TYPE %s(%s, %s) USING NULL', p.r, pg3d_core.geometry_type(),
                           p.geometry, srid);
        END IF;
    END LOOP;
    PERFORM pg3d_core.create_relations(project, generation, store, srid, keep => true);
    FOREACH statement IN ARRAY coalesce(afterwards, '{}') LOOP
        EXECUTE statement;
    END LOOP;
END $$;

-- A spatial index is far quicker to build at the end than to keep up. This drops only those that come back the same.
CREATE FUNCTION pg3d_core.drop_spatial_indexes(tables regclass[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    spatial regclass;
BEGIN
    FOR spatial IN
        SELECT min(indexrelid) FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid,
                                    pg_get_indexdef(indexrelid) definition
        WHERE indrelid = ANY (tables) AND definition LIKE '% USING gist %' GROUP BY indrelid
        HAVING count(*) = 1 AND bool_and(pg3d_core.is_spatial_index(indexrelid) AND i.relname = t.relname || '_geom_idx'
                                         AND i.reltablespace = 0 AND NOT indisclustered)
    LOOP
        EXECUTE format('DROP INDEX %s', spatial);
    END LOOP;
END $$;

-- Tiles that replace a finished generation go into another, its successor, whose rows move over at the end.

CREATE FUNCTION pg3d_core.successor(generation text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN generation || '~new';

-- The generation itself, or the one that it is to replace. The two share a lock.
CREATE FUNCTION pg3d_core.principal(generation text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(generation, '~new$', '');

CREATE FUNCTION pg3d_core.require_principal(generation text) RETURNS void
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF generation <> pg3d_core.principal(generation) THEN
        RAISE reserved_name USING MESSAGE = format('the generation name "%s" ends in ~new, which is reserved', generation);
    END IF;
END $$;

-- Where these tiles go.
CREATE FUNCTION pg3d_core.tiled_name(project text, generation text, arguments jsonb, replace boolean) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.require_principal(generation);
    RETURN CASE WHEN replace AND (pg3d_core.generation_record(project, generation) ->> 'finished')::boolean
                  OR pg3d_core.has_arguments(pg3d_core.generation_record(project, pg3d_core.successor(generation)), arguments)
                THEN pg3d_core.successor(generation) ELSE generation END;
END $$;

-- A successor starts from its principal's record, and so chooses its CRS as a replace would.
CREATE FUNCTION pg3d_core.begin_successor(project text, generation text, arguments jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.require_replaceable(project, pg3d_core.principal(generation), coalesce(arguments ->> 'store', 'all'));
    PERFORM pg3d_core.drop_successor(project, pg3d_core.principal(generation));
    EXECUTE format('INSERT INTO %1$I.pg3d_generations (name, rules, arguments, seed, store, srid, srid_chosen) '
                   'SELECT $1, rules, arguments, seed, store, srid, srid_chosen FROM %1$I.pg3d_generations WHERE name = $2',
                   project) USING generation, pg3d_core.principal(generation);
END $$;

CREATE FUNCTION pg3d_core.drop_successor(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF pg3d_core.generation_record(project, pg3d_core.successor(generation)) IS NOT NULL THEN
        PERFORM pg3d_core.drop_generation(project, pg3d_core.successor(generation));
    END IF;
END $$;

-- Work is no part of the city. Grants must not open a successor, which lacks its principal's policies, and a
-- publication of the whole schema must not send what no subscriber has a table for.
CREATE FUNCTION pg3d_core.hide_work(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    successor boolean := generation <> pg3d_core.principal(generation);
    relation regclass;
BEGIN
    FOR relation IN SELECT r FROM pg3d_core.generation_parts(), to_regclass(pg3d_core.relation(project, generation, part)) r
                    WHERE (work OR successor) AND NOT pg3d_core.is_view(r) LOOP
        IF successor THEN
            EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', relation);
        END IF;
        IF EXISTS (SELECT FROM pg_publication_tables WHERE format('%I.%I', schemaname, tablename) = relation::text) THEN
            EXECUTE format('ALTER TABLE %s SET UNLOGGED', relation);
        END IF;
    END LOOP;
END $$;

-- Whether a crash has emptied the tables that hide_work left unlogged.
CREATE FUNCTION pg3d_core.lost_work(project text, stored jsonb, OUT lost boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('SELECT $1 > 0 AND NOT EXISTS (TABLE %s)', pg3d_core.relation(project, stored ->> 'name', 'tiles'))
    INTO lost USING (stored #> '{state,tiles}')::bigint;
END $$;

CREATE FUNCTION pg3d_core.move_rows(project text, source text, generation text, srid integer, search_path text)
RETURNS void LANGUAGE c STRICT SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'pg3d_move_rows';

-- Puts a finished successor in its principal's place.
CREATE FUNCTION pg3d_core.promote(project text, successor text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generation text := pg3d_core.principal(successor);
    stored jsonb := pg3d_core.require_generation(project, successor);
    srid integer := stored -> 'srid';
BEGIN
    PERFORM pg3d_core.begin_generation(project, generation, stored -> 'arguments', srid);
    PERFORM pg3d_core.move_rows(project, successor, generation, srid, stored #>> '{state,search_path}');
    PERFORM pg3d_core.index_relations(project, generation), pg3d_core.record_outcome(project, generation, stored),
            pg3d_core.drop_generation(project, successor);
END $$;
