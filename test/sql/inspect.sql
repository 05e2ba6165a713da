-- What the compiler tells of a rule text: attributes, loaded tables, and the imports that messages lie in.
\set VERBOSITY terse
\pset null -
SELECT FROM pg3d_create_project('ins');
SELECT * FROM pg3d_load_rules('ins', jsonb_build_object(
    'base', E'depth := 2;\t//  How deep \r\nfloors := 1; // overridden\r\nroads := ''streets'';\r\n'
            'layer roads --> loadSource(@roads) { true %row : Road };',
    'middle', 'import ''base''; Lot --> extrude(@depth) Block;'));

\set rules 'import ''middle'';\ntotal := @floors *\n  2 ; // Reads a later one\nfloors := 003; // 1..12\nlow := -.5; big := 1e30; // Only of big\nlabel := ''it''''s; // no "comment"'';\nflat := TRUE;\n// hidden := 1;\nsizes := [1.5, 2];\ntwice(n float) := 2 * n;\nlayer lots --> loadSource(key => ''id'', table => ''parcels'') { true %row : Lot };'
SELECT * FROM pg3d_attributes(:'rules', 'ins');
SELECT * FROM pg3d_loads(:'rules', 'ins');
SELECT * FROM pg3d_loads('loadSource(''a'' || ''b'') { true %row : Lot }', layer => true);
SELECT count(*) FROM pg3d_attributes('Lot --> Out;');
SELECT FROM pg3d_set_rules('ins', 'hinted', $$pitch := 30 range(0, 60, 2.5) group('Roof');$$);
SELECT name, expression, minimum, maximum, step, choices, group_name, hidden
FROM pg3d_attributes($$import 'hinted'; pitch := 45; roof := 'hip' choices('hip', 'flat') group('Roof'); bays := 3 choices(3, 5) hidden();$$, 'ins');
SELECT FROM pg3d_drop_rules('ins', 'hinted');
SELECT count(*) > 0 AS listed FROM pg3d_attributes('import ''zoning'';') WHERE rule_set = 'zoning';
SELECT * FROM pg3d_attributes('a := 1; b := @c;');
SELECT * FROM pg3d_attributes('a := 1');
SELECT * FROM pg3d_attributes(NULL);
SELECT * FROM pg3d_loads('layer a --> Out;');

-- An override breaks the import of an import, which is sound by itself.
\set broken 'x := @y;\n  import ''top''; depth := true;'
SELECT FROM pg3d_set_rules('ins', 'top', 'import ''middle'';');
SELECT * FROM pg3d_messages(:'broken', 'ins');
SELECT * FROM pg3d_check(:'broken', 'ins');
SELECT * FROM pg3d_load_rules('ins', jsonb_build_object(
    'own', 'import ''middle''; depth := true;', 'middle', 'import ''base''; Lot --> extrude(@depth) Block;'));
-- A fault of the import's own is told once.
SELECT * FROM pg3d_load_rules('ins', jsonb_build_object('own', 'import ''middle'';', 'middle', 'Lot --> extrud(1) Block;'));
SET client_min_messages = warning;
DROP SCHEMA ins CASCADE;
