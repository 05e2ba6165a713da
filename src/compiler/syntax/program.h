/* A rule set as a typed syntax tree, and the compiler that makes one. Everything is in the current arena. */
#pragma once

#include "compiler/builtins/builtin.h"
#include "base/dictionary.h"

enum { MAX_SOURCE_BYTES = 1 << 20, MAX_NESTING = 500, MAX_IMPORTS = 100, MAX_MESSAGES = 100 };

typedef struct RuleFile {
    const char *name, *text;
    int depth; /* 0 for the rule set itself, 1 for its imports, and so on */
    bool library;
    const struct Place *imported_at; /* the import in the rule set itself that leads here; NULL at depth 0 */
} RuleFile;

typedef struct Place {
    const RuleFile *file;
    int offset, line;
} Place;

typedef enum TermType {
    TERM_LITERAL, /* `text` spells it; NULL for NULL */
    TERM_CURRENT, /* %s, %p or %v, by its kind */
    TERM_ATTRIBUTE,
    TERM_VARIABLE,
    TERM_CALL, /* operators too */
    TERM_ARRAY,
    TERM_EACH, /* [value FOR text IN items]; once checked, a call of `definition` for each item */
    TERM_AND,
    TERM_OR,
    TERM_NOT,
    TERM_IF,
    TERM_CAST,
    TERM_SQL_CALL
} TermType;

enum { USES_SHAPE = 1, USES_POLYGON = 2, USES_VERTEX = 4, USES_ROW = 8, USES_CHANCE = 16, USES_SQL = 32 };

typedef SEQ(struct Term *) Terms;

/* A function in the user's own schema. */
typedef struct SqlFunction {
    const char *name;   /* qualified and quoted */
    const char **types; /* of its parameters, likewise */
    Kind result;
    bool parallel_safe;
    unsigned oid;
} SqlFunction;

typedef struct Term {
    TermType type;
    Place at;
    const char *text;
    const char *schema; /* of an SQL call */
    const char *label;  /* of a named argument */
    Terms operands;
    int height;

    /* Set by the checker, which also puts a call's operands in the order and types of its parameters. */
    Kind kind;
    int uses;
    bool whole; /* a float that stands for an integer attribute: `params` may give it a fraction */
    const Builtin *builtin;
    struct Definition *definition; /* the attribute, function or rule meant */
    int variable;                  /* its place among the definition's */
    const SqlFunction *sql;
} Term;

typedef enum StepType {
    STEP_OPERATION,
    STEP_NAME,
    STEP_ASSIGN,
    STEP_HAND_DOWN, /* sets an attribute */
    STEP_IF,
    STEP_STOC,
    STEP_SELECT,
    STEP_INLINE,
    STEP_PUSH,
    STEP_POP,
    STEP_NIL
} StepType;

typedef enum Grouping { GROUP_ALL, GROUP_EACH, GROUP_ROW, GROUP_PIECE } Grouping;

typedef SEQ(struct Step *) Steps;

typedef struct Arm {
    Place at;
    Term *test; /* a condition or weight; NULL for ELSE and %rest */
    Grouping grouping;
    Steps steps;
} Arm;

typedef SEQ(Arm) Arms;

typedef struct Step {
    StepType type;
    Place at;
    Term *term;      /* the call, or the value assigned */
    Term *condition; /* an operation's trailing one */
    const char *name;
    int slot;                     /* the variable assigned, or the depth of PUSH or POP */
    struct Definition *attribute; /* handed down */
    Arms arms;
} Step;

/* A selector's arm that only names its polygons, or drops them. There, %s is still the whole working copy. */
static inline bool arm_only_names(const Arm *arm)
{
    StepType type = arm->steps.items[0]->type;
    return arm->steps.count == 1 && (type == STEP_NIL || (type == STEP_NAME && arm->grouping != GROUP_PIECE));
}

/* What an attribute's definition says of it after its value. Each term is a constant. */
typedef struct Hints {
    const Term *least, *most, *step;
    Terms choices;
    const char *group;
    bool hidden;
} Hints;

typedef enum DefinitionType {
    DEFINE_RULE,
    DEFINE_ATTRIBUTE,
    DEFINE_FUNCTION,
    DEFINE_LAYER,
    DEFINE_IMPORT
} DefinitionType;

typedef struct Definition {
    DefinitionType type;
    Place at;
    const char *name;
    Parameters variables; /* its parameters, then its locals */
    int arity;
    Term *value; /* of an attribute or function; a layer's call that loads its source */
    Steps steps;
    const char *written, *description; /* an attribute's value as text, and the comment after it or NULL */
    Terms annotations;                 /* calls, which the checker reads into `hints` */
    Hints hints;
    Kind result; /* a function's, if it is declared */

    struct Definition *overload; /* the next of the same name */
    int order;                   /* among those of its type */
    bool checking, checked, broken;
    int began;         /* its place in the order of checking, from 1 */
    bool recursive;    /* it leads to a function that calls itself */
    bool handed_down;  /* an attribute that a rule sets */
    bool portable;     /* it, and all that it leads to, makes the same of a shape wherever that stands */
    bool hands_down;   /* a rule that sets one */
    Names makes, asks; /* symbols; asking for "*" means any */
    Names inlines;     /* symbols that it derives within INLINE, and so does not make */
    bool by_row;       /* a layer that does the same to each row alone as to all together */
    const char *function, *load_function; /* names of the generated functions */
} Definition;

typedef SEQ(Definition *) Definitions;

typedef struct Message {
    Place at;
    int column; /* in characters, from 1 */
    bool error;
    const char *text;
} Message;

/* What the compiler asks of the database. Each may be NULL. */
typedef struct Surroundings {
    /* Gives the named file its text, if there is one. With `library` set, the project's own do not count. */
    void (*import)(const struct Surroundings *self, RuleFile *file);
    /* The function that takes those arguments, or NULL. */
    const SqlFunction *(*sql_function)(const char *schema, const char *name, const Terms *arguments);
    void *data;
    bool other_encoding;                      /* the text is not UTF-8 */
    const char *(*as_utf8)(const char *text); /* for it then */
} Surroundings;

typedef struct Program {
    const char *name;
    SEQ(const RuleFile *) files;                      /* its own first */
    Definitions rules, attributes, functions, layers; /* attributes come after those they read */
    Dictionary symbols;                               /* to each one's first rule */
    Dictionary attribute_names;
    const Definition *start;
    Terms references[MEANING_COUNT]; /* every argument with a meaning */
    Terms sql_calls;
    Terms tag_patterns; /* the literals that rules look for */
    Names tags_given;   /* as Rule.Tag; a tag that is worked out is "*" */
    bool calls_sql, parallel_unsafe, other_encoding;
    const char *(*as_utf8)(const char *text); /* if other_encoding */
    const char *attribute_function;
    Dictionary
        borrowed; /* for a preview: from a generated function's name to the one that stands in for it */
    SEQ(Message) messages; /* in order of place */
    int errors;
} Program;

/* Parses and checks a rule set. With no errors, compiler/emit/emit.h turns it into PL/pgSQL. */
Program *compile_rules(const char *name, const char *source, const Surroundings *surroundings);

/* Likewise for a project's layer: a successor that begins by loading a source. */
Program *compile_layer(const char *name, const char *source, const Surroundings *surroundings);

/* Of `rules` and its overloads, the one that takes arguments of exactly, or else nearest, those kinds. */
const Definition *rule_taking(const Definition *rules, const Kind *kinds, int count);

/* Adds an error or warning. */
void program_error(Program *program, Place at, const char *format, ...) PRINTF_LIKE(3, 4);
void program_warning(Program *program, Place at, const char *format, ...) PRINTF_LIKE(3, 4);

/* In characters, from 1. */
int place_column(const Program *program, Place at);

/* The message's line of source and, below it, a caret. */
const char *message_excerpt(const Message *message);

/* "; did you mean ...?" with the nearest of `known`, or "" if none is near. */
const char *suggestion(const char *name, const Names *known);
