# shellcheck shell=bash
# What the scripts in this folder share. They run from the checkout, under test/tools/server.
set -euo pipefail
export PGOPTIONS=--client-min-messages=error
work=$(mktemp -d)
passed=0 failed=0
trap 'status=$?; rm -rf "$work"; echo "$passed passed, $((failed + (status > 0))) failed"; exit $((status || failed))' EXIT

# sql DATABASE PSQL_ARGUMENT...
sql() { psql -XqAt -v ON_ERROR_STOP=1 "$@"; }

# check WHAT GOT WANTED
check() {
    if [[ -n $2 && $2 == "$3" ]]; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED: $1"
        diff <(echo "$3") <(echo "$2") | head -n 20 || true
    fi
}

# check_contents DATABASE WHEN: the project of project.sql holds what it held when it was made.
check_contents() {
    check "contents of $1 $2" \
        "$(sql "$1" -c "SELECT md5(string_agg(line, E'\n' ORDER BY line COLLATE \"C\")) FROM map.contents() line")" \
        "$(sql "$1" -c 'TABLE map.digest')"
}

# exports DATABASE: a hash of each file of each export of that project.
exports() {
    sql "$1" -c "SELECT name, format, path, md5(content) FROM kept.pg3d_generations,
                     unnest('{glb}'::text[]) format, pg3d_export('kept', name, format) ORDER BY 1, 2, 3"
}

# check_alive DATABASE WHEN: it reads, exports, and generates the same city again.
check_alive() {
    check_contents "$1" "$2"
    local before
    before=$(exports "$1")
    sql "$1" -c 'CALL map.generate_again()'
    check_contents "$1" "$2, generated again"
    check "exports of $1 $2, generated again" "$(exports "$1")" "$before"
}
