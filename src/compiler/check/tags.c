/* Which tags a successor hands out, so that a bare name can mean the rule's own. */
#include "compiler/check/check.h"
#include "base/bytes.h"
#include "geometry/tags.h"

static void hand_out(Checker *checker, const char *name)
{
    if (!*name)
        return;
    seq_push(checker->program->tags_given, text_printf("%s.%s", checker->definition->name, name));
    if (!tags_match(checker->own_tags, (TagPattern){.name = name}))
        checker->own_tags = COPY(Tag, (&(Tag){checker->own_tags, checker->definition->name, name}), 1);
}

/* Each text that an argument can be. */
static void hand_out_term(Checker *checker, const Term *term)
{
    bool chooses = term->builtin == &builtins()[BUILTIN_choose_among];
    if (term->type == TERM_ARRAY || term->type == TERM_IF || chooses)
        for (int i = term->type == TERM_IF; i < term->operands.count; i++)
            hand_out_term(checker, term->operands.items[i]);
    else if (term->type != TERM_LITERAL || term->text)
        hand_out(checker, term->type == TERM_LITERAL ? term->text : "*");
}

/* What INLINE gives back is tagged with its leaves' symbols, and by the operations of its own successors. */
static void note_within(Checker *checker, const Step *step)
{
    each_item (arm, step->arms)
        each_item (inner, arm->steps)
            if ((*inner)->type == STEP_NAME && (*inner)->term->text)
                hand_out(checker, (*inner)->term->text);
            else
                note_within(checker, *inner);
}

void note_tags(Checker *checker, const Step *step)
{
    if (step->type == STEP_INLINE) {
        note_within(checker, step);
        return;
    }
    const Builtin *builtin = step->term->builtin;
    if (!builtin || builtin == &builtins()[BUILTIN_clear_named_tags])
        return;
    each_item (name, builtin->tags)
        hand_out(checker, *name);
    for (int i = 0; i < builtin->parameters.count; i++) {
        const char *name = builtin->parameters.items[i].name;
        if (strcmp(name, "tag") == 0 || strcmp(name, "tags") == 0)
            hand_out_term(checker, step->term->operands.items[i]);
    }
}

const Tag *tags_of_either(const Tag *tags, const Tag *more, const Tag *common)
{
    for (; more && more != common; more = more->next)
        if (!tags_match(tags, (TagPattern){.name = more->name}))
            tags = COPY(Tag, (&(Tag){tags, more->rule, more->name}), 1);
    return tags;
}

static bool is_of_working_copy(const Term *subject)
{
    while (subject->builtin == &builtins()[BUILTIN_first_polygon] ||
           subject->builtin == &builtins()[BUILTIN_largest_polygon])
        subject = subject->operands.items[0];
    return subject->type == TERM_CURRENT;
}

void check_tag_test(Checker *checker, Term *call)
{
    if (call->builtin != &builtins()[BUILTIN_has_tag] && call->builtin != &builtins()[BUILTIN_shape_has_tag])
        return;
    Term *tag = call->operands.items[1];
    if (tag->type != TERM_LITERAL || !tag->text)
        return;
    const char *rule = checker->definition->name;
    seq_push(checker->program->tag_patterns, COPY(Term, tag, 1));
    if (is_of_working_copy(call->operands.items[0]) && !strchr(tag->text, '.') && !strchr(rule, '.') &&
        tags_match(checker->own_tags, (TagPattern){.name = tag->text}))
        tag->text = text_printf("%s.%s", rule, tag->text);
}
