/* Opening a run, up to where it can derive. */
#pragma once

#include "server/runtime/run.h"

/* Opens the rule set and works out its attributes. Then add layers, and set the CRS. */
Run *run_open(Settings settings);

/* Adds a layer whose rows each start at `start`. */
void run_add_source(Run *run, const char *name, Source *source);

void run_set_srid(Run *run, int srid);

/* Runs a generated function that needs no shape. An error if it fails. */
void run_routine(Run *run, Grammar *grammar, const char *function, Loading *loading);

/* An error if the rules name a texture, model or boundary that is missing. */
void run_require_parts(const Run *run);
