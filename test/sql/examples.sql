-- The example of every built-in. What each operation's makes is in docs/reference.md, which `make test` compares.
SET track_functions = none; -- test/manual/coverage counts the calls of the other tests
\i test/tools/sample.psql
\i test/tools/surroundings.psql
CREATE TABLE sample.examples AS SELECT DISTINCT role, example, result FROM pg3d_core.builtins WHERE example IS NOT NULL;
SELECT count(*) > 150 AS "there are examples" FROM sample.examples;

CREATE FUNCTION sample.outcome(role text, example text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL sample.run(sample.rules(CASE role WHEN 'function' THEN format('report(''value'', coalesce(text(%s), ''NULL''))', example)
                                 ELSE example END));
    RETURN coalesce((SELECT min(message) FROM sample.g_problems),
                    (SELECT min(reports ->> 'value') FROM sample.g_features WHERE role = 'function'));
END $$;
SELECT example, result, outcome FROM sample.examples, sample.outcome(role, example) outcome
WHERE outcome IS DISTINCT FROM result;

-- A signature lists the tags that its operation hands out, or else pg3d_check would say that none does.
CREATE FUNCTION sample.unlisted_tags(example text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    CALL sample.run(sample.rules(example));
    RETURN QUERY
    SELECT tag FROM (SELECT DISTINCT unnest(tags) tag FROM sample.g_polygons WHERE symbol = 'Out') found
    WHERE EXISTS (SELECT FROM pg3d_check(sample.rules(example) || format(' Test --> { hasTag(%%p, %L) : A };', tag), 'sample')
                  WHERE message ~ 'hands out');
END $$;
SELECT example, tag FROM sample.examples, sample.unlisted_tags(example) tag WHERE role <> 'function';
DROP SCHEMA sample CASCADE;
