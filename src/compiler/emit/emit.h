/* Turns a checked program into PL/pgSQL. */
#pragma once

#include "compiler/syntax/program.h"
#include "base/bytes.h"

/* One function to create. Nothing in it names the schema that it goes into. */
typedef struct Routine {
    const char *name;
    const char *parameters; /* with their names */
    const char *types;      /* without */
    const char *result;
    const char *body;
} Routine;

typedef SEQ(Routine) Routines;

Routines emit_program(const Program *program);

/* A string constant that means the same under any standard_conforming_strings. */
void put_sql_text(Bytes *out, const char *text);
