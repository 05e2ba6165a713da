/* A compiled rule set or layer, as a run uses it. */
#pragma once

#include "server/project/compile.h"

typedef struct Grammar {
    const Program *program;
    Oid namespace;
    FmgrInfo *rules, *functions; /* each looked up when first needed */
    struct Val *attributes;      /* a run works these out */
    MemoryContext memory;
} Grammar;

/*
 * Finds a project's layer, or a rule set of the project or else the library, and locks it against being
 * recompiled. It reads no table. One from an older compiler is recompiled if `may_write`, or else an error.
 */
Grammar *grammar_open(const char *project, const char *name, bool layer, bool may_write);

bool grammar_has_layer(const char *project, const char *name);

/* The generated function of a rule, or of one of the rule set's own functions. */
FmgrInfo *grammar_function(Grammar *grammar, const Definition *definition);

/* One that takes only a shape. */
FmgrInfo *grammar_routine(Grammar *grammar, const char *name);
