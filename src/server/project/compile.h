#pragma once

#include "server/pg/module.h"

#include "compiler/emit/emit.h"

/* The schema of the built-ins and the library. */
#define LIBRARY "pg3d_core"

/*
 * A compiled rule set is complete in its functions: one of them, its manifest, returns its source
 * and imports as {fingerprint, source, then for each import: request, "library" or "project", source}.
 */
const char *manifest_name(const char *name, bool layer);

/* A preview's manifest goes on with {"=" and a function's name, "library" or "project", the one to call
 * instead}. */
typedef struct Borrowed {
    const char *function;
    bool library;
} Borrowed;

/* Compiles a manifest's source again. NULL if that no longer gives the functions that were created. */
const Program *program_of_manifest(const char *name, bool layer, const Names *manifest);

/* Compiles text that has no name and is not stored. Without a project, it imports only from the library. */
Program *compile_draft(const char *project, const char *source, bool layer);

/* Raises the program's errors, if it has any. */
void raise_compile_errors(const Program *program);
