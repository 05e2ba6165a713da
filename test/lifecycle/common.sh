# shellcheck shell=bash
# What the scripts in this folder share. They run from the checkout, under test/tools/server.
set -euo pipefail
export PGOPTIONS=--client-min-messages=error
work=$(mktemp -d)
passed=0 failed=0 skipped=0
trap 'status=$?; rm -rf "$work"; echo "$passed passed, $((failed + (status > 0))) failed, $skipped skipped"; exit $((status || failed))' EXIT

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

# skip WHAT
skip() {
    skipped=$((skipped + 1))
    echo "SKIPPED: $1"
}

# check_contents DATABASE WHEN: the project of project.sql holds what it held when it was made.
check_contents() {
    check "contents of $1 $2" "$(sql "$1" -c 'SELECT map.digest_now()')" "$(sql "$1" -c 'TABLE map.digest')"
}

# exports DATABASE [FORMAT,...]: a hash of each file of each export of that project.
exports() {
    sql "$1" -c "SELECT name, format, path, md5(content)
                 FROM unnest('{tree,all,shapes,merged,refreshed,tiled}'::text[]) name, unnest('{${2:-glb}}'::text[]) format,
                      pg3d_export('kept', name, format) ORDER BY 1, 2, 3"
}

# differences DATABASE GENERATION GENERATION: how many lines of contents only one of them has.
differences() {
    sql "$1" -c "SELECT count(*) FROM map.contents('$2') a FULL JOIN map.contents('$3') b ON a = b
                 WHERE a IS NULL OR b IS NULL"
}

objects() {
    sql "$1" <<'SQL'
SELECT format('SELECT %L, layer, source_id, type, closed, round(top), round(volume), round(ST_Area(geom)), feature_id > 0 '
              'FROM kept.%I ORDER BY 2, 3', name, name || '_objects')
FROM kept.pg3d_generations WHERE finished ORDER BY name \gexec
SQL
}

# check_alive DATABASE WHEN: it reads, exports, generates the same city again, resumes tiles, and refreshes.
check_alive() {
    check_contents "$1" "$2"
    local before found
    before=$(exports "$1")
    sql "$1" -c "SELECT FROM pg3d_core.claim_project('kept')"
    found=$(objects "$1")
    sql "$1" -c 'CALL map.generate_again()'
    check "objects of $1 $2" "${found:-none}" "$(objects "$1")"
    check_contents "$1" "$2, generated again"
    check "exports of $1 $2, generated again" "$(exports "$1")" "$before"
    sql "$1" -c "CALL pg3d_generate_tiles('kept', 'begun', 'domes', source => 'kept.plots', key => 'id', store => 'shapes',
                                          tile_size => 20)"
    check "resumed tiles of $1 $2" "$(differences "$1" begun tiled)" 0
    sql "$1" -c 'DELETE FROM kept.plots WHERE id = 1' -c "SELECT FROM pg3d_refresh('kept', 'refreshed')" \
        -c "SELECT FROM pg3d_generate('kept', 'anew', 'domes', source => 'kept.plots', key => 'id')"
    check "what a refresh left in $1 $2" "$(differences "$1" refreshed anew)" 0
}
