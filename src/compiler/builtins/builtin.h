/*
 * The table of built-ins. Its rows stand in builtins/, a file per topic, and drive the checker, the emitter,
 * the SQL declarations, the reference and the editor's completion:
 *
 *   FUNCTION(id, signature, flags, summary, example expression, its value as text() shows it)
 *   POLYGON_OP(id, signature, flags, summary, example successor)   works on each polygon by itself
 *   SHAPE_OP(id, signature, flags, summary, example successor)     needs the polygons together
 *   VERTEX_OP(id, signature, flags, summary, example successor)    changes one vertex at a time
 *
 * `id` names the SQL function pg3d_core.<id> and the C binding bind_<id> (server/bindings/binding.h). A
 * signature reads `name|alias(parameter type, optional type = default) result`. A default is a literal, or
 * `null` for "not given". The last type may end in `...`: the binding then gets the remaining arguments as
 * one array. After an operation's parentheses stand the tags that it hands out, as in `cut(size float) Top
 * Side`, besides those in a parameter named `tag` or `tags`. Every operation also takes a trailing condition.
 * Examples run on a 10 x 6 m lot, among what test/tools/surroundings.psql sets around it.
 */
#pragma once

#include "compiler/syntax/kind.h"
#include "base/arena.h"

enum { MAX_PARAMETERS = 12 };

typedef enum Role { ROLE_FUNCTION, ROLE_POLYGON_OP, ROLE_SHAPE_OP, ROLE_VERTEX_OP } Role;

enum {
    PURE = 1,     /* the result depends on the arguments alone */
    NULLS = 2,    /* the binding takes NULL arguments */
    CHANCE = 4,   /* draws by chance */
    BY_ROW = 8,   /* reads the source row of the polygon at hand, or else of the shape */
    HIDDEN = 16,  /* for generated code only */
    COUNTS = 32,  /* bounds a loop: 0 or empty, not NULL, once the rule has failed */
    GROWS = 256,  /* extrudes, so that a solid must be kept one: see modelling/solids/growth.h */
    DIRECT = 128, /* its binding reads SQL's arguments itself: see BIND_DIRECT */
    TELLS = 64    /* tells the user something, so it matters even if no symbol follows */
};

/* What an argument stands for, so that a run can prepare. A signature gives these as types. */
typedef enum Meaning {
    MEANS_NOTHING,
    MEANS_SYMBOL,   /* text: the shapes that a context query looks for */
    MEANS_REACH,    /* float: how far it looks */
    MEANS_FIELD,    /* text: of the source row */
    MEANS_TABLE,    /* text: a table that the workers read */
    MEANS_TEXTURE,  /* text */
    MEANS_MODEL,    /* text */
    MEANS_BOUNDARY, /* text */
    MEANING_COUNT
} Meaning;

typedef struct Parameter {
    const char *name;
    Kind kind;
    Meaning meaning;
    const char *fallback; /* the default as written, or NULL */
    bool read;            /* of a rule's variable: some term names it */
} Parameter;

typedef SEQ(Parameter) Parameters;
typedef SEQ(const char *) Names;

typedef struct Builtin {
    const char *id, *topic, *signature, *summary, *example, *expected;
    Role role;
    int flags;
    Names names; /* the rest is read from the signature */
    Parameters parameters;
    Names tags;
    Kind result;
    bool variadic;
} Builtin;

#define BUILTIN(id, ...) BUILTIN_##id,
typedef enum BuiltinId {
#include "builtins.inc"
    BUILTIN_COUNT
} BuiltinId;
#undef BUILTIN

/* BUILTIN_COUNT rows, which live as long as the process. */
const Builtin *builtins(void);

typedef SEQ(const Builtin *) Builtins;

/* Those that rules can call by that name, ignoring case, in the table's order. */
Builtins builtins_named(const char *name);

char *lower_case(const char *text);
