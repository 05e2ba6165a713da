
-- Weather

CREATE FUNCTION pg3d_core.checked_weather(epw bytea) RETURNS bytea
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_checked_weather';

CREATE FUNCTION pg3d_set_weather(project text, name text, epw bytea) RETURNS void LANGUAGE sql
RETURN pg3d_core.set_part(project, 'weather', 'pg3d_weather', 'epw', name, pg3d_core.checked_weather(epw));
COMMENT ON FUNCTION pg3d_set_weather(text, text, bytea) IS 'Stores an EPW weather file, for solar energy.';

-- A parameter of no stated type comes here, even if it is bytea in hexadecimal.
CREATE FUNCTION pg3d_set_weather(project text, name text, epw text) RETURNS void LANGUAGE sql
RETURN pg3d_set_weather(project, name, CASE WHEN starts_with(epw, '\x') THEN epw::bytea ELSE convert_to(epw, 'UTF8') END);
COMMENT ON FUNCTION pg3d_set_weather(text, text, text) IS 'Stores the text of an EPW weather file, for solar energy.';

CREATE FUNCTION pg3d_drop_weather(project text, name text) RETURNS void LANGUAGE sql
RETURN pg3d_core.drop_part(project, 'weather', 'pg3d_weather', name);
COMMENT ON FUNCTION pg3d_drop_weather IS 'Removes a weather file.';

-- A project of format 1 has no table of them.
CREATE FUNCTION pg3d_core.weather(project text, name text, OUT epw bytea)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF to_regclass(format('%I.pg3d_weather', project)) IS NOT NULL THEN
        EXECUTE format('SELECT epw FROM %I.pg3d_weather WHERE name = $1', project) INTO epw USING name;
    END IF;
    IF epw IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('project "%s" has no weather "%s"', project, name),
            HINT = 'Add it with pg3d_set_weather.';
    END IF;
END $$;
