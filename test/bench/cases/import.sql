-- Reading 50,000 houses with hipped roofs, from the CityJSON that pg3d writes of them.
CREATE TABLE import_lots AS SELECT * FROM footprints WHERE id <= 50000;
SELECT pg3d_set_rules('p', 'hipped', $$Lot --> extrude(6) roofHip(30, hasTag(%p, 'Top')) House;$$);
SELECT pg3d_generate('p', 'hipped', 'hipped', 'import_lots', store => 'shapes');
CREATE TABLE heard (line text);
\copy heard FROM PROGRAM 'build/pg3d export -d bench p hipped "$BENCH_WORK/in.city.json" --attribute height'
\copy heard FROM PROGRAM 'build/pg3d export -d bench p hipped "$BENCH_WORK/in.city.jsonl" --attribute height'

-- time: from CityJSON, by the command
\copy heard FROM PROGRAM 'build/pg3d import -d bench --existing replace "$BENCH_WORK/in.city.json" imported'
-- time: from CityJSONSeq, by the command
\copy heard FROM PROGRAM 'build/pg3d import -d bench --existing replace "$BENCH_WORK/in.city.jsonl" imported'
-- time: as_is on those
SELECT pg3d_generate('p', 'imported', 'as_is', 'imported', store => 'shapes', replace => true);
-- time: the volumes of their objects
SELECT sum(volume) FROM p.imported_objects;
\! rm "$BENCH_WORK/in.city.json" "$BENCH_WORK/in.city.jsonl"
