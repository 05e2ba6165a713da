/* Attributes: their definitions and hints, the terms that read them, and the steps that hand them down. */
#include <stdlib.h>
#include <strings.h>

#include "compiler/check/check.h"
#include "base/bytes.h"

/* `params` and rules may give a fraction for an integer. */
static Kind kind_of_attribute(const Definition *attribute)
{
    return attribute->value->kind == KIND_INTEGER ? KIND_FLOAT : attribute->value->kind;
}

static bool is_number(const Term *term)
{
    return term->kind == KIND_INTEGER || term->kind == KIND_FLOAT;
}

static double number_of(const Term *literal)
{
    return strtod(literal->text, NULL);
}

static void read_range(Program *program, Definition *attribute, const Term *range)
{
    Term *const *given = range->operands.items;
    int count = range->operands.count;
    bool sound = count == 2 || count == 3;
    each_item (operand, range->operands)
        sound &= is_number(*operand);
    if (!sound || number_of(given[0]) >= number_of(given[1]) || (count == 3 && number_of(given[2]) <= 0)) {
        program_error(program, range->at,
                      "write range(least, most) or range(least, most, step), with numbers");
        return;
    }
    const Term *value = attribute->value;
    if (!is_number(value))
        program_error(program, range->at, "only a number has a range, and @%s is %s", attribute->name,
                      kind_name(value->kind));
    else if (value->type == TERM_LITERAL &&
             (number_of(value) < number_of(given[0]) || number_of(value) > number_of(given[1])))
        program_warning(program, value->at, "%s is outside the range of @%s", value->text, attribute->name);
    attribute->hints.least = given[0];
    attribute->hints.most = given[1];
    attribute->hints.step = count == 3 ? given[2] : NULL;
}

static void read_choices(Checker *checker, Definition *attribute, const Term *choices)
{
    const Term *value = attribute->value;
    bool among = value->type != TERM_LITERAL;
    each_item (choice, choices->operands) {
        if (term_as(checker, *choice, kind_of_attribute(attribute), text_printf("@%s", attribute->name))
                ->kind == KIND_UNKNOWN)
            return;
        among = among || (is_number(value) ? number_of(value) == number_of(*choice)
                                           : text_equal(value->text, (*choice)->text));
    }
    if (!among)
        program_warning(checker->program, value->at, "%s is not among the choices of @%s", attribute->written,
                        attribute->name);
    attribute->hints.choices = choices->operands;
}

static void read_hint(Checker *checker, Definition *attribute, const Term *hint)
{
    if (hint->type != TERM_CALL)
        return;
    each_item (operand, hint->operands)
        if ((*operand)->type != TERM_LITERAL || !(*operand)->text) {
            program_error(checker->program, (*operand)->at, "%s takes only plain numbers and texts",
                          hint->text);
            return;
        }
    int count = hint->operands.count;
    if (strcasecmp(hint->text, "range") == 0)
        read_range(checker->program, attribute, hint);
    else if (strcasecmp(hint->text, "choices") == 0 && count > 0)
        read_choices(checker, attribute, hint);
    else if (strcasecmp(hint->text, "group") == 0 && count == 1 && hint->operands.items[0]->kind == KIND_TEXT)
        attribute->hints.group = hint->operands.items[0]->text;
    else if (strcasecmp(hint->text, "hidden") == 0 && count == 0)
        attribute->hints.hidden = true;
    else
        program_error(
            checker->program, hint->at,
            "after an attribute's value come only range(1, 9), choices('a', 'b'), group('Name') and "
            "hidden(); is an operator or a semicolon missing?");
}

static void warn_of_chance(Program *program, const Definition *attribute)
{
    const Term *term = attribute->value;
    for (int i = 0; i < term->operands.count; i++)
        if (term->operands.items[i]->uses & USES_CHANCE)
            term = term->operands.items[i], i = -1;
    program_warning(program, term->at,
                    "%s draws once for the whole city here; to draw for each shape, set @%s in a rule",
                    term->text, attribute->name);
}

void check_attribute_definition(Checker *checker, Definition *attribute)
{
    checker->attribute_began = attribute->began;
    check_term(checker, attribute->value);
    require_type(checker, attribute->value);
    restrict_term(checker, attribute->value, 0, "in an attribute, which has one value for the whole city");
    if (attribute->asks.count)
        program_error(checker->program, attribute->at, "an attribute cannot ask about other shapes");
    attribute->broken = attribute->value->kind == KIND_UNKNOWN;
    attribute->order = (*checker->attributes_checked)++;
    if (attribute->broken)
        return;
    if (attribute->value->uses & USES_CHANCE && attribute->at.file->depth == 0)
        warn_of_chance(checker->program, attribute);
    each_item (hint, attribute->annotations)
        read_hint(checker, attribute, *hint);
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

static void report_unknown(Program *program, Place at, const char *name)
{
    Names known = {0};
    each_item (each, program->attributes)
        seq_push(known, text_printf("@%s", (*each)->name));
    const char *hint = suggestion(text_printf("@%s", name), &known);
    program_error(program, at, "unknown attribute @%s%s", name,
                  *hint ? hint : text_printf("; define it as %s := ...;", name));
}

void check_attribute(Checker *checker, Term *term)
{
    Definition *attribute = dictionary_get(&checker->program->attribute_names, term->text);
    if (attribute && check_referent(checker, term, attribute)) {
        term->definition = attribute;
        term->kind = kind_of_attribute(attribute);
        term->whole = attribute->value->kind == KIND_INTEGER || attribute->value->whole;
    } else if (!attribute && !check_part(checker, term)) {
        report_unknown(checker->program, term->at, term->text);
    }
}

void check_hand_down(Checker *checker, Step *step)
{
    check_term(checker, step->term);
    restrict_term(checker, step->term, checker->allowed, "in a value that the whole shape hands down");
    step->attribute = dictionary_get(&checker->program->attribute_names, step->name);
    if (!step->attribute) {
        report_unknown(checker->program, step->at, step->name);
    } else if (check_referent(checker, step->term, step->attribute)) {
        step->term =
            term_as(checker, step->term, kind_of_attribute(step->attribute), text_printf("@%s", step->name));
        step->attribute->handed_down = checker->definition->hands_down = true;
    }
}
