/* Shared by the scanner and parser in grammar/, and their caller. */
#pragma once

#include "compiler/syntax/program.h"

typedef struct Parsing {
    Program *program;
    Place at;        /* of the next byte */
    int first_token; /* says whether this is a rule set or a layer */
    Place last, before_last;
    const char *last_text;
    Definitions definitions;
    Definition *open; /* the one being read, so that an error in it does not make its name unknown */
    Names blocks;     /* the closing words that are owed */
} Parsing;

/* The file's definitions in order. Syntax errors go to the program. */
Definitions parse_file(Program *program, const RuleFile *file, bool layer);

Term *term_new(TermType type, Place at, const char *text, Kind kind);
