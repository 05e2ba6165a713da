/* pg3d generate and pg3d refresh. */
#include <stdlib.h>

#include "client/work.h"

/* One connection plans, or finds the run to resume; then all take tiles until none is left. */
static PGresult *generate_tiles(Work *work, json_t *arguments)
{
    json_t *generation = json_pack("{sO sO}", "project", json_object_get(arguments, "project"), "generation",
                                   json_object_get(arguments, "generation"));
    Work planning = *work;
    planning.count = 1;
    json_object_set_new(arguments, "max_tiles", json_integer(0));
    work_run(&planning, "CALL", "pg3d_generate_tiles", arguments);

    json_object_del(arguments, "max_tiles");
    json_object_del(arguments, "replace");
    if (work->count > 1 && !json_object_get(arguments, "workers"))
        json_object_set_new(arguments, "workers", json_integer(0));
    work->tiled = generation;
    hide_notes = true; /* a job that comes late is told that the generation is finished */
    work_run(work, "CALL", "pg3d_generate_tiles", arguments);
    return call(work->jobs[0], "pg3d_get_generation", generation);
}

static int generate(const Invocation *invocation)
{
    const json_t *asked = take_option(invocation, "jobs");
    json_int_t jobs = asked ? json_integer_value(asked) : 1;
    if (jobs < 1 || jobs > MAX_JOBS)
        fail(EXIT_USAGE, "--jobs takes a number from 1 to %d", MAX_JOBS);
    Work work = work_begin(invocation, (int)jobs);
    double began = seconds_now();
    PGresult *summary = asked || json_object_get(invocation->options, "tile_size")
                            ? generate_tiles(&work, invocation->options)
                            : work_run(&work, "SELECT * FROM", "pg3d_generate", invocation->options);
    printf("%s.%s: %lld features, %lld shapes, %lld polygons, %lld problems, SRID %lld, %.1f s\n",
           invocation->operands[0], invocation->operands[1], number_in(summary, "features"),
           number_in(summary, "shapes"), number_in(summary, "polygons"), number_in(summary, "problems"),
           number_in(summary, "srid"), seconds_now() - began);
    return EXIT_SUCCESS;
}

const Command generate_command = {
    "generate",
    "PROJECT GENERATION RULES",
    "Derives a city and stores it.",
    "Ctrl-C cancels it and leaves nothing. With --jobs or --tile-size it commits a tile at a time,\n"
    "and the same command, without --replace, resumes it.\n",
    3,
    3,
    (const Option[]){
        {"source", 's', OPTION_TEXT, "source", "TABLE", "its rows start at the first rule"},
        {"layer", 'l', OPTION_LIST, "layers", "NAME", "run only this layer; may be repeated"},
        {"start", 0, OPTION_TEXT, "start", "SYMBOL", "start at this rule instead"},
        {"param", 'a', OPTION_PAIRS, "params", "NAME=VALUE", "set an attribute; a list is JSON, as in [1,2]"},
        {"boundary", 'b', OPTION_TEXT, "boundary", "AREA", "a boundary's name, or EWKT"},
        {"seed", 0, OPTION_NUMBER, "seed", "N", "for chance; 0 unless given"},
        {"key", 'k', OPTION_TEXT, "key", "COLUMN", "the rows' lasting key; or an expression"},
        {"geom", 0, OPTION_TEXT, "geom", "COLUMN", "the geometry column, among several"},
        {"z-unit", 0, OPTION_TEXT, "z_unit", "UNIT", "of the source's Z: m, ft, us-ft..."},
        {"srid", 0, OPTION_NUMBER, "srid", "N", "the result's CRS, in metres"},
        {"max-iterations", 0, OPTION_NUMBER, "max_iterations", "N", "stop the derivation there"},
        {"store", 0, OPTION_TEXT, "store", "WHAT", "all, shapes or merged"},
        {"trace", 0, OPTION_FLAG, "trace", NULL, "keep the whole derivation tree"},
        {"on-problem", 0, OPTION_TEXT, "on_problem", "WHAT", "record, or error"},
        {"replace", 'r', OPTION_FLAG, "replace", NULL, "replace the generation if it exists"},
        {"workers", 0, OPTION_NUMBER, "workers", "N", "parallel workers for each connection"},
        {"jobs", 'j', OPTION_NUMBER, "jobs", "N", "share tiles among N connections"},
        {"tile-size", 0, OPTION_TEXT, "tile_size", "METRES", "the side of a tile"},
        {"quiet", 'q', OPTION_FLAG, "quiet", NULL, "show no progress"},
        {0}},
    generate};

static int refresh(const Invocation *invocation)
{
    Work work = work_begin(invocation, 1);
    PGresult *changes = work_run(&work, "SELECT * FROM", "pg3d_refresh", invocation->options);
    printf("%s.%s: %lld added, %lld changed, %lld deleted, %lld rederived\n", invocation->operands[0],
           invocation->operands[1], number_in(changes, "added"), number_in(changes, "changed"),
           number_in(changes, "deleted"), number_in(changes, "rederived"));
    return EXIT_SUCCESS;
}

const Command refresh_command = {
    "refresh",
    "PROJECT GENERATION",
    "Brings a generation up to date with its sources.",
    "",
    2,
    2,
    (const Option[]){{"key", 'k', OPTION_LIST, "keys", "VALUE", "look only at this row; may be repeated"},
                     {"workers", 0, OPTION_NUMBER, "workers", "N", "parallel workers"},
                     {"quiet", 'q', OPTION_FLAG, "quiet", NULL, "show no progress"},
                     {0}},
    refresh};
