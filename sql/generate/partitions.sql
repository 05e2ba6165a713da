
-- Tiled generation. Each step is a transaction. Deriving a tile holds the generation's lock shared; planning and
-- finishing hold it alone, so they wait for the tiles under way.

CREATE FUNCTION pg3d_core.plan_tiles(project text, generation text, arguments jsonb) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'pg3d_plan_tiles';
CREATE FUNCTION pg3d_core.change_since_plan(project text, stored jsonb) RETURNS text
LANGUAGE c STRICT SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'pg3d_change_since_plan';
CREATE FUNCTION pg3d_core.derive_tiles(project text, stored jsonb, tiles jsonb, generation text) RETURNS jsonb
LANGUAGE c STRICT SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'pg3d_derive_tiles';
CREATE FUNCTION pg3d_core.close_tiles(project text, stored jsonb) RETURNS text
LANGUAGE c STRICT SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'pg3d_close_tiles';

CREATE FUNCTION pg3d_core.add_to_state(project text, generation text, more jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('UPDATE %I.pg3d_generations SET state = state || $2 WHERE name = $1', project)
    USING generation, more;
END $$;

CREATE FUNCTION pg3d_core.drop_tiles(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    part text;
BEGIN
    FOR part IN SELECT p.part FROM pg3d_core.generation_parts() p WHERE work LOOP
        CONTINUE WHEN NOT pg3d_core.made_relation(project, generation, part);
        EXECUTE 'DROP TABLE ' || pg3d_core.relation(project, generation, part);
    END LOOP;
    PERFORM pg3d_core.drop_depot(project, generation);
END $$;

-- Keeps grants, views and users' indexes.
CREATE FUNCTION pg3d_core.empty_relations(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tables regclass[] := ARRAY(
        SELECT oid FROM pg_class WHERE oid = ANY (pg3d_core.made_relations(project, generation, false)) AND relkind = 'r');
BEGIN
    PERFORM pg3d_core.lock_together(tables);
    EXECUTE 'TRUNCATE ' || array_to_string(tables, ', ');
    PERFORM pg3d_core.drop_spatial_indexes(tables);
END $$;

CREATE FUNCTION pg3d_core.release() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT extversion FROM pg_extension WHERE extname = 'pg3d');

-- A tile is done once it has an outcome. Its features' ids count up from first_id. See partitions.h for tile_rows.
CREATE FUNCTION pg3d_core.create_tiles(project text, generation text, in_use boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF in_use AND generation = pg3d_core.principal(generation) THEN -- a successor's tables are new
        PERFORM pg3d_core.empty_relations(project, generation);
    END IF;
    EXECUTE format($sql$
        CREATE TABLE %1$s (
            first_id bigint PRIMARY KEY, rows bigint NOT NULL, layer text NOT NULL, size double precision NOT NULL,
            x bigint, y bigint, outcome jsonb);
        CREATE INDEX ON %1$s (first_id) WHERE outcome IS NULL;
        CREATE TABLE %2$s (layer integer, key text, fields text[], geom %3$s) WITH (toast_tuple_target = 8160)$sql$,
        pg3d_core.relation(project, generation, 'tiles'), pg3d_core.relation(project, generation, 'tile_rows'),
        pg3d_core.geometry_type());
    PERFORM pg3d_core.adopt_table(pg3d_core.relation(project, generation, part)::regclass, part)
    FROM pg3d_core.generation_parts() WHERE work;
    PERFORM pg3d_core.hide_work(project, generation),
            pg3d_core.add_to_state(project, generation, jsonb_build_object('release', pg3d_core.release()));
END $$;

CREATE FUNCTION pg3d_core.index_tile_rows(project text, generation text, layers integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET default_statistics_target = 10 AS $$
DECLARE
    relation text := pg3d_core.relation(project, generation, 'tile_rows');
BEGIN
    FOR layer IN 0..layers - 1 LOOP
        EXECUTE format('CREATE INDEX ON %s USING gist (geom) WHERE layer = %s', relation, layer);
    END LOOP;
    EXECUTE format('CREATE INDEX ON %1$s USING brin (layer); ANALYZE %1$s', relation);
END $$;

CREATE FUNCTION pg3d_core.add_tiles(project text, generation text, layer text, size double precision,
    first_id bigint, xs bigint[], ys bigint[], counts bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('INSERT INTO %s SELECT $1 + sum(rows) OVER (ORDER BY pg3d_core.tile_key(box(point(x, y))), x, y) - rows, '
                   'rows, $2, $3, x, y '
                   'FROM unnest($4, $5, $6) t (x, y, rows)', pg3d_core.relation(project, generation, 'tiles'))
    USING first_id, layer, size, xs, ys, counts;
END $$;

CREATE FUNCTION pg3d_core.tile_arguments(arguments jsonb, tile_size double precision, share integer, shares integer,
    distributed boolean)
RETURNS jsonb LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (tile_size BETWEEN 1 AND 1e7) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = format('tile_size must be from 1 to 10000000 metres, not %s',
                                                             coalesce(tile_size::text, 'NULL'));
    ELSIF (share BETWEEN 1 AND shares AND shares <= 1000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'share must be from 1 to shares, and shares at most 1000';
    ELSIF distributed AND shares > 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a share cannot be distributed';
    END IF;
    RETURN arguments || jsonb_build_object('tile_size', tile_size)
                     || CASE WHEN shares > 1 THEN jsonb_build_object('share', share, 'shares', shares) ELSE '{}' END
                     || CASE WHEN distributed THEN '{"distributed": true}'::jsonb ELSE '{}' END;
END $$;

CREATE FUNCTION pg3d_core.has_arguments(stored jsonb, arguments jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce((stored -> 'arguments') - 'workers'::text = arguments - 'workers'::text, false);

-- pg3d_core.lock_generation's lock.
CREATE FUNCTION pg3d_core.share_generation(project text, generation text) RETURNS void LANGUAGE sql
RETURN pg_advisory_xact_lock_shared(hashtextextended(pg3d_core.relation(project, pg3d_core.principal(generation), 'pg3d'), 0));

-- Whether this very work is under way. Joining it then holds up nobody.
CREATE FUNCTION pg3d_core.can_join(project text, generation text, arguments jsonb) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored jsonb;
BEGIN
    PERFORM pg3d_core.claim_project(project), pg3d_core.require_name('generation', pg3d_core.principal(generation), 48);
    PERFORM pg3d_core.share_generation(project, generation);
    stored := pg3d_core.generation_record(project, generation);
    IF NOT pg3d_core.has_arguments(stored, arguments) OR (stored ->> 'finished')::boolean THEN
        RETURN false;
    END IF;
    RETURN NOT pg3d_core.lost_work(project, stored) AND pg3d_core.change_since_plan(project, stored) IS NULL;
END $$;

-- Locks the generation, and returns whether its tiles must be planned, rather than joined.
CREATE FUNCTION pg3d_core.claim_tiles(project text, generation text, arguments jsonb, replace boolean) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored jsonb;
    change text;
BEGIN
    PERFORM pg3d_core.lock_generation(project, generation);
    stored := pg3d_core.generation_record(project, generation);
    IF NOT pg3d_core.has_arguments(stored, arguments) THEN
        IF NOT replace AND NOT (stored ->> 'finished')::boolean THEN
            RAISE duplicate_object USING
                MESSAGE = format('generation "%s" is unfinished, and was begun with other arguments', generation),
                DETAIL = format('They were %s.', stored -> 'arguments'),
                HINT = 'Pass the same to resume it, or replace => true to start again.';
        END IF;
        PERFORM pg3d_core.claim_generation(project, generation, replace);
    ELSIF (stored ->> 'finished')::boolean THEN
        IF NOT replace THEN
            RAISE NOTICE 'generation "%" is already finished', generation
                USING HINT = 'pg3d_refresh brings it up to date, and replace => true starts again.';
            RETURN false;
        END IF;
    ELSIF stored #>> '{state,release}' IS DISTINCT FROM pg3d_core.release() THEN
        RAISE NOTICE 'generation "%" was begun by another release of pg3d, so all its tiles are derived again', generation;
    ELSE
        change := CASE WHEN pg3d_core.lost_work(project, stored) THEN 'a crash has emptied the unlogged work tables'
                       ELSE pg3d_core.change_since_plan(project, stored) END;
        IF change IS NULL THEN
            RETURN false;
        ELSIF NOT replace THEN
            RAISE object_not_in_prerequisite_state USING HINT = 'Start again, with replace => true.',
                MESSAGE = format('%s since generation "%s" was begun', change, generation);
        END IF;
    END IF;
    PERFORM pg3d_core.drop_tiles(project, generation);
    IF generation <> pg3d_core.principal(generation) THEN
        PERFORM pg3d_core.begin_successor(project, generation, arguments);
    END IF;
    RETURN true;
END $$;

-- Its row while there are tiles to work on, and NULL once it is finished. Lock it first.
CREATE FUNCTION pg3d_core.unfinished(project text, generation text, arguments jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored jsonb := coalesce(pg3d_core.generation_record(project, generation),
                             pg3d_core.require_generation(project, pg3d_core.principal(generation)));
BEGIN
    IF NOT pg3d_core.has_arguments(stored, arguments) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('generation "%s" was replaced by another connection', pg3d_core.principal(generation));
    END IF;
    RETURN CASE WHEN NOT (stored ->> 'finished')::boolean THEN jsonb_set(stored, '{arguments}', arguments) END;
END $$;

-- Locks up to `most` tiles that nobody else has: the first, or those of its layer within so many rows after it.
CREATE FUNCTION pg3d_core.take_tiles(relation text, first jsonb, rows bigint, most bigint, OUT tiles jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('SELECT jsonb_agg(t ORDER BY first_id) FROM (SELECT * FROM %s WHERE outcome IS NULL AND ($1 IS NULL '
                   'OR first_id > $1 AND first_id < $1 + $2 AND first_id + rows <= $1 + $2 AND layer = $3 AND x IS NOT NULL) '
                   'ORDER BY first_id LIMIT $4 FOR UPDATE SKIP LOCKED) t', relation)
    INTO tiles USING (first ->> 'first_id')::bigint, rows, first ->> 'layer', most;
END $$;

-- How many rows a step should take after `previous`. Each step pays for its context and its workers, so steps grow
-- until one takes some seconds, or is worth its context. Where others are at work too, they shrink toward the end.
CREATE FUNCTION pg3d_core.step_rows(relation regclass, previous jsonb, rows_left bigint) RETURNS bigint
LANGUAGE sql SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT least(greatest(rows * least(8, 5 / greatest(seconds, 0.001)), CASE WHEN context > greatest(1000, 8 * rows) THEN context END),
                 CASE WHEN connections > 1 THEN greatest(rows_left / (connections + 1), rows / 2) END)
    FROM jsonb_to_record(previous) p (features numeric, seconds numeric, context_rows numeric, pid integer),
         LATERAL (SELECT features, context_rows, greatest(count(*), 1 + (p.pid <> pg_backend_pid())::integer) FROM pg_locks l
                  WHERE l.relation = step_rows.relation AND mode = 'RowShareLock'
                    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())) v (rows, context, connections);
END;

-- Takes some tiles, and returns them with the generation's row and all that the step before taught about context.
CREATE FUNCTION pg3d_core.claim_step(project text, generation text, arguments jsonb, most integer) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relation text := pg3d_core.relation(project, generation, 'tiles');
    stored jsonb;
    tiles jsonb;
    first bigint;
    previous jsonb;
    layer text;
BEGIN
    PERFORM pg3d_core.share_generation(project, generation);
    stored := pg3d_core.unfinished(project, generation, arguments);
    tiles := CASE WHEN stored IS NOT NULL THEN pg3d_core.take_tiles(relation, NULL, NULL, 1) END;
    IF tiles IS NULL THEN
        RETURN NULL;
    END IF;
    first := tiles -> 0 ->> 'first_id';
    EXECUTE format($sql$SELECT outcome, layer FROM %s WHERE first_id < $1 AND outcome ? 'state'
                        ORDER BY first_id DESC LIMIT 1$sql$, relation) INTO previous, layer USING first;
    IF layer = tiles -> 0 ->> 'layer' AND tiles -> 0 ->> 'x' IS NOT NULL THEN
        tiles := tiles || coalesce(pg3d_core.take_tiles(relation, tiles -> 0, pg3d_core.step_rows(
            relation::regclass, previous, (stored #> '{state,next_id}')::bigint - first), most - 1), '[]');
    END IF;
    previous := coalesce(previous -> 'state', '{}')
              || jsonb_build_object('drift', greatest(previous #> '{state,drift}', stored #> '{state,drift}'));
    RETURN jsonb_build_object('stored', jsonb_set(stored, '{state}', stored -> 'state' || previous), 'tiles', tiles);
END $$;

-- The last of the tiles holds their sum. Returns how many they are.
CREATE FUNCTION pg3d_core.record_step(project text, generation text, tiles jsonb, outcome jsonb) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    firsts bigint[] := ARRAY(SELECT tile ->> 'first_id' FROM jsonb_array_elements(tiles) tile);
BEGIN
    outcome := outcome || jsonb_build_object('seconds', extract(epoch FROM clock_timestamp() - now()), 'pid', pg_backend_pid());
    EXECUTE format('UPDATE %s SET outcome = CASE first_id WHEN $2 THEN $3 ELSE $4 END WHERE first_id = ANY ($1)',
                   pg3d_core.relation(project, generation, 'tiles'))
    USING firsts, firsts[cardinality(firsts)], outcome, jsonb_build_object('assumed_drift', outcome -> 'assumed_drift');
    RETURN cardinality(firsts);
END $$;

-- A tile reads as far for context as shapes were then known to drift from their rows. If a later tile found
-- that some drift farther, it is undone. Returns whether any was.
CREATE FUNCTION pg3d_core.undo_short_sighted(project text, generation text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tiles text := pg3d_core.relation(project, generation, 'tiles');
    drift numeric;
    firsts bigint[];
    counts bigint[];
BEGIN
    EXECUTE format($sql$SELECT max((outcome #> '{state,drift}')::numeric) FROM %s$sql$, tiles) INTO drift;
    EXECUTE format($sql$
        WITH undone AS (UPDATE %s SET outcome = NULL WHERE (outcome -> 'assumed_drift')::numeric < $1 RETURNING *)
        SELECT array_agg(first_id), array_agg(rows) FROM undone$sql$, tiles) INTO firsts, counts USING drift;
    IF firsts IS NOT NULL THEN
        PERFORM pg3d_core.delete_features(project, generation, firsts, counts),
                pg3d_core.add_to_state(project, generation, jsonb_build_object('drift', drift));
    END IF;
    RETURN firsts IS NOT NULL;
END $$;

-- Returns false if tiles remain, as when a connection gave its tile up.
CREATE FUNCTION pg3d_core.finish_tiles(project text, generation text, arguments jsonb) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tiles text := pg3d_core.relation(project, generation, 'tiles');
    stored jsonb;
    remaining boolean;
    stale text;
BEGIN
    PERFORM pg3d_core.lock_generation(project, generation);
    stored := pg3d_core.unfinished(project, generation, arguments);
    IF stored IS NULL THEN
        RETURN true;
    END IF;
    EXECUTE format('SELECT EXISTS (SELECT FROM %s WHERE outcome IS NULL)', tiles) INTO remaining;
    IF remaining THEN
        RETURN false;
    END IF;
    PERFORM pg3d_core.index_relations(project, generation);
    IF pg3d_core.undo_short_sighted(project, generation) THEN
        RETURN false;
    END IF;
    stale := pg3d_core.close_tiles(project, stored);
    IF stale IS NOT NULL THEN
        stored := jsonb_set(pg3d_core.require_generation(project, generation), '{arguments}', arguments);
        PERFORM pg3d_core.refresh_rows(project, stored, NULL, nullif(stale, ''));
    END IF;
    PERFORM pg3d_core.drop_tiles(project, generation);
    IF generation <> pg3d_core.principal(generation) THEN
        PERFORM pg3d_core.promote(project, generation);
    END IF;
    RETURN true;
END $$;

CREATE FUNCTION pg3d_core.tile_progress(project text, generation text,
    OUT tiles bigint, OUT tiles_done bigint, OUT rows bigint, OUT rows_done bigint, OUT finished boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    successor jsonb := pg3d_core.generation_record(project, pg3d_core.successor(generation));
    stored jsonb := coalesce(successor, pg3d_core.require_generation(project, generation));
BEGIN
    finished := stored -> 'finished';
    IF finished THEN
        tiles := stored #>> '{state,tiles}';
        rows := stored #>> '{state,tile_rows}';
        tiles_done := tiles;
        rows_done := rows;
        RETURN;
    END IF;
    EXECUTE format('SELECT count(*), count(outcome), coalesce(sum(rows), 0), '
                   'coalesce(sum(rows) FILTER (WHERE outcome IS NOT NULL), 0) FROM %s',
                   pg3d_core.relation(project, stored ->> 'name', 'tiles')) INTO tiles, tiles_done, rows, rows_done;
EXCEPTION WHEN undefined_table THEN -- it may have been finished this moment
    IF pg3d_core.generation_record(project, stored ->> 'name') = stored THEN
        RAISE;
    END IF;
    SELECT * INTO tiles, tiles_done, rows, rows_done, finished FROM pg3d_core.tile_progress(project, generation);
END $$;

CREATE FUNCTION pg3d_tile_progress(project text, generation text)
RETURNS TABLE (tiles bigint, tiles_done bigint, rows bigint, rows_done bigint, finished boolean) LANGUAGE sql ROWS 1
BEGIN ATOMIC
    SELECT * FROM pg3d_core.tile_progress(project, generation);
END;
COMMENT ON FUNCTION pg3d_tile_progress IS 'How far a tiled generation has come.';

-- A procedure with a SET clause cannot commit, so this one names no operator, and qualifies all else.
CREATE PROCEDURE pg3d_generate_tiles(
    project text, generation text, rules text, source text = NULL, layers text[] = NULL, start text = NULL,
    key text = NULL, geom text = NULL, z_unit text = NULL, boundary text = NULL, seed bigint = 0,
    max_iterations integer = NULL, params jsonb = NULL, srid integer = NULL, store text = 'all',
    trace boolean = false, on_problem text = 'record', replace boolean = false, workers integer = NULL,
    tile_size double precision = 1000, max_tiles integer = NULL, share integer = 1, shares integer = 1,
    distributed boolean = false)
LANGUAGE plpgsql AS $$
DECLARE
    arguments pg_catalog.jsonb := pg3d_core.tile_arguments(
        pg3d_core.pack_arguments(rules, source, layers, start, key, geom, z_unit, boundary, seed, max_iterations,
                                 params, srid, store, trace, on_problem, workers), tile_size, share, shares,
        distributed);
    step pg_catalog.jsonb;
    tiles pg_catalog.jsonb;
    ignored pg_catalog.text;
    wanted pg_catalog.text := generation;
    naming pg_catalog.text := 'SELECT pg3d_core.tiled_name($1, $2, $3::jsonb, $4::boolean)';
BEGIN
    -- Each step must see what others committed while it waited for its lock.
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    generation := pg3d_core.quietly(naming, project, wanted, arguments, replace IS TRUE);
    IF NOT pg3d_core.quietly('SELECT pg3d_core.can_join($1, $2, $3::jsonb)',
                             project, generation, arguments)::boolean THEN
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        ignored := pg3d_core.quietly('SELECT pg3d_core.lock_generation($1, $2)', project, wanted);
        generation := pg3d_core.quietly(naming, project, wanted, arguments, replace IS TRUE);
        IF pg3d_core.quietly('SELECT pg3d_core.claim_tiles($1, $2, $3::jsonb, $4::boolean)',
                             project, generation, arguments, replace IS TRUE)::boolean THEN
            ignored := pg3d_core.plan_tiles(project, generation, arguments);
        END IF;
    END IF;
    LOOP
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        EXIT WHEN pg_catalog.int4le(max_tiles, 0);
        step := pg3d_core.quietly('SELECT pg3d_core.claim_step($1, $2, $3::jsonb, $4::integer)',
                                  project, generation, arguments, max_tiles);
        IF step IS NOT NULL THEN
            tiles := step['tiles'];
            max_tiles := pg_catalog.int4mi(max_tiles, pg3d_core.record_step(
                project, generation, tiles, pg3d_core.derive_tiles(project, step['stored'], tiles, generation)));
            CONTINUE;
        END IF;
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        EXIT WHEN pg3d_core.quietly('SELECT pg3d_core.finish_tiles($1, $2, $3::jsonb)',
                                    project, generation, arguments)::boolean;
    END LOOP;
    COMMIT;
END $$;
COMMENT ON PROCEDURE pg3d_generate_tiles IS
    'Generates a tile at a time, committing each. Any number of connections can share the work, or resume it.';
