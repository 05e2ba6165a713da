#include "compiler/builtins/builtin.h"

#include "base/bytes.h"
#include "base/dictionary.h"

#define BUILTIN(id_, role_, signature_, flags_, summary_, example_, expected_)                               \
    {.id = #id_,                                                                                             \
     .topic = TOPIC,                                                                                         \
     .signature = (signature_),                                                                              \
     .summary = (summary_),                                                                                  \
     .example = (example_),                                                                                  \
     .expected = (expected_),                                                                                \
     .role = (role_),                                                                                        \
     .flags = (flags_)},
static const Builtin rows[] = {
#include "builtins.inc"
};

/* The text up to one of `stops`, without spaces around it. Moves `*at` past the stop. */
static char *take_until(const char **at, const char *stops)
{
    *at += strspn(*at, " ");
    size_t length = strcspn(*at, stops);
    char *word = text_copy(*at, length);
    *at += length + ((*at)[length] != '\0');
    while (length > 0 && word[length - 1] == ' ')
        word[--length] = '\0';
    return word;
}

static void read_parameter(Builtin *builtin, const char *text)
{
    static const char *const meanings[MEANING_COUNT] = {"",      "symbol",  "reach", "field",
                                                        "table", "texture", "model", "boundary"};
    Parameter parameter = {.name = take_until(&text, " ")};
    const char *type = take_until(&text, "=.");
    builtin->variadic = text[0] == '.' && text[-1] == '.';
    if (*text && !builtin->variadic)
        parameter.fallback = take_until(&text, "");
    parameter.kind = kind_named(type);
    for (Meaning meaning = MEANS_SYMBOL; meaning < MEANING_COUNT; meaning++)
        if (strcmp(type, meanings[meaning]) == 0) {
            parameter.meaning = meaning;
            parameter.kind = meaning == MEANS_REACH ? KIND_FLOAT : KIND_TEXT;
        }
    if (!parameter.kind || builtin->parameters.count == MAX_PARAMETERS)
        refuse(FAULT_VALUE, "the signature of built-in %s is malformed", builtin->id);
    seq_push(builtin->parameters, parameter);
}

static void read_signature(Builtin *builtin)
{
    const char *at = builtin->signature;
    const char *names = take_until(&at, "(");
    if (strcmp(names, "||") == 0)
        seq_push(builtin->names, names);
    else
        while (*names)
            seq_push(builtin->names, take_until(&names, "|"));
    for (const char *parameters = take_until(&at, ")"); *parameters;)
        read_parameter(builtin, take_until(&parameters, ","));
    builtin->result = builtin->role == ROLE_FUNCTION ? kind_named(take_until(&at, "")) : KIND_SHAPE;
    while (*at)
        seq_push(builtin->tags, take_until(&at, " "));
}

char *lower_case(const char *text)
{
    char *lower = text_copy(text, strlen(text));
    for (char *c = lower; *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
    return lower;
}

static Dictionary by_name;

static void file_by_name(const Builtin *builtin)
{
    each_item (name, builtin->names) {
        const char *key = lower_case(*name);
        if (!dictionary_get(&by_name, key))
            dictionary_set(&by_name, key, NEW(Builtins));
        Builtins *named = dictionary_get(&by_name, key);
        seq_push(*named, builtin);
    }
}

const Builtin *builtins(void)
{
    static const Builtin *table;
    static Arena home;
    if (!table) {
        Arena *outer = arena_switch(&home);
        arena_reset(&home);
        by_name = (Dictionary){0};
        Builtin *read = COPY(Builtin, rows, BUILTIN_COUNT);
        for (int i = 0; i < BUILTIN_COUNT; i++) {
            read_signature(&read[i]);
            if (!(read[i].flags & HIDDEN))
                file_by_name(&read[i]);
        }
        table = read;
        arena_switch(outer);
    }
    return table;
}

Builtins builtins_named(const char *name)
{
    builtins();
    const Builtins *named = dictionary_get(&by_name, lower_case(name));
    return named ? *named : (Builtins){0};
}
