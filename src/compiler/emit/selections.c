/* Conditions on polygons. Tags are tested for a whole shape in one call, and only what is left in a loop. */
#include "compiler/emit/emitter.h"
#include "compiler/syntax/parse.h"

bool varies_by_polygon(const Term *term)
{
    return term && term->uses & (USES_POLYGON | USES_VERTEX | USES_ROW);
}

/* Works out, before a loop, the parts of a term that read the whole shape. Returns the term to use in it. */
Term *hoisted(Emitter *emitter, Term *term)
{
    if (!term || !(term->uses & USES_SHAPE) || term->type == TERM_CURRENT)
        return term;
    if (!varies_by_polygon(term) && !(term->uses & USES_CHANCE)) {
        const char *name = declare(emitter, text_printf("once%d", ++emitter->hoisted), term->kind);
        put_line(emitter, "%s := %s;", name, sql_of_kept(emitter, term));
        Term *variable = term_new(TERM_VARIABLE, term->at, name, term->kind);
        variable->variable = -1;
        return variable;
    }
    Term *copy = COPY(Term, term, 1);
    copy->operands.items = COPY(Term *, term->operands.items, term->operands.count);
    each_item (operand, copy->operands)
        *operand = hoisted(emitter, *operand);
    return copy;
}

static bool tests_only_tags(const Term *term)
{
    if (term->builtin == &builtins()[BUILTIN_has_tag])
        return term->operands.items[0]->type == TERM_CURRENT &&
               term->operands.items[1]->type == TERM_LITERAL && term->operands.items[1]->text;
    bool only = term->type == TERM_AND || term->type == TERM_OR || term->type == TERM_NOT;
    each_item (operand, term->operands)
        only = only && tests_only_tags(*operand);
    return only;
}

/* Of the polygons that `among` picks, those for which a test of tags gives `wanted`. */
static const char *by_tags(Emitter *emitter, const Term *test, bool wanted, const char *among)
{
    Term *const *operands = test->operands.items;
    if (test->type == TERM_NOT)
        return by_tags(emitter, operands[0], !wanted, among);
    if (test->type == TERM_CALL)
        return text_printf("pg3d_core.%s(%s, %s)", wanted ? "tagged" : "untagged", among,
                           sql_of_term(emitter, operands[1], false));
    if ((test->type == TERM_AND) == wanted)
        return by_tags(emitter, operands[1], wanted, by_tags(emitter, operands[0], wanted, among));
    return text_printf("pg3d_core.pick_either(%s, %s, %s)", among, by_tags(emitter, operands[0], wanted, "s"),
                       by_tags(emitter, operands[1], wanted, "s"));
}

/* A condition as two that must both hold. */
typedef struct Parts {
    const char *picking;
    Term *rest; /* or NULL */
} Parts;

/* A test of tags can go first, unless that would skip a draw before it. */
static void take_apart(Emitter *emitter, Term *term, Parts *parts)
{
    if (term->type == TERM_AND) {
        take_apart(emitter, term->operands.items[0], parts);
        take_apart(emitter, term->operands.items[1], parts);
    } else if (tests_only_tags(term) && !(parts->rest && parts->rest->uses & (USES_CHANCE | USES_SQL))) {
        parts->picking = by_tags(emitter, term, true, parts->picking);
    } else if (!parts->rest) {
        parts->rest = term;
    } else {
        Term *both = term_new(TERM_AND, term->at, "AND", KIND_BOOLEAN);
        both->uses = parts->rest->uses | term->uses;
        seq_push(both->operands, parts->rest);
        seq_push(both->operands, term);
        parts->rest = both;
    }
}

/* Whether it can be worked out though no polygon may need it: it neither fails the rule nor looks around. */
static bool is_harmless(const Term *term)
{
    bool harmless = term->type == TERM_CALL
                        ? term->builtin && term->builtin->flags & PURE
                        : term->type != TERM_IF && term->type != TERM_EACH && term->type != TERM_SQL_CALL;
    each_item (operand, term->operands)
        harmless = harmless && is_harmless(*operand);
    return harmless;
}

const char *selection(Emitter *emitter, Term *condition)
{
    if (!condition || (condition->type == TERM_LITERAL && text_equal(condition->text, "true")))
        return "s";
    Parts parts = {"s", NULL};
    take_apart(emitter, condition, &parts);
    if (!parts.rest)
        return parts.picking;
    bool all = strcmp(parts.picking, "s") == 0;
    if (!varies_by_polygon(parts.rest) && !(parts.rest->uses & USES_CHANCE) &&
        (all || is_harmless(parts.rest)))
        return text_printf("pg3d_core.pick_if(%s, %s, line => %d)", parts.picking,
                           sql_of_term(emitter, parts.rest, false), condition->at.line);

    const Term *rest = hoisted(emitter, parts.rest);
    put_line(emitter, "%s := %s;", declare(emitter, "chosen", KIND_SHAPE),
             all ? "pg3d_core.pick_all(s)" : parts.picking);
    begin_loop(emitter, "chosen");
    put_line(emitter, "chosen := pg3d_core.pick(chosen, p, %s, line => %d);",
             sql_of_term(emitter, rest, false), condition->at.line);
    end_loop(emitter);
    return "chosen";
}
