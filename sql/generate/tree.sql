
-- Questions of the derivation tree, which `trace => true` keeps

CREATE TYPE pg3d_node AS (
    id bigint, parent_id bigint, layer text, symbol text, iteration integer, leaf boolean, source_id text,
    mesh pg3d_mesh, geom geometry);
COMMENT ON TYPE pg3d_node IS 'A shape of the derivation tree.';

-- In `condition`, `shapes` is the generation's table and $1 the argument.
CREATE FUNCTION pg3d_core.nodes(project text, generation text, condition text, argument bigint) RETURNS SETOF pg3d_node
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF pg3d_core.require_generation(project, generation) #>> '{arguments,trace}' IS DISTINCT FROM 'true' THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('generation "%s" has only its leaves', generation),
            HINT = 'Generate it with trace => true to keep the whole tree.';
    END IF;
    RETURN QUERY EXECUTE format($sql$
        WITH shapes AS NOT MATERIALIZED (TABLE %s)
        SELECT id, parent_id, layer, symbol, iteration, leaf, source_id, mesh, geom FROM shapes WHERE %s ORDER BY id$sql$,
        pg3d_core.relation(project, generation, 'shapes'), condition) USING argument;
END $$;

CREATE FUNCTION pg3d_city_at(project text, generation text, iteration integer) RETURNS SETOF pg3d_node
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM pg3d_core.nodes(project, generation, 'iteration = $1 OR leaf AND iteration < $1', pg3d_city_at.iteration);
END;
COMMENT ON FUNCTION pg3d_city_at IS 'The shapes that stood after that iteration of a traced generation.';

-- Shapes are numbered depth first, so a shape's descendants follow it, and need no index on parent_id.
CREATE FUNCTION pg3d_descendants(project text, generation text, id bigint) RETURNS SETOF pg3d_node
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM pg3d_core.nodes(project, generation, $sql$
        id > $1 AND id < (SELECT coalesce((SELECT id FROM shapes WHERE id > $1 AND iteration <= top.iteration
                                           ORDER BY id LIMIT 1), 9223372036854775807)
                          FROM shapes top WHERE id = $1)$sql$, pg3d_descendants.id);
END;
COMMENT ON FUNCTION pg3d_descendants IS 'All that a shape of a traced generation became, each shape before its successors.';

CREATE FUNCTION pg3d_ancestors(project text, generation text, id bigint) RETURNS SETOF pg3d_node
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM pg3d_core.nodes(project, generation, $sql$
        id = ANY (ARRAY(WITH RECURSIVE up (id) AS (
            SELECT parent_id FROM shapes WHERE id = $1 UNION SELECT parent_id FROM shapes JOIN up USING (id))
            TABLE up))$sql$, pg3d_ancestors.id);
END;
COMMENT ON FUNCTION pg3d_ancestors IS 'The shapes that a shape of a traced generation came from, its root first.';
