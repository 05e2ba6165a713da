
-- A generation's relations

CREATE FUNCTION pg3d_core.relation(project text, generation text, part text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN format('%I.%I', project, generation || '_' || part);

-- Every relation that a generation can have, in an order in which they can be dropped. A part's columns are those of
-- the type pg3d_core.PART_row, and src/server/storage/tuples.c fills it.
--   geometry: the type of its column `geom`, which gets a spatial index
--   packed:   unless store is 'all', it is a view of what pg3d_core.unpack_PART finds in the shapes
--   keyed:    it has a primary key `id`; else its rows belong to their `feature_id`
--   work:     it is there only while tiles are unfinished
--   since:    the format that brought it. A migration adds it, empty
-- The view `objects` is no part: it holds nothing, and goes with `footprints`.
CREATE FUNCTION pg3d_core.generation_parts()
RETURNS TABLE (part text, geometry text, packed boolean, keyed boolean, work boolean, since integer)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    VALUES ('problems', NULL, false, false, false, 1),
           ('footprints', 'MultiPolygon', false, true, false, 2),
           ('polygons', 'PolygonZ', true, true, false, 1),
           ('vertices', 'PointZ', true, true, false, 1),
           ('shapes', 'MultiPolygonZ', false, true, false, 1),
           ('features', NULL, false, true, false, 1),
           ('tiles', NULL, false, false, true, 1),
           ('tile_rows', NULL, false, false, true, 1);
END;

CREATE FUNCTION pg3d_core.is_view(relation regclass) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT relkind = 'v' FROM pg_class WHERE oid = relation);

-- One writer at a time, until the transaction ends.
CREATE FUNCTION pg3d_core.lock_generation(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.claim_project(project), pg3d_core.require_name('generation', pg3d_core.principal(generation), 48);
    PERFORM pg_advisory_xact_lock(hashtextextended(pg3d_core.relation(project, pg3d_core.principal(generation), 'pg3d'), 0));
END $$;

-- Its row of pg3d_generations, or NULL.
CREATE FUNCTION pg3d_core.generation_record(project text, generation text, OUT stored jsonb)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.require_project(project);
    EXECUTE format('SELECT to_jsonb(g) FROM %I.pg3d_generations g WHERE name = $1', project)
    INTO stored USING generation;
    IF stored ->> 'store' = 'scenario' THEN
        stored := pg3d_core.scenario_record(project, stored);
    END IF;
END $$;

-- Whether the record and the tables are of different cities, as in a snapshot or dump that began during a replace.
CREATE FUNCTION pg3d_core.is_torn(project text, stored jsonb, OUT torn boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    made boolean := (stored ->> 'features')::bigint > 0;
    witness regclass := to_regclass(pg3d_core.relation(project, stored ->> 'name',
                                                       CASE WHEN made THEN 'features' ELSE 'shapes' END));
BEGIN
    torn := false;
    IF made IS NOT NULL AND has_table_privilege(witness, 'SELECT') AND NOT row_security_active(witness) THEN
        EXECUTE format('SELECT EXISTS (TABLE %s) <> $1', witness) INTO torn USING made;
    END IF;
END $$;

CREATE FUNCTION pg3d_core.require_generation(project text, generation text, torn_too boolean = false, OUT stored jsonb)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    stored := pg3d_core.generation_record(project, generation);
    IF stored IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('project "%s" has no generation "%s"', project, generation);
    ELSIF NOT torn_too AND pg3d_core.is_torn(project, stored) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('the tables of generation "%s" do not match its record', generation),
            DETAIL = 'They were emptied, or were replaced after this transaction, or the dump that they came from, began.',
            HINT = 'Try in a new transaction, or call pg3d_refresh to derive it again.';
    END IF;
END $$;

CREATE FUNCTION pg3d_core.claim_generation(project text, generation text, replace boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.lock_generation(project, generation), pg3d_core.refuse_scenario(project, generation);
    IF NOT replace AND pg3d_core.generation_record(project, generation) IS NOT NULL THEN
        RAISE duplicate_object USING
            MESSAGE = format('project "%s" already has a generation "%s"', project, generation),
            HINT = 'Pass replace => true to replace it.';
    END IF;
    PERFORM pg3d_core.drop_successor(project, generation);
END $$;

-- pg3d knows its own relations by a constraint or, for a view, by its function. Any other is the user's.
CREATE FUNCTION pg3d_core.made_relation(project text, generation text, part text) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT pg3d_core.is_marked(r, 'made_by_pg3d')
        OR EXISTS (SELECT FROM pg_rewrite w JOIN pg_depend d ON d.classid = w.tableoid AND d.objid = w.oid
                   WHERE w.ev_class = r AND d.refobjid IN (to_regproc('pg3d_core.unpack_' || part),
                                                           CASE part WHEN 'objects' THEN to_regproc('pg3d_core.own_volume') END,
                                                           to_regproc('pg3d_core.scenario_view')))
    FROM to_regclass(pg3d_core.relation(project, generation, part)) r;
END;

CREATE FUNCTION pg3d_core.made_relations(project text, generation text, work boolean) RETURNS regclass[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN ARRAY(SELECT to_regclass(pg3d_core.relation(project, generation, p.part))
             FROM (SELECT 'objects', false UNION ALL SELECT g.part, g.work FROM pg3d_core.generation_parts() g) p (part, work)
             WHERE (made_relations.work OR NOT p.work) AND pg3d_core.made_relation(project, generation, p.part));

-- As LOCK TABLE, but it cannot deadlock with a reader.
CREATE FUNCTION pg3d_core.lock_together(relations regclass[]) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'pg3d_lock_together';

CREATE FUNCTION pg3d_core.drop_relations(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relations regclass[] := pg3d_core.made_relations(project, generation, work => true);
    relation regclass;
BEGIN
    PERFORM pg3d_core.lock_together(relations);
    FOREACH relation IN ARRAY relations LOOP
        EXECUTE format('DROP %s %s', CASE WHEN pg3d_core.is_view(relation) THEN 'VIEW' ELSE 'TABLE' END, relation);
    END LOOP;
END $$;

CREATE FUNCTION pg3d_core.has_lz4() RETURNS boolean LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'pg3d_has_lz4';

-- Marks a part's table. A publication must be able to name a deleted row, and no grant may open the copied sources.
CREATE FUNCTION pg3d_core.adopt_table(relation regclass, part text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.mark(relation, 'made_by_pg3d');
    IF part = 'tile_rows' THEN
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', relation);
    ELSIF (SELECT NOT keyed AND NOT work FROM pg3d_core.generation_parts() p WHERE p.part = adopt_table.part) THEN
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', relation);
    END IF;
END $$;

-- Rows stay whole and uncompressed while they fit a page. Larger ones get LZ4 or nothing: pglz is too slow.
CREATE FUNCTION pg3d_core.create_table(project text, generation text, part text, geometry_type text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    lz4 boolean := pg3d_core.has_lz4();
    relation text := pg3d_core.relation(project, generation, part);
    columns text;
    storage text;
BEGIN
    SELECT string_agg(concat_ws(' ', attname,
                                CASE attname WHEN 'geom' THEN geometry_type ELSE format_type(atttypid, NULL) END,
                                CASE WHEN large AND lz4 THEN 'COMPRESSION lz4' END,
                                CASE attname WHEN 'id' THEN 'NOT NULL' END), ', ' ORDER BY attnum),
           string_agg(format('ALTER %s SET STORAGE EXTERNAL', attname), ', ') FILTER (WHERE large AND NOT lz4)
    INTO columns, storage
    FROM pg_attribute, LATERAL (SELECT attname IN ('numbering', 'mesh', 'geom', 'vertex_ids')) l (large)
    WHERE attrelid = format('pg3d_core.%s_row', part)::regclass AND attnum > 0;
    EXECUTE format('CREATE TABLE %s (%s) WITH (toast_tuple_target = 8160)', relation, columns);
    PERFORM pg3d_core.adopt_table(relation::regclass, part);
    IF storage IS NOT NULL THEN
        EXECUTE format('ALTER TABLE %s %s', relation, storage);
    END IF;
END $$;

-- With `keep`, only those that are missing. Citus would warn of each view that it cannot copy to its workers.
CREATE FUNCTION pg3d_core.create_relations(project text, generation text, store text, srid integer, keep boolean = false)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
DECLARE
    typed text := format('%s(%%s, %s)', replace(pg3d_core.geometry_type(), '%', '%%'), srid);
    missing text[] := ARRAY(SELECT part FROM pg3d_core.generation_parts()
                            WHERE NOT work AND NOT (keep AND pg3d_core.made_relation(project, generation, part)));
BEGIN
    PERFORM pg3d_core.create_table(project, generation, part, format(typed, geometry))
    FROM pg3d_core.generation_parts() WHERE part = ANY (missing) AND (store = 'all' OR NOT packed);
    IF store <> 'all' AND 'polygons' = ANY (missing) THEN
        EXECUTE format($sql$
            CREATE VIEW %2$s WITH (security_invoker) AS
            SELECT p.id, s.id AS shape_id, s.leaf, s.layer, coalesce(p.symbol, s.symbol) AS symbol,
                   coalesce(p.source_id, s.source_id) AS source_id, p.tags, p.color, p.vertex_ids, p.geom::%3$s
            FROM %1$s s, pg3d_core.unpack_polygons(s.mesh, s.numbering) p$sql$,
            pg3d_core.relation(project, generation, 'shapes'), pg3d_core.relation(project, generation, 'polygons'),
            format(typed, 'PolygonZ'));
    END IF;
    IF store <> 'all' AND 'vertices' = ANY (missing) THEN
        EXECUTE format($sql$
            CREATE VIEW %2$s WITH (security_invoker) AS
            SELECT v.id, v.geom::%3$s FROM %1$s s, pg3d_core.unpack_vertices(s.mesh, s.numbering) v$sql$,
            pg3d_core.relation(project, generation, 'shapes'), pg3d_core.relation(project, generation, 'vertices'),
            format(typed, 'PointZ'));
    END IF;
    IF generation = pg3d_core.principal(generation) AND NOT (keep AND pg3d_core.made_relation(project, generation, 'objects')) THEN
        PERFORM pg3d_core.create_objects_view(project, generation);
    END IF;
END $$;

-- Adds the indexes that are missing. A sample of 3,000 rows is enough for the planner, at a tenth of the time.
CREATE FUNCTION pg3d_core.index_relation(relation regclass, keyed boolean, spatial boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET default_statistics_target = 10 AS $$
BEGIN
    IF NOT keyed OR pg3d_core.is_view(relation) THEN
        RETURN;
    END IF;
    IF NOT EXISTS (SELECT FROM pg_index WHERE indrelid = relation AND indisprimary) THEN
        EXECUTE format('ALTER TABLE %s ADD PRIMARY KEY (id)', relation);
    END IF;
    IF spatial AND NOT EXISTS (
        SELECT FROM pg_index i JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = relam
        WHERE indrelid = relation AND amname = 'gist') THEN
        EXECUTE format('CREATE INDEX ON %s USING gist (geom pg3d_core.gist_geometry_ops_2d)', relation);
    END IF;
    EXECUTE format('ANALYZE %s', relation);
END $$;

CREATE FUNCTION pg3d_core.index_relations(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.index_relation(pg3d_core.relation(project, generation, part)::regclass, keyed,
                                     geometry IS NOT NULL AND generation = pg3d_core.principal(generation))
    FROM pg3d_core.generation_parts() WHERE NOT work;
END $$;

-- Records the generation and sees that it has relations. Returns whether those are an earlier one's, in use.
CREATE FUNCTION pg3d_core.begin_generation(project text, generation text, arguments jsonb, srid integer)
RETURNS boolean LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    earlier jsonb := pg3d_core.generation_record(project, generation);
    store text := coalesce(arguments ->> 'store', 'all');
BEGIN
    IF earlier IS NULL THEN
        PERFORM pg3d_core.create_relations(project, generation, store, srid);
    ELSE
        EXECUTE format('DELETE FROM %I.pg3d_generations WHERE name = $1', project) USING generation;
        PERFORM pg3d_core.refit_relations(project, generation, store, srid, (earlier ->> 'srid')::integer <> srid);
    END IF;
    EXECUTE format('INSERT INTO %I.pg3d_generations (name, rules, arguments, seed, store, srid, srid_chosen) '
                   'VALUES ($1, $2, $3, $4, $5, $6, $7)', project)
    USING generation, arguments ->> 'rules', arguments, coalesce((arguments ->> 'seed')::bigint, 0), store, srid,
          NOT arguments ? 'srid' AND coalesce((earlier ->> 'srid_chosen')::boolean, true);
    RETURN earlier IS NOT NULL;
END $$;

CREATE FUNCTION pg3d_core.drop_generation(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg3d_core.lock_generation(project, generation);
    PERFORM pg3d_core.drop_successor(project, generation);
    PERFORM pg3d_core.drop_part(project, 'generation', 'pg3d_generations', generation);
    PERFORM pg3d_core.drop_relations(project, generation), pg3d_core.drop_depot(project, generation);
END $$;

CREATE FUNCTION pg3d_drop_generation(project text, generation text) RETURNS void LANGUAGE sql
RETURN pg3d_core.drop_generation(project, generation);
COMMENT ON FUNCTION pg3d_drop_generation IS
    'Drops a generation''s tables. It fails if a view of the user''s depends on them.';
