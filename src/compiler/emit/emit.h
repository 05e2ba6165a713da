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

/* The rest is shared by the emitter's two files. */

typedef struct Emitter {
    const Definition *definition;
    Bytes body, declarations;
    Dictionary declared;
    int indent;
    bool in_loop; /* over polygons: `p` is the one at hand */
    int hoisted;
    int nesting;       /* of successors within selectors and INLINE */
    const char *taken; /* within an arm: the first polygon of its group, which is %p outside a loop */
} Emitter;

/* With `typed`, a constant carries its type. */
const char *sql_of_term(Emitter *emitter, const Term *term, bool typed);

/* The operands, each after ", ". */
const char *sql_of_arguments(Emitter *emitter, const Term *call);

/* The operands as one value, for a rule or function. */
const char *sql_of_passing(Emitter *emitter, const Term *call);

const char *sql_of_variable(const Definition *definition, int slot);

/* The last argument of a built-in that draws by chance or reads a row, after ", "; or "". */
const char *sql_of_at_hand(const Emitter *emitter);
