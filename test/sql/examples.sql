-- The example of every built-in. What each operation's makes is in docs/reference.md, which `make test` compares.
\i test/tools/sample.psql
\i test/tools/surroundings.psql
CREATE TABLE sample.examples AS SELECT DISTINCT role, example, result FROM pg3d_core.builtins WHERE example IS NOT NULL;
SELECT count(*) > 150 AS "there are examples" FROM sample.examples;

CREATE FUNCTION sample.outcome(role text, example text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF role <> 'function' THEN
        CALL sample.run(sample.rules(example));
        RETURN (SELECT min(message) FROM sample.g_problems);
    END IF;
    RETURN sample.value(example);
END $$;
SELECT example, result, outcome FROM sample.examples, sample.outcome(role, example) outcome
WHERE outcome IS DISTINCT FROM result;
DROP SCHEMA sample CASCADE;
