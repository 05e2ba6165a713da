/* Gives each expression its type. */
#include <strings.h>

#include "compiler/check/check.h"
#include "base/bytes.h"

static void check_variable(Checker *checker, Term *term)
{
    Names known = {0};
    for (int i = checker->visible.count - 1; i >= 0; i--) {
        Parameter *variable = &checker->definition->variables.items[checker->visible.items[i]];
        if (strcmp(variable->name, term->text) == 0) {
            term->variable = checker->visible.items[i];
            variable->read = true;
            term->kind = variable->kind;
            term->whole = variable->fallback != NULL;
            return;
        }
    }
    if (strcasecmp(term->text, "null") == 0) { /* no keyword, so Null can still be a symbol */
        term->type = TERM_LITERAL, term->kind = KIND_NULL, term->text = NULL;
        return;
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
        check_tag_test(checker, term);
        return;
    }
    resolve_definition(checker, term, functions);
    if (term->definition)
        check_function_call(checker, term);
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
        program_error(checker->program, term->at,
                      "there is no SQL function %s.%s that takes (%s) and returns one number, boolean, text "
                      "or geometry",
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
        if (kind_item(term->kind) == KIND_NULL)
            require_type(checker, term);
        break;
    case TERM_EACH: check_each(checker, term); break;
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
        if (term->type == TERM_EACH) /* its value is checked where the item has a name */
            break;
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

void require_type(Checker *checker, Term *term)
{
    if (term->kind == KIND_NULL)
        program_error(checker->program, term->at,
                      "nothing gives this null a type; write d(null), i(null), text(null) or rgba(null)");
    else if (kind_item(term->kind) == KIND_NULL)
        program_error(checker->program, term->at,
                      "nothing gives this array a type; write it as in copies('', 0) or copies(0.0, 0)");
    if (kind_item(term->kind) == KIND_NULL)
        term->kind = KIND_UNKNOWN;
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
