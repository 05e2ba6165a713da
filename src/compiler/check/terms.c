/* Gives each expression its type. */
#include <ctype.h>

#include "compiler/check/check.h"
#include "base/bytes.h"

char *lower_case(const char *text)
{
    char *lower = text_copy(text, strlen(text));
    for (char *c = lower; *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
    return lower;
}

/* Checks what a term refers to, and says whether its value can be used. */
static bool check_referent(Checker *checker, const Term *term, Definition *definition)
{
    if (definition->checking) {
        program_error(checker->program, term->at, "%s is defined in terms of itself", definition->name);
        return false;
    }
    check_definition(checker, definition);
    return !definition->broken;
}

/* @t_name, @m_name and @b_name. */
static bool check_part(Checker *checker, Term *term)
{
    const char *name = term->text;
    Meaning meaning = name[0] == 't' ? MEANS_TEXTURE : name[0] == 'm' ? MEANS_MODEL : MEANS_BOUNDARY;
    if (!strchr("tmb", name[0]) || name[1] != '_' || !name[2])
        return false;
    Term *literal = term_new(TERM_LITERAL, term->at, name + 2, KIND_TEXT);
    const char *label = term->label;
    seq_push(checker->program->references[meaning], literal);
    *term = meaning == MEANS_BOUNDARY ? *term_call(BUILTIN_boundary, literal) : *literal;
    term->label = label;
    return true;
}

static void check_attribute(Checker *checker, Term *term)
{
    Definition *attribute = dictionary_get(&checker->program->attribute_names, term->text);
    if (attribute && check_referent(checker, term, attribute)) {
        term->definition = attribute;
        term->kind = attribute->value->kind == KIND_INTEGER ? KIND_FLOAT : attribute->value->kind;
        term->whole = attribute->value->kind == KIND_INTEGER || attribute->value->whole;
    } else if (!attribute && !check_part(checker, term)) {
        Names known = {0};
        each_item (each, checker->program->attributes)
            seq_push(known, text_printf("@%s", (*each)->name));
        const char *hint = suggestion(text_printf("@%s", term->text), &known);
        program_error(checker->program, term->at, "unknown attribute @%s%s", term->text,
                      *hint ? hint : text_printf("; define it as %s := ...;", term->text));
    }
}

static void check_variable(Checker *checker, Term *term)
{
    Names known = {0};
    for (int i = checker->visible.count - 1; i >= 0; i--) {
        const Parameter *variable = &checker->definition->variables.items[checker->visible.items[i]];
        if (strcmp(variable->name, term->text) == 0) {
            term->variable = checker->visible.items[i];
            term->kind = variable->kind;
            term->whole = variable->fallback != NULL;
            return;
        }
    }
    each_item (slot, checker->visible)
        seq_push(known, checker->definition->variables.items[*slot].name);
    if (dictionary_get(&checker->program->attribute_names, term->text))
        program_error(checker->program, term->at, "unknown parameter %s; did you mean @%s?", term->text,
                      term->text);
    else
        program_error(checker->program, term->at, "unknown parameter %s%s", term->text,
                      suggestion(term->text, &known));
}

static void check_call(Checker *checker, Term *term)
{
    Definition *functions = dictionary_get(&checker->functions, lower_case(term->text));
    if (!functions) {
        resolve_builtin(checker, term, false);
        return;
    }
    resolve_definition(checker, term, functions);
    if (term->definition && check_referent(checker, term, term->definition)) {
        const Term *value = term->definition->value;
        term->kind = value->kind;
        term->whole = value->whole;
        term->uses |= value->uses;
        each_item (symbol, term->definition->asks) {
            bool known = false;
            each_item (own, checker->definition->asks)
                known |= strcmp(*own, *symbol) == 0;
            if (!known)
                seq_push(checker->definition->asks, *symbol);
        }
    }
}

static void check_sql_call(Checker *checker, Term *term)
{
    const Surroundings *surroundings = checker->surroundings;
    Bytes given = {0};
    each_item (operand, term->operands) {
        if ((*operand)->kind == KIND_UNKNOWN)
            return;
        bytes_printf(&given, "%s%s", given.size ? ", " : "", kind_name((*operand)->kind));
    }
    if (surroundings->sql_function)
        term->sql = surroundings->sql_function(term->schema, term->text, &term->operands);
    if (!term->sql) {
        program_error(
            checker->program, term->at,
            "there is no SQL function %s.%s that takes (%s) and returns one number, boolean or text",
            term->schema, term->text, bytes_text(&given));
        return;
    }
    term->kind = term->sql->result;
    term->uses |= USES_SQL;
    checker->program->calls_sql = true;
    seq_push(checker->program->sql_calls, term);
    checker->program->parallel_unsafe |= !term->sql->parallel_safe;
}

static void require_boolean(Checker *checker, const Term *term)
{
    if (term->kind != KIND_BOOLEAN && term->kind != KIND_UNKNOWN)
        program_error(checker->program, term->at,
                      "a condition must be true or false, and this is %s; compare it", kind_name(term->kind));
}

static void check_array(Checker *checker, Term *term)
{
    bool whole = false;
    Kind item = unify(checker, term->operands.items, term->operands.count, &whole);
    if (item & KIND_ARRAY)
        program_error(checker->program, term->at, "an array cannot hold arrays");
    else if (item)
        term->kind = item | KIND_ARRAY;
}

static void check_compound(Checker *checker, Term *term)
{
    switch (term->type) {
    case TERM_CURRENT:
        term->uses = term->kind == KIND_SHAPE     ? USES_SHAPE
                     : term->kind == KIND_POLYGON ? USES_POLYGON
                                                  : USES_VERTEX;
        break;
    case TERM_ATTRIBUTE: check_attribute(checker, term); break;
    case TERM_VARIABLE: check_variable(checker, term); break;
    case TERM_CALL: check_call(checker, term); break;
    case TERM_SQL_CALL: check_sql_call(checker, term); break;
    case TERM_ARRAY: check_array(checker, term); break;
    case TERM_AND:
    case TERM_OR:
    case TERM_NOT:
        each_item (operand, term->operands)
            require_boolean(checker, *operand);
        term->kind = KIND_BOOLEAN;
        break;
    case TERM_IF:
        require_boolean(checker, term->operands.items[0]);
        term->kind = unify(checker, term->operands.items + 1, 2, &term->whole);
        break;
    case TERM_LITERAL:
    case TERM_CAST: break;
    }
}

void check_term(Checker *checker, Term *term)
{
    /* Attributes and functions that refer to one another add to the depth that the parser allowed. */
    if (checker->depth > 2 * MAX_NESTING) {
        program_error(checker->program, term->at,
                      "definitions refer to one another past the limit of %d levels", MAX_NESTING);
        return;
    }
    checker->depth++;
    each_item (operand, term->operands) {
        check_term(checker, *operand);
        term->uses |= (*operand)->uses;
    }
    if (checker->program->errors <= MAX_MESSAGES)
        check_compound(checker, term);
    checker->depth--;
}

void check_condition(Checker *checker, Term *term)
{
    check_term(checker, term);
    require_boolean(checker, term);
}

void restrict_term(Checker *checker, const Term *term, int allowed, const char *where)
{
    int barred = term->uses & ~allowed & (USES_SHAPE | USES_POLYGON | USES_VERTEX | USES_ROW);
    if (!barred)
        return;
    each_item (operand, term->operands)
        if ((*operand)->uses & barred) {
            restrict_term(checker, *operand, allowed, where);
            return;
        }
    program_error(checker->program, term->at, "%s cannot be used %s%s", term->text, where,
                  barred == USES_POLYGON && allowed & USES_SHAPE ? "; did you mean %s or firstPolygon(%s)?"
                                                                 : "");
}
