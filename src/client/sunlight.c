/* pg3d sunlight: analyses a generation, stores a painted copy with the results, and exports that. */
#include <stdlib.h>

#include "client/work.h"

#define RESULTS "pg_temp.pg3d_sunlight"

/* Moves the options that are pg3d_paint's out of those for pg3d_sunlight. */
static json_t *paint_arguments(const Invocation *invocation)
{
    json_t *paint = json_pack(
        "{ss ss ss ss ss}", "project", invocation->operands[0], "generation", invocation->operands[1], "name",
        formatted("%s_sunlight", invocation->operands[1]), "results", RESULTS, "color_by",
        json_object_get(invocation->options, "weather") ? "kwh_m2" : "sun_hours");
    if (!paint)
        fail(EXIT_USAGE, "a name is not UTF-8 text");
    const char *keys[] = {"name", "color_by", "low", "high", "colors"};
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (json_object_get(invocation->options, keys[i]))
            json_object_set_new(paint, keys[i], take_option(invocation, keys[i]));
    return paint;
}

static int sunlight(const Invocation *invocation)
{
    json_t *paint = paint_arguments(invocation);
    Work work = work_begin(&(Invocation){invocation->operands, 2, invocation->options}, 1);
    work.unit = "samples";
    double began = seconds_now();
    PGresult *made =
        work_run(&work, "CREATE TABLE " RESULTS " AS SELECT * FROM", "pg3d_sunlight", invocation->options);
    /* The project's owner reads it, who may be another role. No other session can. */
    required(work.jobs[0], PQexec(work.jobs[0], "GRANT SELECT ON " RESULTS " TO PUBLIC"));
    PGresult *range = call(work.jobs[0], "pg3d_paint", paint);

    char *name = formatted("%s", json_string_value(json_object_get(paint, "name")));
    fprintf(invocation->count > 2 ? stderr : stdout,
            "%s.%s: %s polygons, coloured by %s from %.4g to %.4g, %.1f s\n", invocation->operands[0], name,
            PQcmdTuples(made), json_string_value(json_object_get(paint, "color_by")),
            strtod(cell(range, 0, "low"), NULL), strtod(cell(range, 0, "high"), NULL), seconds_now() - began);
    if (invocation->count < 3)
        return EXIT_SUCCESS;
    return export_command.run(
        &(Invocation){(char *[]){invocation->operands[0], name, invocation->operands[2]}, 3, json_object()});
}

const Command sunlight_command = {
    "sunlight",
    "PROJECT GENERATION [OUTPUT]",
    "Works out the sunlight on each polygon, and stores and exports a copy that is coloured by it.",
    "The copy is a generation, whose shapes have the columns area, sun_hours, sky_view and kwh_m2.\n"
    "An OUTPUT is written as by pg3d export. Ctrl-C cancels the analysis and leaves nothing.\n",
    2,
    3,
    (const Option[]){
        {"weather", 0, OPTION_TEXT, "weather", "NAME", "a loaded .epw file, for energy"},
        {"since", 0, OPTION_TEXT, "since", "MOMENT",
         "as in '2030-12-21 00:00+01'; the span is a year unless given"},
        {"until", 0, OPTION_TEXT, "until", "MOMENT", "the span's end"},
        {"spacing", 0, OPTION_TEXT, "spacing", "METRES", "between samples; 2 unless given"},
        {"symbol", 's', OPTION_LIST, "symbols", "NAME", "only polygons of this symbol; may be repeated"},
        {"boundary", 'b', OPTION_TEXT, "boundary", "AREA", "a boundary's name, or EWKT"},
        {"albedo", 0, OPTION_TEXT, "albedo", "SHARE", "of light that the ground reflects; 0.2 unless given"},
        {"ground", 0, OPTION_TEXT, "ground", "TABLE", "the terrain; the rules' own unless given"},
        {"name", 'n', OPTION_TEXT, "name", "NAME", "of the copy; GENERATION_sunlight unless given"},
        {"color-by", 'c', OPTION_TEXT, "color_by", "COLUMN",
         "kwh_m2 with weather, and else sun_hours, unless given"},
        {"low", 0, OPTION_TEXT, "low", "VALUE", "that gets the first colour"},
        {"high", 0, OPTION_TEXT, "high", "VALUE", "that gets the last"},
        {"color", 0, OPTION_LIST, "colors", "COLOR", "of the ramp; may be repeated"},
        {"workers", 0, OPTION_NUMBER, "workers", "N", "parallel workers"},
        {"quiet", 'q', OPTION_FLAG, "quiet", NULL, "show no progress"},
        {0}},
    sunlight};
