-- Adds to the project of project.sql what format 1 could not store: meaning, materials with maps, instances that rules
-- made, weather, a scenario and a painted copy.
SELECT pg3d_set_rules('kept', 'meant', $$
    Lot  --> extrude(4) setType('Building') setLod('2.2') setSurface()
             material('white', @t_brick, normal_map => @t_brick, name => 'masonry')
             { hasTag(%p, 'Top') : Top, %rest : Wall };
    Top  --> Roof corners() { true %each : newObject('BuildingInstallation') reportShape('kind', 'post') Post };
    Post --> box(0.2, 0.2, 1) instance() Finial;$$);
SELECT FROM pg3d_generate('kept', 'meant', 'meant', source => 'map.lots', key => 'id', store => 'shapes');
SELECT FROM pg3d_generate('kept', 'proposal', 'base', source => 'map.lots', key => 'id', store => 'shapes');
SELECT pg3d_set_scenario('kept', 'scenario', '{meant,proposal}', without => '{2}');
CREATE TABLE map.results AS SELECT id AS polygon_id, id % 7 AS score FROM kept.meant_polygons;
SELECT FROM pg3d_paint('kept', 'meant', 'painted', 'map.results', color_by => 'score');
SELECT pg3d_set_weather('kept', 'dull', 'LOCATION,,,,,,41.1,-8.6,0,0' || string_agg(
           to_char(hour, E'\nYYYY,MM,DD,') || extract(hour FROM hour) + 1 || ',0,?,0,0,0,0,0,0,0,100,0,100', ''))
FROM generate_series(timestamp '2023-01-01', '2023-12-31 23:00', '1 hour') hour;

CREATE FUNCTION map.additions_now() RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY SELECT map.contents('meant', 'scenario', 'painted')
    UNION ALL SELECT concat_ws(' ', layer, source_id, type, closed, round(volume), reports) FROM kept.scenario_objects
    UNION ALL SELECT concat_ws(' ', source_id, s.surface, s.type, s.lod, s.reports) FROM kept.meant_shapes, pg3d_surfaces(mesh) s
    UNION ALL SELECT concat_ws(' ', symbol, score) FROM kept.painted_shapes
    UNION ALL SELECT round(max(kwh_m2)::numeric, -1)::text FROM pg3d_sunlight('kept', 'meant', weather => 'dull');
END $$;
CREATE VIEW map.additions_digest AS
SELECT md5(convert_to(string_agg(line, E'\n' ORDER BY line COLLATE "C"), 'UTF8')) FROM map.additions_now() line;
CREATE TABLE map.additions AS TABLE map.additions_digest;
