/*
 * Expressions. Each becomes nested calls of built-ins, with no operator, subquery or unqualified name, so
 * that PL/pgSQL evaluates it without the executor and no search_path can change it.
 */
#include <ctype.h>

#include "compiler/emit/emit.h"
#include "compiler/emit/emitter.h"

void put_sql_text(Bytes *out, const char *text)
{
    bytes_puts(out, strchr(text, '\\') ? "E'" : "'");
    for (; *text; text++) {
        if (*text == '\'' || *text == '\\')
            bytes_u8(out, *text);
        bytes_u8(out, *text);
    }
    bytes_u8(out, '\'');
}

const char *sql_of_variable(const Definition *definition, int slot)
{
    char *name = text_printf("%.40s_%d", definition->variables.items[slot].name, slot + 1);
    for (char *c = name; *c; c++)
        if ((unsigned char)*c >= 0x80 || !isalnum((unsigned char)*c))
            *c = '_';
    return name;
}

static const char *literal(const Term *term, bool typed)
{
    Bytes sql = {0};
    if (!term->text)
        bytes_puts(&sql, "NULL");
    else if (term->kind == KIND_TEXT)
        put_sql_text(&sql, term->text);
    else
        bytes_printf(&sql, typed && *term->text == '-' ? "(%s)" : "%s", term->text);
    if (typed && (term->kind != KIND_BOOLEAN || !term->text))
        bytes_printf(&sql, "::%s", kind_sql(term->kind));
    return bytes_text(&sql);
}

const char *sql_of_arguments(Emitter *emitter, const Term *call)
{
    Bytes sql = {0};
    for (int i = 0; i < call->operands.count; i++) {
        bool typed = call->builtin ? kind_item(call->builtin->parameters.items[i].kind) >= KIND_SAME
                                   : call->type != TERM_ARRAY;
        bytes_printf(&sql, ", %s", sql_of_term(emitter, call->operands.items[i], typed));
    }
    return bytes_text(&sql);
}

static const char *without_first_comma(const char *arguments)
{
    return *arguments ? arguments + 2 : arguments;
}

const char *sql_of_passing(Emitter *emitter, const Term *call)
{
    const char *arguments = sql_of_arguments(emitter, call);
    return *arguments ? text_printf("pg3d_core.passing(%s)", without_first_comma(arguments)) : "NULL";
}

static const char *polygon_at_hand(const Emitter *emitter)
{
    return emitter->in_loop ? "p" : emitter->taken;
}

const char *sql_of_at_hand(const Emitter *emitter)
{
    return polygon_at_hand(emitter) ? text_printf(", %s", polygon_at_hand(emitter)) : "";
}

static const char *working_copy(const Emitter *emitter)
{
    return emitter->keeping ? "pg3d_core.copy(s)" : "s";
}

/* What is left of `allowance` after a term's parts, and those of the functions that it calls. */
static int allowance_after(const Term *term, int allowance)
{
    if (term->type == TERM_CALL && term->definition && allowance > 0)
        allowance = allowance_after(term->definition->value, allowance - 1);
    for (int i = 0; i < term->operands.count && allowance > 0; i++)
        allowance = term->type == TERM_ARRAY && term->operands.items[i]->type == TERM_LITERAL
                        ? allowance
                        : allowance_after(term->operands.items[i], allowance - 1);
    return allowance;
}

static int times_read(const Term *term, int variable)
{
    int times = term->type == TERM_VARIABLE && term->variable == variable;
    each_item (operand, term->operands)
        times += times_read(*operand, variable);
    return times;
}

static bool costs_nothing(const Term *term, const Expansion *expansion)
{
    if (term->type == TERM_VARIABLE && expansion)
        return costs_nothing(expansion->call->operands.items[term->variable], expansion->outer);
    return term->operands.count == 0 && term->type != TERM_CALL && term->type != TERM_SQL_CALL;
}

/* A small function's value stands in for a call, if no argument is then worked out twice, or draws out of
 * turn. */
static bool expands(const Emitter *emitter, const Term *call)
{
    enum { MOST_PARTS = 60 };
    if (call->type != TERM_CALL || call->definition->recursive ||
        allowance_after(call->definition->value, MOST_PARTS) <= 0)
        return false;
    for (int i = 0; i < call->operands.count; i++) {
        const Term *argument = call->operands.items[i];
        if (argument->uses & (USES_CHANCE | USES_SQL) ||
            (times_read(call->definition->value, i) > 1 && !costs_nothing(argument, emitter->expansion)))
            return false;
    }
    return true;
}

static const char *sql_within(Emitter *emitter, const Expansion *expansion, const Term *term, bool typed)
{
    const Expansion *present = emitter->expansion;
    emitter->expansion = expansion;
    const char *sql = sql_of_term(emitter, term, typed);
    emitter->expansion = present;
    return sql;
}

static const char *variable(Emitter *emitter, const Term *term, bool typed)
{
    const Expansion *expansion = emitter->expansion;
    if (expansion)
        return sql_within(emitter, expansion->outer, expansion->call->operands.items[term->variable], typed);
    return term->variable < 0 ? term->text : sql_of_variable(emitter->definition, term->variable);
}

static const char *function_call(Emitter *emitter, const Term *term, bool typed)
{
    if (expands(emitter, term))
        return text_printf(
            "/* %s */ %s", term->definition->name,
            sql_within(emitter, &(Expansion){term, emitter->expansion}, term->definition->value, typed));
    if (!emitter->invoked->listed[term->definition->order])
        seq_push(emitter->invoked->functions, term->definition);
    emitter->invoked->listed[term->definition->order] = true;
    return text_printf("pg3d_core.%s(%d /* %s */, %s, %s, NULL::%s%s)",
                       term->type == TERM_EACH ? "invoke_each" : "invoke", term->definition->order,
                       term->definition->name, working_copy(emitter), sql_of_passing(emitter, term),
                       kind_sql(term->kind), sql_of_at_hand(emitter));
}

/* SQL's own stops at the first value that is known, which saves the work of the others. */
static const char *first_known(Emitter *emitter, const Terms *values)
{
    Bytes sql = {0};
    each_item (value, *values)
        bytes_printf(&sql, ", %s", sql_of_term(emitter, *value, true));
    return text_printf("pg3d_core.settled(COALESCE(%s))", without_first_comma(bytes_text(&sql)));
}

static const char *builtin_call(Emitter *emitter, const Term *term)
{
    if (term->builtin == &builtins()[BUILTIN_first_known] && !(term->uses & USES_CHANCE))
        return first_known(emitter, &term->operands.items[0]->operands);
    const char *arguments = sql_of_arguments(emitter, term);
    if (term->builtin->flags & (CHANCE | BY_ROW))
        arguments = text_printf("%s%s", arguments, sql_of_at_hand(emitter));
    return text_printf("pg3d_core.%s(%s)", term->builtin->id, without_first_comma(arguments));
}

static const char *sql_call(Emitter *emitter, const Term *term)
{
    Bytes arguments = {0};
    for (int i = 0; i < term->operands.count; i++) {
        const Term *operand = term->operands.items[i];
        bytes_printf(&arguments, kind_is_handle(operand->kind) ? ", pg3d_core.to_ewkb(%s)::%s" : ", (%s)::%s",
                     sql_of_term(emitter, operand, false), term->sql->types[i]);
    }
    if (term->kind == KIND_GEOMETRY)
        return text_printf("pg3d_core.from_ewkb(%s(%s)::pg_catalog.text)", term->sql->name,
                           without_first_comma(bytes_text(&arguments)));
    /* `known` makes NULL of NaN and infinity. */
    return text_printf("pg3d_core.known(%s(%s)::%s)", term->sql->name,
                       without_first_comma(bytes_text(&arguments)), kind_sql(term->kind));
}

const char *sql_of_term(Emitter *emitter, const Term *term, bool typed)
{
    Term *const *operands = term->operands.items;
    switch (term->type) {
    case TERM_LITERAL: return literal(term, typed);
    case TERM_CURRENT:
        return term->kind == KIND_SHAPE     ? working_copy(emitter)
               : term->kind == KIND_POLYGON ? polygon_at_hand(emitter)
                                            : "v";
    case TERM_VARIABLE: return variable(emitter, term, typed);
    case TERM_ATTRIBUTE:
        return text_printf("pg3d_core.attribute(%d, NULL::%s) /* @%s */", term->definition->order,
                           kind_sql(term->kind), term->text);
    case TERM_CALL:
    case TERM_EACH: return term->builtin ? builtin_call(emitter, term) : function_call(emitter, term, typed);
    case TERM_SQL_CALL: return sql_call(emitter, term);
    case TERM_ARRAY:
        return text_printf("ARRAY[%s]::%s", without_first_comma(sql_of_arguments(emitter, term)),
                           kind_sql(term->kind));
    case TERM_AND:
    case TERM_OR:
        return text_printf("(%s %s %s)", sql_of_term(emitter, operands[0], false), term->text,
                           sql_of_term(emitter, operands[1], false));
    case TERM_NOT: return text_printf("(NOT %s)", sql_of_term(emitter, operands[0], false));
    case TERM_IF:
        return text_printf("CASE WHEN pg3d_core.holds(%s, line => %d) THEN %s ELSE %s END",
                           sql_of_term(emitter, operands[0], false), term->at.line,
                           sql_of_term(emitter, operands[1], true), sql_of_term(emitter, operands[2], true));
    case TERM_CAST:
        return text_printf("(%s)::%s", sql_of_term(emitter, operands[0], false), kind_sql(term->kind));
    }
    return NULL;
}

const char *sql_of_kept(Emitter *emitter, const Term *term)
{
    emitter->keeping = kind_item(term->kind) == KIND_SHAPE;
    const char *sql = sql_of_term(emitter, term, false);
    emitter->keeping = false;
    return sql;
}

const char *sql_of_condition(Emitter *emitter, const Term *condition)
{
    return text_printf("pg3d_core.holds(%s, line => %d)", sql_of_term(emitter, condition, false),
                       condition->at.line);
}
