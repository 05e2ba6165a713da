/* The type checker's parts. */
#pragma once

#include "compiler/syntax/parse.h"

typedef struct Checker {
    Program *program;
    const Surroundings *surroundings;
    Dictionary functions;   /* by lower-case name */
    Definition *definition; /* being checked */
    SEQ(int) visible;       /* its variables that are in scope */
    int depth;
    int *attributes_checked;
} Checker;

/* check_steps.c: checks a definition, unless that is done. */
void check_definition(Checker *checker, Definition *definition);

/* check_terms.c */
void check_term(Checker *checker, Term *term);
void check_condition(Checker *checker, Term *term);

/* Reports each of %s, %p, %v in a term that `allowed` lacks. `where` ends the message. */
void restrict_term(Checker *checker, const Term *term, int allowed, const char *where);

char *lower_case(const char *text);

/* overload.c: these take a call whose operands are checked, and convert them to fit. */

/* Finds a built-in function, or operation. */
void resolve_builtin(Checker *checker, Term *call, bool operation);

/* Finds a rule or function among `candidates` and its overloads. */
void resolve_definition(Checker *checker, Term *call, Definition *candidates);

/* Converts terms to the one kind that suits them all. KIND_UNKNOWN, and an error, if there is none. */
Kind unify(Checker *checker, Term **terms, int count, bool *whole);

/* A checked call of a built-in with one argument. */
Term *term_call(BuiltinId id, Term *argument);
