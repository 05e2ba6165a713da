
-- Scenarios

-- The generations that a name stands for, and what is added to the ids of each.
CREATE FUNCTION pg3d_core.members(project text, generation text) RETURNS TABLE (name text, first_id bigint)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT name, (n - 1) * 100000000 * pg3d_core.ids_per_feature()
    FROM jsonb_array_elements_text(coalesce(pg3d_core.generation_record(project, generation) #> '{arguments,generations}',
                                            jsonb_build_array(generation))) WITH ORDINALITY m (name, n);
END;
