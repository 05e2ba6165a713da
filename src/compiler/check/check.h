/* The type checker's parts. */
#pragma once

#include "compiler/syntax/parse.h"

enum { OF_SHAPE = USES_SHAPE | USES_ROW, OF_POLYGON = OF_SHAPE | USES_POLYGON };

typedef struct Checker {
    Program *program;
    const Surroundings *surroundings;
    Dictionary functions;   /* by lower-case name */
    Definition *definition; /* being checked */
    SEQ(int) visible;       /* its variables that are in scope */
    int depth;
    int *attributes_checked, *begun;
    int attribute_began;        /* of the innermost attribute that is being checked; 0 if there is none */
    int allowed;                /* what a step may read, other than an operation: more in some arms */
    bool inlining;              /* within INLINE */
    const struct Tag *own_tags; /* those that the successor has handed out so far */
    const Term *condition;      /* taken from the operation that is being resolved */
} Checker;

/* definitions.c */

/* Checks a definition, unless that is done. */
void check_definition(Checker *checker, Definition *definition);

/* Checks what a term refers to, and says whether its value can be used. */
bool check_referent(Checker *checker, const Term *term, Definition *definition);

/* Gives a call the type of the function that it resolved to, and all that this reads. */
void check_function_call(Checker *checker, Term *call);

/* [value FOR name IN items] */
void check_each(Checker *checker, Term *term);

bool names_hold(const Names *names, const char *name);

/* Adds those of `more` that `names` lacks. */
void names_include(Names *names, const Names *more);

/* steps.c */
void check_rule(Checker *checker, Definition *rule);
void check_layer(Checker *checker, Definition *layer);

/* attributes.c */
void check_attribute_definition(Checker *checker, Definition *attribute);
void check_attribute(Checker *checker, Term *term);
void check_hand_down(Checker *checker, Step *step);

/* tags.c */

/* Notes the tags that a checked operation or INLINE hands out. */
void note_tags(Checker *checker, const Step *step);

/* Makes a bare tag in a checked call of hasTag the rule's own, if the rule has handed it out. */
void check_tag_test(Checker *checker, Term *call);

/* The tags of both, where `more` has grown from `common`. */
const struct Tag *tags_of_either(const struct Tag *tags, const struct Tag *more, const struct Tag *common);

/* portable.c: sets `portable`. */
void find_portable(const Program *program);

/* slips.c: warns of what is legal, and can hardly be meant. */
void warn_of_slips(Program *program);

/* terms.c */
void check_term(Checker *checker, Term *term);
void check_condition(Checker *checker, Term *term);

/* Reports each of %s, %p, %v in a term that `allowed` lacks. `where` ends the message. */
void restrict_term(Checker *checker, const Term *term, int allowed, const char *where);

/* Reports a bare `null` or `[]` where nothing gives it a type. */
void require_type(Checker *checker, Term *term);

/* overload.c: these take terms whose operands are checked, and convert them to fit. */

/* Finds a built-in function, or operation. */
void resolve_builtin(Checker *checker, Term *call, bool operation);

/* Finds a rule or function among `candidates` and its overloads. */
void resolve_definition(Checker *checker, Term *call, Definition *candidates);

/* Converts terms to the one kind that suits them all. KIND_UNKNOWN, and an error, if there is none. */
Kind unify(Checker *checker, Term **terms, int count, bool *whole);

/* Converts a term to the kind that `what` has, or reports that it cannot be. */
Term *term_as(Checker *checker, Term *term, Kind kind, const char *what);

/* A checked call of a built-in with one argument. */
Term *term_call(BuiltinId id, Term *argument);
