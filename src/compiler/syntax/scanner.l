%top{
#include "compiler/syntax/parse.h"
#include "base/bytes.h"
#include "parser.h"
}

%{
static void advance(Parsing *parsing, const char *text, int length, Place *token)
{
    *token = parsing->at;
    parsing->at.offset += length;
    for (int i = 0; i < length; i++)
        parsing->at.line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
}

static const char *unquoted(const char *text, int length)
{
    char *plain = text_copy(text, length), *next = plain;
    for (int i = 1; i < length - 1; i += 1 + (text[i] == '\''))
        *next++ = text[i];
    *next = '\0';
    return plain;
}

/* Outside ASCII capitals are not told from small letters, but no symbol is followed by :=. */
static bool names_value(const Parsing *parsing, const char *word)
{
    const char *after = parsing->at.file->text + parsing->at.offset;
    return (unsigned char)*word >= 0x80 && strncmp(after + strspn(after, " \t\r\n"), ":=", 2) == 0;
}

#define YY_USER_ACTION advance(yyextra, yytext, yyleng, yylloc);
#define YY_FATAL_ERROR(message) refuse(FAULT_MEMORY, "%s", message)
#define YY_DECL static int next_token(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, yyscan_t yyscanner)
#define TOKEN(type) return yylval->text = text_copy(yytext, yyleng), type
#define MISTAKE(...) return program_error(yyextra->program, *yylloc, __VA_ARGS__), TOKEN_YYerror
%}

%option reentrant bison-bridge bison-locations extra-type="Parsing *" prefix="rule_yy"
%option 8bit never-interactive nodefault noinput nounput noyywrap warn

/* Any character outside ASCII is a letter, but for the spaces and punctuation of Latin-1, U+2000 to U+27FF,
 * the ideographic space and the byte-order mark. */
tail    [\x80-\xbf]
foreign [\xc3-\xdf]{tail}|\xc2[\xaa\xb5\xba]|[\xe0\xe1\xe4-\xee]{tail}{2}|\xe2[\xb0-\xbf]{tail}|\xe3[\x81-\xbf]{tail}|\xef[\x80-\xba\xbc-\xbf]{tail}|[\xf0-\xf4]{tail}{3}
letter  [A-Za-z0-9_]|{foreign}
space   [ \t\f\v\n]|\r\n?|\xc2\xa0|\xe2\x80[\x80-\x8b\xaf]|\xe3\x80\x80|\xef\xbb\xbf
curly   \xe2\x80[\x98-\x9f]
quoted  [^\"\xe2\r\n]*
digits  [0-9]+

/* In another encoding every byte outside ASCII is a letter, as it is in SQL. */
%s OTHER_ENCODING
byte    [A-Za-z0-9_\x80-\xff]

%%

    BEGIN(yyextra->program->other_encoding ? OTHER_ENCODING : INITIAL);

{space}             ;
"//"[^\r\n]*        ;

"-->"|"\xe2\x86\x92" return TOKEN_ARROW;
":="                return TOKEN_ASSIGN;
"=>"                return TOKEN_NAMED;
"!="                return yylval->text = "<>", TOKEN_COMPARE;
"<>"|"<="|">="|[<>=] TOKEN(TOKEN_COMPARE);
"||"                return TOKEN_CONCAT;
[-+*/%(){}\[\],;:.] return yytext[0];

"%s"                return TOKEN_SHAPE;
"%p"                return TOKEN_POLYGON;
"%v"                return TOKEN_VERTEX;
"%f"                return TOKEN_FLOATING;
(?i:%each)          return TOKEN_EACH;
(?i:%row)           return TOKEN_ROW;
(?i:%piece)         return TOKEN_PIECE;
(?i:%rest)          return TOKEN_REST;
"%"{letter}{2,}     { yyextra->at.offset -= yyleng - 1; yyless(1); return '%'; }

(?i:if)             return TOKEN_IF;
(?i:then)           return TOKEN_THEN;
(?i:elsif)          return TOKEN_ELSIF;
(?i:else)           return TOKEN_ELSE;
(?i:endif)          return TOKEN_ENDIF;
(?i:stoc)           return TOKEN_STOC;
(?i:endstoc)        return TOKEN_ENDSTOC;
"INLINE"            return TOKEN_INLINE;
"ENDINLINE"         return TOKEN_ENDINLINE;
(?i:push)           return TOKEN_PUSH;
(?i:pop)            return TOKEN_POP;
(?i:nil)            return TOKEN_NIL;
(?i:and)            return TOKEN_AND;
(?i:or)             return TOKEN_OR;
(?i:not)            return TOKEN_NOT;
"ELSEIF"|"elseif"   MISTAKE("write ELSIF, not %s", yytext);
(?i:end[ ]+(if|stoc)[ ]*;) { yyless(yyleng - 1); yyextra->at.offset--; MISTAKE("write ENDIF and ENDSTOC as one word"); }
(?i:true)           return yylval->text = "true", TOKEN_TRUTH;
(?i:false)          return yylval->text = "false", TOKEN_TRUTH;

{digits}            TOKEN(TOKEN_INTEGER);
({digits}("."[0-9]*)?|"."{digits})([eE][-+]?{digits})? TOKEN(TOKEN_DECIMAL);
<OTHER_ENCODING>[A-Z\x80-\xff]{byte}* |
([A-Z]|{foreign}){letter}* TOKEN(names_value(yyextra, yytext) ? TOKEN_WORD : TOKEN_SYMBOL);
<OTHER_ENCODING>[a-z_]{byte}* |
[a-z_]{letter}*     TOKEN(TOKEN_WORD);
<OTHER_ENCODING>"@"{byte}+ |
"@"{letter}+        return yylval->text = text_copy(yytext + 1, yyleng - 1), TOKEN_ATTRIBUTE;
'([^'\r\n]|'')*'    return yylval->text = unquoted(yytext, yyleng), TOKEN_TEXT;

'                   MISTAKE("this text has no closing quote on its line");
{curly}{quoted}{curly}|\"{quoted}\" {
    program_error(yyextra->program, *yylloc, "text goes in straight single quotes, as in 'Top', not %s quotes",
                  *yytext == '"' ? "double" : "curly");
    TOKEN(TOKEN_TEXT);
}
{curly}             MISTAKE("%s is a curly quote; text goes in straight single quotes, as in 'Top'", yytext);
\"                  MISTAKE("text goes in single quotes, as in 'Top', not double ones");
"=="                MISTAKE("write = to compare");
"&&"|"!"            MISTAKE("write AND, OR and NOT as words");
"/*"|"#"|"-- "      MISTAKE("a comment starts with //");
"^"                 MISTAKE("write a power as pow(base, exponent)");
"->"|"\xe2\x80"[\x93\x94]"-"?">" MISTAKE("%s is no arrow; write --> with two plain hyphens", yytext);
[\xc2-\xf4]{tail}+|[!-~] MISTAKE("unexpected character %s", yytext);
.                   MISTAKE("unexpected byte 0x%02x", (unsigned char)yytext[0]);
<<EOF>>             { *yylloc = yyextra->at; return TOKEN_YYEOF; }

%%

int scan_token(YYSTYPE *value, YYLTYPE *place, void *scanner)
{
    Parsing *parsing = rule_yyget_extra(scanner);
    int token = parsing->first_token;
    *place = parsing->at;
    parsing->first_token = 0;
    if (!token) {
        token = next_token(value, place, scanner);
        parsing->before_last = parsing->last;
        parsing->last = *place;
        parsing->last_text = text_copy(place->file->text + place->offset, parsing->at.offset - place->offset);
    }
    return token;
}

static void destroy_scanner(void *scanner)
{
    rule_yylex_destroy(scanner);
}

Definitions parse_file(Program *program, const RuleFile *file, bool layer)
{
    Parsing parsing = {.program = program, .at = {file, 0, 1}, .last = {file, 0, 1},
                       .first_token = layer ? TOKEN_LAYER_FILE : TOKEN_RULE_FILE};
    yyscan_t scanner = NULL;
    if (rule_yylex_init_extra(&parsing, &scanner))
        yy_fatal_error("out of memory", scanner);
    arena_own(scanner, destroy_scanner);
    rule_yy_scan_string(file->text, scanner);
    rule_yyparse(scanner, &parsing);
    return parsing.definitions;
}
