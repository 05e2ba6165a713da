/* A project's textures, models and boundaries. The library's textures and models stand behind the project's.
 */
#pragma once

#include "server/runtime/run.h"

/* NULL if the part exists, or else a sentence that says it does not. */
const char *part_missing(const char *project, Meaning meaning, const char *name);

/* An error if the run's rules name a part that is missing. */
void parts_require(const Run *run);

/* A texture's or model's bytes, in the current arena. An error if there is none. */
Bytes part_content(const char *project, Meaning meaning, const char *name);

/* The EWKB of one of the project's boundaries, or of a geometry given as text. */
Bytes boundary_given(const char *project, const char *boundary);

/* One of the project's boundaries, kept for the run. An error if there is none. */
Region *part_boundary(Run *run, const char *name);
