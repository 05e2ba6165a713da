/* A compiled rule set or layer, as a run uses it. */
#pragma once

#include "server/runtime/value.h"

#include "compiler/emit/emit.h"

/* The schema of the built-ins and the library. */
#define LIBRARY "pg3d_core"

typedef struct Grammar {
    const Program *program;
    Oid namespace;
    FmgrInfo *rules, *functions; /* each looked up when first needed */
    Val *attributes;
    MemoryContext memory;
} Grammar;

/*
 * Finds a project's layer, or a rule set of the project or else the library, and locks it against being
 * recompiled. It reads no table. One from an older compiler is recompiled if `may_write`, or else an error.
 */
Grammar *grammar_open(const char *project, const char *name, bool layer, bool may_write);

/* The generated function of a rule, or of one of the rule set's own functions. */
FmgrInfo *grammar_function(Grammar *grammar, const Definition *definition);

/* One that takes only a shape. */
FmgrInfo *grammar_routine(Grammar *grammar, const char *name);

/* The value of a constant or an attribute; NULL for a term that must be run to be known. */
const Val *grammar_constant(const Grammar *grammar, const Term *term);

/*
 * compile.c. A compiled rule set is complete in its functions: one of them, its manifest, returns its source
 * and imports as {fingerprint, source, then for each import: request, "library" or "project", source}.
 */
const char *manifest_name(const char *name, bool layer);

/* Compiles a manifest's source again. NULL if that no longer gives the functions that were created. */
const Program *program_of_manifest(const char *name, bool layer, const Names *manifest);

/* sql_calls.c: for Surroundings. */
const SqlFunction *find_sql_function(const char *schema, const char *name, const Terms *arguments);
