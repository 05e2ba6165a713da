/* Warnings about a whole rule set: names that can never meet, and values that do not follow one another. */
#include "compiler/check/check.h"
#include "base/bytes.h"

/* Names, each once and in order, that can also be looked up. */
typedef struct NameSet {
    Dictionary known;
    Names names;
} NameSet;

static void set_add(NameSet *set, const char *name)
{
    if (dictionary_get(&set->known, name))
        return;
    dictionary_set(&set->known, name, set);
    seq_push(set->names, name);
}

static bool set_has(const NameSet *set, const char *name)
{
    return dictionary_get(&set->known, name) != NULL;
}

static bool may_warn(const Program *program, Place at)
{
    return at.file->depth == 0 && program->messages.count < MAX_MESSAGES;
}

static void add_symbols(NameSet *made, NameSet *named, const Definitions *definitions)
{
    each_item (definition, *definitions) {
        each_item (symbol, (*definition)->makes)
            set_add(made, *symbol), set_add(named, *symbol);
        each_item (symbol, (*definition)->inlines)
            set_add(named, *symbol);
    }
}

/* A rule that nothing names, beside a symbol without a rule that is spelt nearly like it. */
static void warn_of_rules(Program *program, const NameSet *named)
{
    Names leaves = {0};
    each_item (symbol, named->names)
        if (!dictionary_get(&program->symbols, *symbol))
            seq_push(leaves, *symbol);
    int compared = 0;
    each_item (rule, program->rules) {
        if (*rule == program->start || !may_warn(program, (*rule)->at) || set_has(named, (*rule)->name) ||
            compared++ > MAX_MESSAGES)
            continue;
        const char *hint = suggestion((*rule)->name, &leaves);
        if (*hint)
            program_warning(program, (*rule)->at, "no rule names %s%s", (*rule)->name, hint);
    }
}

static void warn_of_queries(Program *program, const NameSet *made, const NameSet *named)
{
    each_item (term, program->references[MEANS_SYMBOL]) {
        const char *symbol = (*term)->text;
        if ((*term)->type != TERM_LITERAL || !may_warn(program, (*term)->at) || set_has(made, symbol))
            continue;
        if (set_has(named, symbol))
            program_warning(program, (*term)->at, "%s is named only within INLINE, so no query finds it",
                            symbol);
        else if (!dictionary_get(&program->symbols, symbol))
            program_warning(program, (*term)->at,
                            "no rule names %s, so this finds only what a layer names so%s", symbol,
                            suggestion(symbol, &made->names));
    }
}

static void warn_of_tags(Program *program, const NameSet *named)
{
    NameSet full = {0}, bare = {0};
    each_item (tag, program->tags_given) {
        set_add(&full, *tag);
        set_add(&bare, strchr(*tag, '.') + 1);
    }
    bool inlines = false;
    each_item (rule, program->rules)
        inlines |= (*rule)->inlines.count > 0;
    each_item (term, program->tag_patterns) {
        const char *tag = (*term)->text + (strncmp((*term)->text, "*.", 2) == 0 ? 2 : 0),
                   *dot = strchr(tag, '.');
        const NameSet *given = dot ? &full : &bare;
        if (!may_warn(program, (*term)->at) || set_has(given, tag) ||
            set_has(given, text_printf("%.*s*", dot ? (int)(dot - tag) + 1 : 0, tag)) ||
            (inlines && set_has(named, dot ? dot + 1 : tag)))
            continue;
        program_warning(program, (*term)->at, "no rule hands out the tag %s%s", tag,
                        suggestion(tag, &given->names));
    }
}

static void warn_of_fixed_values(Program *program, const Definition *attribute, const Term *term)
{
    if (term->type == TERM_ATTRIBUTE && term->definition->handed_down && may_warn(program, term->at))
        program_warning(
            program, term->at,
            "@%s is worked out once, and does not follow @%s where a rule sets that; make it a function",
            attribute->name, term->text);
    each_item (operand, term->operands)
        warn_of_fixed_values(program, attribute, *operand);
}

void warn_of_slips(Program *program)
{
    NameSet made = {0}, named = {0};
    add_symbols(&made, &named, &program->rules);
    add_symbols(&made, &named, &program->layers);
    warn_of_rules(program, &named);
    if (program->rules.count) /* a layer alone cannot know the rules that it will serve */
        warn_of_queries(program, &made, &named);
    warn_of_tags(program, &named);
    each_item (attribute, program->attributes)
        if (!(*attribute)->handed_down)
            warn_of_fixed_values(program, *attribute, (*attribute)->value);
}
