/* The emitter's parts. */
#pragma once

#include "compiler/syntax/program.h"
#include "base/bytes.h"

/* A call of a function whose value is being written in its place. */
typedef struct Expansion {
    const Term *call;
    const struct Expansion *outer;
} Expansion;

/* The rule set's own functions that generated code calls. Those that are always expanded need no routine. */
typedef struct Invoked {
    Definitions functions;
    bool *listed; /* for each of the program's */
} Invoked;

typedef struct Emitter {
    const Definition *definition;
    Invoked *invoked;
    Bytes body, declarations;
    Dictionary declared;
    Names steps; /* calls that are not yet written: they will share a statement */
    int indent;
    bool in_loop; /* over polygons: `p` is the one at hand */
    bool keeping; /* the value outlasts the step, so %s must be a copy */
    int hoisted;
    int nesting;       /* of successors within selectors and INLINE */
    const char *taken; /* within an arm: the first polygon of its group, which is %p outside a loop */
    const Expansion *expansion;
} Emitter;

/* lines.c */

/* Writes a line of its own, after the steps so far. */
void put_line(Emitter *emitter, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds a call that is made for its effect. */
void put_step(Emitter *emitter, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writes the steps so far as the routine's last statement. */
void put_return(Emitter *emitter);

/* Returns `name`. */
const char *declare(Emitter *emitter, const char *name, Kind kind);

/* Indents, and stops doing so. */
void begin_block(Emitter *emitter);
void end_block(Emitter *emitter);

/* One way through an IF: its lines, and the steps after them. */
typedef struct Branch {
    const char *condition; /* NULL for ELSE */
    Bytes body;
    Names steps;
} Branch;

/* What is put between these two is kept apart. The first gives what the second needs, and that the branch. */
Branch begin_branch(Emitter *emitter, const char *condition);
Branch end_branch(Emitter *emitter, Branch outer);

/* As one step, if they are only steps. */
void put_branches(Emitter *emitter, const Branch *branches, int count);

/* Over the picked polygons of `shape`. */
void begin_loop(Emitter *emitter, const char *shape);
void end_loop(Emitter *emitter);

/* selections.c */
bool varies_by_polygon(const Term *term);

/* Works out, before a loop, the parts of a term that read the whole shape. Returns the term to use in it. */
Term *hoisted(Emitter *emitter, Term *term);

/* An expression for the working copy with the polygons that meet `condition` picked. NULL picks all. */
const char *selection(Emitter *emitter, Term *condition);

/* terms.c */

/* With `typed`, a constant carries its type. */
const char *sql_of_term(Emitter *emitter, const Term *term, bool typed);

/* Likewise for a value that outlasts its step. */
const char *sql_of_kept(Emitter *emitter, const Term *term);

/* NULL fails the rule. */
const char *sql_of_condition(Emitter *emitter, const Term *condition);

/* The operands, each after ", ". */
const char *sql_of_arguments(Emitter *emitter, const Term *call);

/* The operands as one value, for a rule or function. */
const char *sql_of_passing(Emitter *emitter, const Term *call);

const char *sql_of_variable(const Definition *definition, int slot);

/* The last argument of a built-in that draws by chance or reads a row, after ", "; or "". */
const char *sql_of_at_hand(const Emitter *emitter);
