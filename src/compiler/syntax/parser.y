%require "3.6"
%define api.pure full
%define api.token.prefix {TOKEN_}
%define api.location.type {Place}
%define parse.error custom
%expect 0
%locations
%param {void *scanner}
%parse-param {Parsing *parsing}

%code requires {
#include "compiler/syntax/parse.h"
#define yyparse rule_yyparse
}

%code provides {
int scan_token(YYSTYPE *value, YYLTYPE *place, void *scanner);
}

%code {
#include <strings.h>

#include "base/bytes.h"

#define yylex scan_token
#define YYLLOC_DEFAULT(current, parts, count) ((current) = YYRHSLOC(parts, (count) ? 1 : 0))

/* A stack of fixed size needs no malloc, and bounds the depth of every later walk over the tree. */
#define YYINITDEPTH (4 * MAX_NESTING)
#define YYMAXDEPTH YYINITDEPTH

static void too_deep(Parsing *parsing, Place at)
{
    program_error(parsing->program, at, "this is nested past the limit of %d levels", MAX_NESTING);
}

#define yyerror(place, scanner, parsing, message) too_deep(parsing, *(place))

static Term *compound(Parsing *parsing, TermType type, Place at, const char *text, Terms operands)
{
    Term *term = term_new(type, at, text, KIND_UNKNOWN);
    term->operands = operands;
    each_item (operand, operands)
        if ((*operand)->height >= term->height)
            term->height = (*operand)->height + 1;
    if (term->height <= MAX_NESTING)
        return term;
    too_deep(parsing, at);
    return term_new(TERM_LITERAL, at, NULL, KIND_UNKNOWN);
}

#define COMPOUND(type, at, text, ...) \
    compound(parsing, type, at, text, \
             (Terms){COPY(Term *, ((Term *[]){__VA_ARGS__}), COUNT_OF(((Term *[]){__VA_ARGS__}))), \
                     COUNT_OF(((Term *[]){__VA_ARGS__})), 0})

static Term *negated(Parsing *parsing, Place at, Term *term)
{
    if (term->type == TERM_LITERAL && (term->kind == KIND_INTEGER || term->kind == KIND_FLOAT) && *term->text != '-')
        return term_new(TERM_LITERAL, at, text_printf("-%s", term->text), term->kind);
    return COMPOUND(TERM_CALL, at, "-", term);
}

static Term *number(Parsing *parsing, Place at, const char *text, Kind kind)
{
    double value = 0;
    if (!text_to_number(text, &value))
        program_error(parsing->program, at, "this number is too large");
    if (kind == KIND_INTEGER && value < 9e18)
        return term_new(TERM_LITERAL, at, text + strspn(text, "0") - (value == 0), kind);
    return term_new(TERM_LITERAL, at, text_of_number(value), KIND_FLOAT);
}

static Step *step_new(StepType type, Place at, Term *term, Arms arms)
{
    return COPY(Step, (&(Step){.type = type, .at = at, .term = term, .arms = arms}), 1);
}

#define STEP(type, at, term) step_new(type, at, term, (Arms){0})

static void define(Parsing *parsing, DefinitionType type, Place at, const char *name, Parameters parameters)
{
    Definition definition = {.type = type, .at = at, .name = name, .variables = parameters,
                             .arity = parameters.count, .broken = true};
    parsing->open = COPY(Definition, &definition, 1);
    parsing->blocks.count = 0;
    seq_push(parsing->definitions, parsing->open);
}

static void finish(Parsing *parsing, Term *value, Steps steps)
{
    parsing->open->value = value;
    parsing->open->steps = steps;
    parsing->open->broken = false;
}

static const char *trimmed(const char *start, const char *end)
{
    start += strspn(start, " \t");
    while (end > start && strchr(" \t\r\n", end[-1]))
        end--;
    return text_copy(start, end - start);
}

/* The definition's semicolon has just been read. */
static void keep_text(Parsing *parsing, Place value, Terms annotations)
{
    const char *end = value.file->text + parsing->last.offset;
    if (*end != ';')
        return;
    parsing->open->written = trimmed(value.file->text + value.offset,
                                     annotations.count ? value.file->text + annotations.items[0]->at.offset : end);
    parsing->open->annotations = annotations;
    const char *comment = end + 1 + strspn(end + 1, " \t");
    if (strncmp(comment, "//", 2) == 0)
        parsing->open->description = trimmed(comment + 2, comment + strcspn(comment, "\r\n"));
}

static void expect_word(Parsing *parsing, Place at, const char *word, const char *expected)
{
    if (strcasecmp(word, expected) != 0)
        program_error(parsing->program, at, "expected --> or := after %s; did you mean %s?", word, expected);
}

static void add_step(Arms *arms, Step *step)
{
    seq_push(arms->items[arms->count - 1].steps, step);
}

/* In `A (weight)% B` the parentheses have been read as A's arguments. */
static void part_symbol_from_weight(Parsing *parsing, Arms *arms, Place at, const char *symbol, Terms weight)
{
    add_step(arms, STEP(STEP_NAME, at, term_new(TERM_CALL, at, symbol, KIND_UNKNOWN)));
    if (weight.count == 1)
        seq_push(*arms, (Arm){.at = weight.items[0]->at, .test = weight.items[0]});
    else
        program_error(parsing->program, at, "%s(...) is a symbol, and no weight", symbol);
}

static Term *each_of(Parsing *parsing, Place at, Term *value, const char *const words[3], Term *items)
{
    if (strcasecmp(words[0], "FOR") != 0 || strcasecmp(words[2], "IN") != 0)
        program_error(parsing->program, at, "write this array as [value FOR name IN items], or with commas");
    return COMPOUND(TERM_EACH, at, words[1], items, value);
}

static Kind kind_written(Parsing *parsing, Place at, const char *type)
{
    static const char *usual[] = {"integer", "float", "double", "numeric", "boolean", "text",
                                  "vector3", "vectorUV", "rgba", "scope", "geometry"};
    Kind kind = kind_named(type);
    if (kind == KIND_UNKNOWN || kind_item(kind) >= KIND_ARGUMENTS) {
        const char *hint = suggestion(type, &(Names){usual, COUNT_OF(usual), 0});
        program_error(parsing->program, at, "unknown type %s%s", type,
                      *hint ? hint : "; the usual ones are integer, float, boolean, text, vector3 and rgba");
        kind = KIND_UNKNOWN;
    }
    return kind;
}
}

%union {
    const char *text;
    Term *term;
    Terms terms;
    Step *step;
    Steps steps;
    Arm arm;
    Arms arms;
    Grouping grouping;
    Parameter parameter;
    Parameters parameters;
}

%token RULE_FILE LAYER_FILE
%token ARROW "-->" ASSIGN ":=" NAMED "=>" CONCAT "||"
%token SHAPE "%s" POLYGON "%p" VERTEX "%v" FLOATING "%f" EACH "%each" ROW "%row" PIECE "%piece" REST "%rest"
%token IF THEN ELSIF ELSE ENDIF STOC ENDSTOC INLINE ENDINLINE PUSH POP NIL AND OR NOT
%token <text> SYMBOL WORD ATTRIBUTE TEXT INTEGER DECIMAL TRUTH COMPARE

%type <text> name type item_type
%type <term> term number argument choice weight
%type <terms> arguments some_arguments annotations
%type <step> step naming target
%type <steps> steps some_steps
%type <arm> selection
%type <arms> branches chances selections parts
%type <grouping> grouping
%type <parameter> parameter
%type <parameters> parameters some_parameters

%left OR
%left AND
%precedence NOT
%nonassoc COMPARE
%left CONCAT
%left '+' '-'
%left '*' '/' '%'
%precedence NEGATE
%precedence '[' FLOATING
%precedence BARE /* a name takes the parenthesis after it, though a weight could begin so */
%precedence '('

%%

file
    : RULE_FILE definitions
    | LAYER_FILE { define(parsing, DEFINE_LAYER, @1, parsing->program->name, (Parameters){0}); }
      steps optional_end { finish(parsing, NULL, $steps); }
    ;

optional_end: %empty | ';' ;

definitions
    : %empty
    | definitions definition ';'
    | definitions error ';' { if (parsing->open) parsing->open->broken = true; yyerrok; }
    ;

definition
    : name parameters ARROW { define(parsing, DEFINE_RULE, @1, $1, $2); } steps { finish(parsing, NULL, $steps); }
    | name parameters ASSIGN { define(parsing, $2.capacity ? DEFINE_FUNCTION : DEFINE_ATTRIBUTE, @1, $1, $2); }
      term annotations { finish(parsing, $term, (Steps){0}); keep_text(parsing, @term, $annotations); }
    | name '(' some_parameters ')' type ASSIGN
      { define(parsing, DEFINE_FUNCTION, @1, $1, $3); parsing->open->result = kind_written(parsing, @5, $5); }
      term { finish(parsing, $term, (Steps){0}); }
    | name name ARROW { expect_word(parsing, @1, $1, "layer"); define(parsing, DEFINE_LAYER, @2, $2, (Parameters){0}); }
      steps { finish(parsing, NULL, $steps); }
    | name TEXT { expect_word(parsing, @1, $1, "import"); define(parsing, DEFINE_IMPORT, @2, $2, (Parameters){0}); }
    ;

name: WORD | SYMBOL ;

annotations
    : %empty { $$ = (Terms){0}; }
    | annotations WORD '(' arguments ')' { $$ = $1; seq_push($$, compound(parsing, TERM_CALL, @2, $2, $4)); }
    ;

/* Empty parentheses are told from none by their capacity. */
parameters
    : %empty { $$ = (Parameters){0}; }
    | '(' ')' { $$ = (Parameters){NEW(Parameter), 0, 1}; }
    | '(' some_parameters ')' { $$ = $2; }
    ;

some_parameters
    : parameter { $$ = (Parameters){0}; seq_push($$, $1); }
    | some_parameters ',' parameter { $$ = $1; seq_push($$, $3); }
    ;

parameter
    : name type { $$ = (Parameter){.name = $1, .kind = kind_written(parsing, @2, $2)}; }
    | name { $$ = (Parameter){.name = $1};
             program_error(parsing->program, @1, "parameter %s needs a type, as in %s float", $1, $1); }
    ;

type
    : item_type
    | item_type '[' ']' { $$ = text_printf("%s[]", $1); }
    ;

item_type
    : name
    | name name { $$ = text_printf("%s %s", $1, $2); }
    ;

steps
    : %empty { $$ = (Steps){0}; }
    | steps step { $$ = $1; seq_push($$, $2); }
    ;

some_steps
    : step { $$ = (Steps){0}; seq_push($$, $1); }
    | some_steps step { $$ = $1; seq_push($$, $2); }
    ;

step
    : target
    | WORD '(' arguments ')' { $$ = STEP(STEP_OPERATION, @1, compound(parsing, TERM_CALL, @1, $1, $3)); }
    | WORD ASSIGN term { $$ = STEP(STEP_ASSIGN, @1, $3); $$->name = $1; }
    | ATTRIBUTE ASSIGN term { $$ = STEP(STEP_HAND_DOWN, @1, $3); $$->name = $1; }
    | WORD %prec BARE { $$ = STEP(STEP_NIL, @1, NULL);
             program_error(parsing->program, @1, "%s is no symbol, which starts with a capital, "
                           "and no operation, which ends in parentheses", $1); }
    | PUSH { $$ = STEP(STEP_PUSH, @1, NULL); }
    | POP { $$ = STEP(STEP_POP, @1, NULL); }
    | branches endif { $$ = step_new(STEP_IF, @1, NULL, $1); }
    | branches ELSE steps endif { seq_push($1, (Arm){.at = @2, .steps = $3}); $$ = step_new(STEP_IF, @1, NULL, $1); }
    | chances endstoc { $$ = step_new(STEP_STOC, @1, NULL, $1); }
    | chances ELSE steps endstoc { seq_push($1, (Arm){.at = @2, .steps = $3}); $$ = step_new(STEP_STOC, @1, NULL, $1); }
    | '{' selections '}' { $$ = step_new(STEP_SELECT, @1, NULL, $2); }
    | inline parts endinline { $$ = step_new(STEP_INLINE, @1, NULL, $2); }
    ;

inline: INLINE { seq_push(parsing->blocks, "ENDINLINE"); } ;
endinline: ENDINLINE { parsing->blocks.count--; } ;
if: IF { seq_push(parsing->blocks, "ENDIF"); } ;
endif: ENDIF { parsing->blocks.count--; } ;
stoc: STOC { seq_push(parsing->blocks, "ENDSTOC"); if (parsing->blocks.count >= MAX_NESTING) { too_deep(parsing, @1); YYABORT; } } ;
endstoc: ENDSTOC { parsing->blocks.count--; } ;

target
    : naming
    | NIL { $$ = STEP(STEP_NIL, @1, NULL); }
    ;

naming
    : SYMBOL %prec BARE { $$ = STEP(STEP_NAME, @1, term_new(TERM_CALL, @1, $1, KIND_UNKNOWN)); }
    | SYMBOL '(' arguments ')' { $$ = STEP(STEP_NAME, @1, compound(parsing, TERM_CALL, @1, $1, $3)); }
    ;

branches
    : if term THEN steps { $$ = (Arms){0}; seq_push($$, (Arm){.at = @1, .test = $2, .steps = $4}); }
    | branches ELSIF term THEN steps { $$ = $1; seq_push($$, (Arm){.at = @2, .test = $3, .steps = $5}); }
    ;

/* Flat, since only the % after it tells a weight from a step. */
chances
    : stoc weight '%' { $$ = (Arms){0}; seq_push($$, (Arm){.at = @2, .test = $2}); }
    | chances weight '%' { $$ = $1; seq_push($$, (Arm){.at = @2, .test = $2}); }
    | chances SYMBOL '(' arguments ')' '%' { $$ = $1; part_symbol_from_weight(parsing, &$$, @2, $2, $4); }
    | chances step { $$ = $1; add_step(&$$, $2); }
    ;

weight
    : number
    | ATTRIBUTE { $$ = term_new(TERM_ATTRIBUTE, @1, $1, KIND_UNKNOWN); }
    | WORD { $$ = term_new(TERM_VARIABLE, @1, $1, KIND_UNKNOWN); }
    | WORD '(' arguments ')' { $$ = compound(parsing, TERM_CALL, @1, $1, $3); }
    | '(' term ')' { $$ = $2; }
    ;

parts
    : steps { $$ = (Arms){0}; seq_push($$, (Arm){.at = @1, .steps = $1}); }
    | parts ',' steps { $$ = $1; seq_push($$, (Arm){.at = @2, .steps = $3}); }
    ;

selections
    : selection { $$ = (Arms){0}; seq_push($$, $1); }
    | selections ',' selection { $$ = $1; seq_push($$, $3); }
    ;

selection
    : term grouping ':' some_steps { $$ = (Arm){.at = @1, .test = $1, .grouping = $2, .steps = $4}; }
    | REST grouping ':' some_steps { $$ = (Arm){.at = @1, .grouping = $2, .steps = $4}; }
    ;

grouping
    : %empty { $$ = GROUP_ALL; }
    | EACH { $$ = GROUP_EACH; }
    | ROW { $$ = GROUP_ROW; }
    | PIECE { $$ = GROUP_PIECE; }
    ;

arguments
    : %empty { $$ = (Terms){0}; }
    | some_arguments
    ;

some_arguments
    : argument { $$ = (Terms){0}; seq_push($$, $1); }
    | some_arguments ',' argument { $$ = $1; seq_push($$, $3); }
    ;

argument
    : term
    | name NAMED term { $$ = $3; $$->label = $1; }
    ;

number
    : INTEGER { $$ = number(parsing, @1, $1, KIND_INTEGER); }
    | DECIMAL { $$ = number(parsing, @1, $1, KIND_FLOAT); }
    ;

choice
    : term THEN term ELSE term { $$ = COMPOUND(TERM_IF, @1, NULL, $1, $3, $5); }
    | term THEN term ELSIF choice { $$ = COMPOUND(TERM_IF, @1, NULL, $1, $3, $5); }
    ;

term
    : number
    | TEXT { $$ = term_new(TERM_LITERAL, @1, $1, KIND_TEXT); }
    | TRUTH { $$ = term_new(TERM_LITERAL, @1, $1, KIND_BOOLEAN); }
    | SHAPE { $$ = term_new(TERM_CURRENT, @1, "%s", KIND_SHAPE); }
    | POLYGON { $$ = term_new(TERM_CURRENT, @1, "%p", KIND_POLYGON); }
    | VERTEX { $$ = term_new(TERM_CURRENT, @1, "%v", KIND_VERTEX); }
    | FLOATING { $$ = COMPOUND(TERM_CALL, @1, "%f", term_new(TERM_LITERAL, @1, "1", KIND_FLOAT)); }
    | term FLOATING { $$ = COMPOUND(TERM_CALL, @1, "%f", $1); }
    | ATTRIBUTE { $$ = term_new(TERM_ATTRIBUTE, @1, $1, KIND_UNKNOWN); }
    | name %prec BARE { $$ = term_new(TERM_VARIABLE, @1, $1, KIND_UNKNOWN); }
    | name '(' arguments ')' { $$ = compound(parsing, TERM_CALL, @1, $1, $3); }
    | name '.' name '(' arguments ')' { $$ = compound(parsing, TERM_SQL_CALL, @1, $3, $5); $$->schema = $1; }
    | '[' arguments ']' { $$ = compound(parsing, TERM_ARRAY, @1, NULL, $2); }
    | '[' term name name name term ']' { $$ = each_of(parsing, @1, $2, (const char *[]){$3, $4, $5}, $6); }
    | term '[' term ']' { $$ = COMPOUND(TERM_CALL, @2, "[]", $1, $3); }
    | '(' term ')' { $$ = $2; }
    | if choice endif { $$ = $2; }
    | term OR term { $$ = COMPOUND(TERM_OR, @2, "OR", $1, $3); }
    | term AND term { $$ = COMPOUND(TERM_AND, @2, "AND", $1, $3); }
    | NOT term { $$ = COMPOUND(TERM_NOT, @1, "NOT", $2); }
    | term COMPARE term { $$ = COMPOUND(TERM_CALL, @2, $2, $1, $3); }
    | term CONCAT term { $$ = COMPOUND(TERM_CALL, @2, "||", $1, $3); }
    | term '+' term { $$ = COMPOUND(TERM_CALL, @2, "+", $1, $3); }
    | term '-' term { $$ = COMPOUND(TERM_CALL, @2, "-", $1, $3); }
    | term '*' term { $$ = COMPOUND(TERM_CALL, @2, "*", $1, $3); }
    | term '/' term { $$ = COMPOUND(TERM_CALL, @2, "/", $1, $3); }
    | term '%' term { $$ = COMPOUND(TERM_CALL, @2, "%", $1, $3); }
    | '-' term %prec NEGATE { $$ = negated(parsing, @1, $2); }
    | '+' number { $$ = $2; }
    ;

%%

Term *term_new(TermType type, Place at, const char *text, Kind kind)
{
    return COPY(Term, (&(Term){.type = type, .at = at, .text = text, .kind = kind}), 1);
}

static bool expects(const yypcontext_t *context, yysymbol_kind_t symbol)
{
    yysymbol_kind_t expected[YYNTOKENS];
    for (int i = yypcontext_expected_tokens(context, expected, YYNTOKENS); i > 0; i--)
        if (expected[i - 1] == symbol)
            return true;
    return false;
}

static const char *advice(const yypcontext_t *context, const Parsing *parsing)
{
    yysymbol_kind_t found = yypcontext_token(context);
    if (found == YYSYMBOL_ARROW || found == YYSYMBOL_ASSIGN)
        return "is a semicolon missing before this definition?";
    if (found == YYSYMBOL_COMPARE && expects(context, YYSYMBOL_CONCAT))
        return "join two comparisons with AND";
    if (expects(context, YYSYMBOL_INTEGER) && expects(context, YYSYMBOL_TEXT))
        return "expected a value";
    static const char *const wanted[] = {"')'", "']'", "'}'", "':'", "THEN", "-->", "'%'"};
    for (int i = 0; i < COUNT_OF(wanted); i++)
        for (int symbol = 0; symbol < YYNTOKENS; symbol++) {
            const char *name = yysymbol_name(symbol);
            if (strcmp(name, wanted[i]) == 0 && expects(context, symbol) &&
                (wanted[i][1] != '%' || !(expects(context, YYSYMBOL_OR) || expects(context, YYSYMBOL_PUSH))))
                return name[1] == '}' && *parsing->last_text == ':' ? "is a comma missing before this arm?"
                                                                    : text_printf("expected %s", name);
        }
    if (parsing->blocks.count)
        return text_printf("is %s missing?", expects(context, YYSYMBOL_OR) && expects(context, YYSYMBOL_ELSIF)
                                                 ? "ELSE" : parsing->blocks.items[parsing->blocks.count - 1]);
    if (found == YYSYMBOL_YYEOF)
        return "is a semicolon missing?";
    return expects(context, YYSYMBOL_PUSH) ? "expected an operation, a symbol or a semicolon"
           : expects(context, YYSYMBOL_OR) ? "expected an operator or a semicolon" : "expected a name";
}

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, Parsing *parsing)
{
    (void)scanner;
    bool end = yypcontext_token(context) == YYSYMBOL_YYEOF;
    program_error(parsing->program, end ? parsing->before_last : parsing->last, "unexpected %s; %s",
                  end ? "end of the text" : parsing->last_text, advice(context, parsing));
    return 0;
}
