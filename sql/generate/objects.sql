
-- A generation's objects. src/server/storage/object_rows.h says why they are a view over a table.

CREATE FUNCTION pg3d_core.own_volume(leaves pg3d_mesh[]) RETURNS double precision
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 AS 'MODULE_PATHNAME', 'pg3d_own_volume';

CREATE FUNCTION pg3d_core.unit_objects(leaves pg3d_mesh[], symbols text[], keys text[], first_id bigint, by_row boolean,
    named_layer text) RETURNS SETOF pg3d_core.footprints_row
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 1 AS 'MODULE_PATHNAME', 'pg3d_unit_objects';

CREATE FUNCTION pg3d_surfaces(shape pg3d_mesh)
RETURNS TABLE (polygon integer, surface text, object text, type text, lod text, reports jsonb, mesh pg3d_mesh, geom geometry)
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 10 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION pg3d_surfaces IS 'A row for each polygon: its surface type, its object, and what reportShape gave it.';

-- The planner drops the join unless closed or volume is asked for.
CREATE FUNCTION pg3d_core.create_objects_view(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        CREATE VIEW %1$s WITH (security_invoker) AS
        SELECT o.id, o.parent_id, o.feature_id, o.layer, o.source_id, o.name, o.type, o.lod,
               CASE WHEN o.on_demand THEN m.volume IS NOT NULL ELSE o.closed END AS closed, o.base, o.top,
               CASE WHEN o.on_demand THEN m.volume ELSE o.volume END AS volume,
               coalesce(o.reports, (SELECT f.reports FROM %4$s f WHERE f.id = o.feature_id), '{}') AS reports, o.geom
        FROM %2$s o LEFT JOIN LATERAL (
            SELECT pg3d_core.own_volume(array_agg(s.mesh ORDER BY s.id)) AS volume FROM %3$s s
            WHERE o.on_demand AND s.leaf AND s.id >= o.feature_id * %5$s AND s.id < (o.feature_id + 1) * %5$s) m ON true$sql$,
        pg3d_core.relation(project, generation, 'objects'), pg3d_core.relation(project, generation, 'footprints'),
        pg3d_core.relation(project, generation, 'shapes'), pg3d_core.relation(project, generation, 'features'),
        pg3d_core.ids_per_feature());
END $$;

-- The layers of a generation's record. One that is not `named` by rules may have the name of its table, which tells nothing.
CREATE FUNCTION pg3d_core.recorded_layers(stored jsonb) RETURNS TABLE (layer text, by_row boolean, named boolean)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT source ->> 'layer', (source ->> 'by_row')::boolean,
           stored ->> 'rules' <> '' AND (place > 1 OR stored #>> '{arguments,source}' IS NULL)
    FROM jsonb_array_elements(nullif(stored -> 'sources', 'null')) WITH ORDINALITY s (source, place);
END;

-- Finds the objects of a generation of format 1. An unfinished one may have no record of its layers.
CREATE FUNCTION pg3d_core.fill_objects(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    EXECUTE format($sql$
        INSERT INTO %1$s
        SELECT o.id, o.parent_id, CASE WHEN coalesce(by_row, one_row) THEN u.unit ELSE f.id END, o.base, o.top, o.volume,
               o.closed, o.on_demand, u.layer, o.source_id, o.name, o.type, o.lod, NULL, o.geom
        FROM (SELECT id / $2 AS unit, min(layer) AS layer, array_agg(mesh) AS leaves, array_agg(symbol) AS symbols,
                     array_agg(source_id) AS keys, bool_and(feature_id IS NOT DISTINCT FROM id / $2) AS one_row
              FROM (SELECT * FROM %2$s WHERE leaf ORDER BY id / $2, id) s GROUP BY 1) u
        LEFT JOIN pg3d_core.recorded_layers($1) l USING (layer)
        CROSS JOIN pg3d_core.unit_objects(leaves, symbols, keys, unit * $2, coalesce(by_row, one_row),
                                          CASE WHEN named THEN u.layer ELSE '' END) o
        LEFT JOIN (SELECT layer, source_id, min(id) AS id FROM %3$s GROUP BY 1, 2) f
               ON (f.layer, f.source_id) = (u.layer, o.source_id)$sql$,
        pg3d_core.relation(project, generation, 'footprints'), pg3d_core.relation(project, generation, 'shapes'),
        pg3d_core.relation(project, generation, 'features'))
    USING pg3d_core.generation_record(project, generation), pg3d_core.ids_per_feature();
END $$;

CREATE FUNCTION pg3d_core.recorded_srid(project text, generation text) RETURNS integer
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$ SELECT (pg3d_core.generation_record(project, generation) ->> 'srid')::integer $$;

-- A user's relation of either name is left alone, and the generation then goes without.
CREATE FUNCTION pg3d_core.add_objects(project text, generation text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    shapes regclass := pg3d_core.relation(project, generation, 'shapes');
    footprints text := pg3d_core.relation(project, generation, 'footprints');
    objects text := pg3d_core.relation(project, generation, 'objects');
BEGIN
    IF to_regclass(footprints) IS NOT NULL THEN
        RETURN;
    END IF;
    PERFORM pg3d_core.create_table(project, generation, 'footprints',
        format('%s(MultiPolygon, %s)', pg3d_core.geometry_type(), pg3d_core.recorded_srid(project, generation)));
    PERFORM pg3d_core.copy_rights(shapes, footprints::regclass);
    BEGIN
        PERFORM pg3d_core.fill_objects(project, generation);
        IF to_regclass(objects) IS NULL THEN
            PERFORM pg3d_core.create_objects_view(project, generation);
            PERFORM pg3d_core.copy_rights(shapes, objects::regclass);
        END IF;
    EXCEPTION WHEN OTHERS THEN -- tables that were altered must not stop the update of a whole database
        RAISE WARNING 'generation "%" of project "%" has no objects until it is generated again: %', generation, project, SQLERRM;
    END;
    PERFORM pg3d_core.index_relation(footprints::regclass, true, true);
END $$;
