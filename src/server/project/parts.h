/* A project's textures, models and boundaries. The library's textures and models stand behind the project's.
 */
#pragma once

#include "server/pg/module.h"

#include "compiler/builtins/builtin.h"

/* NULL if the part exists, or else a sentence that says it does not. */
const char *part_missing(const char *project, Meaning meaning, const char *name);

/* Likewise, for many names. */
Names part_names(const char *project, Meaning meaning);
const char *part_missing_among(const Names *known, const char *project, Meaning meaning, const char *name);
/* A texture's or model's bytes, in the current arena. An error if there is none. */
Bytes part_content(const char *project, Meaning meaning, const char *name);

/* The EWKB of one of the project's boundaries, or of a geometry given as text. */
Bytes boundary_given(const char *project, const char *boundary);
