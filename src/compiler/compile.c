/* Gathers a rule set and its imports into one checked program. */
#include <inttypes.h>
#include <stdlib.h>

#include "compiler/check/check.h"
#include "base/bytes.h"
#include "base/hash.h"

typedef struct Gathering {
    Checker checker;
    Definitions all;       /* in order, with imports in their place */
    Dictionary identities; /* to where each stands in `all` */
    const Definition *first_local, *first_imported;
} Gathering;

static void gather_file(Gathering *gathering, const RuleFile *file, bool layer);

/* What makes two definitions the same one. */
static const char *identity(const Definition *definition)
{
    Bytes text = {0};
    bytes_printf(&text, "%d %s", definition->type,
                 definition->type == DEFINE_FUNCTION ? lower_case(definition->name) : definition->name);
    for (int i = 0; i < definition->arity; i++)
        bytes_printf(&text, " %s", kind_name(definition->variables.items[i].kind));
    return bytes_text(&text);
}

static void gather_import(Gathering *gathering, const Definition *import)
{
    Program *program = gathering->checker.program;
    const Surroundings *surroundings = gathering->checker.surroundings;
    const RuleFile *importer = import->at.file;
    RuleFile *imported = NEW(RuleFile);
    *imported = (RuleFile){import->name, NULL, importer->depth + 1,
                           importer->library || text_equal(importer->name, import->name),
                           importer->imported_at ? importer->imported_at : &import->at};
    if (surroundings->import)
        surroundings->import(surroundings, imported);
    const char *text = imported->text;
    each_item (file, program->files)
        if (text_equal((*file)->name, import->name) && text_equal((*file)->text, text))
            return;
    if (!text)
        program_error(program, import->at, "there is no rule set '%s' in the project or the library",
                      import->name);
    else if (program->files.count > MAX_IMPORTS)
        program_error(program, import->at, "this passes the limit of %d imports", MAX_IMPORTS);
    else
        gather_file(gathering, imported, false);
}

/* A definition takes the place of an imported one that it overrides. */
static void gather_definition(Gathering *gathering, Definition *definition)
{
    const char *key = identity(definition);
    const int *place = dictionary_get(&gathering->identities, key);
    if (!place) {
        dictionary_set(&gathering->identities, key, COPY(int, &gathering->all.count, 1));
        seq_push(gathering->all, definition);
        return;
    }
    Definition **earlier = &gathering->all.items[*place];
    if ((*earlier)->at.file == definition->at.file) {
        program_error(gathering->checker.program, definition->at, "%s is already defined on line %d%s",
                      definition->name, (*earlier)->at.line,
                      definition->type == DEFINE_RULE ? "; choose between successors with IF or STOC" : "");
        return;
    }
    bool local_first = *earlier == gathering->first_local || definition == gathering->first_local;
    if (local_first && gathering->first_imported)
        gathering->first_local = gathering->first_imported;
    Definition *overridden = definition;
    if (definition->at.file->depth <= (*earlier)->at.file->depth)
        overridden = *earlier, *earlier = definition;
    if ((*earlier)->annotations.count == 0)
        (*earlier)->annotations = overridden->annotations;
}

static void gather_file(Gathering *gathering, const RuleFile *file, bool layer)
{
    Program *program = gathering->checker.program;
    seq_push(program->files, file);
    if (strlen(file->text) > MAX_SOURCE_BYTES) {
        program_error(program, (Place){file, 0, 1}, "the text passes the limit of %d bytes",
                      MAX_SOURCE_BYTES);
        return;
    }
    Definitions definitions = parse_file(program, file, layer);
    const Definition **first = file->depth == 0 ? &gathering->first_local : &gathering->first_imported;
    each_item (each, definitions)
        if ((*each)->type == DEFINE_RULE && !*first)
            *first = *each;
    each_item (each, definitions) {
        Definition *definition = *each;
        if (definition->type == DEFINE_RULE && (definition->name[0] == '_' || (definition->name[0] >= 'a')) &&
            (unsigned char)definition->name[0] < 0x80)
            program_error(program, definition->at, "a symbol starts with a capital, and %s does not",
                          definition->name);
        if (definition->type == DEFINE_IMPORT)
            gather_import(gathering, definition);
        else
            gather_definition(gathering, definition);
    }
}

static void add_overload(Program *program, Dictionary *dictionary, const char *key, Definition *definition)
{
    enum { MAX_OVERLOADS = 100 };
    Definition *last = dictionary_get(dictionary, key);
    int count = 1;
    for (; last && last->overload; count++)
        last = last->overload;
    if (count >= MAX_OVERLOADS)
        program_error(program, definition->at, "%s passes the limit of %d overloads", definition->name,
                      MAX_OVERLOADS);
    else if (last)
        last->overload = definition;
    else
        dictionary_set(dictionary, key, definition);
}

/* Readable, within PostgreSQL's 63 bytes, and unlike that of any other rule set, symbol or signature. */
static const char *function_name(const Program *program, bool layer, const char *stem, const char *key)
{
    const char *name = program->name;
    if (program->other_encoding && program->as_utf8) /* the same in every database */
        name = program->as_utf8(name), stem = program->as_utf8(stem), key = program->as_utf8(key);
    char *readable = lower_case(text_printf("%.16s_%.28s", name, stem));
    for (char *c = readable; *c; c++)
        if (!(*c >= 'a' && *c <= 'z') && !(*c >= '0' && *c <= '9' && c > readable))
            *c = '_';
    return text_printf("%s_%016" PRIx64, readable, mix_text(mix_text(layer, name), key));
}

static void file_definitions(Gathering *gathering, bool layer)
{
    Program *program = gathering->checker.program;
    program->attribute_function = function_name(program, layer, "attributes", "");
    each_item (each, gathering->all) {
        Definition *definition = *each;
        const char *key = identity(definition);
        definition->function = function_name(program, layer, definition->name, key);
        if (definition->type == DEFINE_RULE) {
            definition->order = program->rules.count;
            seq_push(program->rules, definition);
            add_overload(program, &program->symbols, definition->name, definition);
        } else if (definition->type == DEFINE_FUNCTION) {
            definition->order = program->functions.count;
            seq_push(program->functions, definition);
            add_overload(program, &gathering->checker.functions, lower_case(definition->name), definition);
        } else if (definition->type == DEFINE_ATTRIBUTE) {
            seq_push(program->attributes, definition);
            dictionary_set(&program->attribute_names, definition->name, definition);
        } else {
            definition->load_function = function_name(program, layer, "load", key);
            seq_push(program->layers, definition);
        }
    }
}

/* The file's first rule, unless that only overrides or continues what it imports. */
static const Definition *start_rule(const Gathering *gathering)
{
    const Definition *start = gathering->first_local ? gathering->first_local : gathering->first_imported;
    each_item (rule, gathering->checker.program->rules)
        if ((*rule)->at.file->depth > 0 &&
            (names_hold(&(*rule)->makes, start->name) || names_hold(&(*rule)->inlines, start->name)))
            start = gathering->first_imported;
    const int *place = start ? dictionary_get(&gathering->identities, identity(start)) : NULL;
    return place ? gathering->all.items[*place] : NULL;
}

/* What INLINE derives is part of the application, so a rule asks whatever those rules and their heirs ask. */
static void ask_for_inlined(const Program *program, Definition *outer)
{
    Dictionary seen = {0};
    Names pending = {0};
    names_include(&pending, &outer->inlines);
    while (pending.count) {
        const char *symbol = pending.items[--pending.count];
        if (dictionary_get(&seen, symbol))
            continue;
        poll_host();
        dictionary_set(&seen, symbol, outer);
        for (const Definition *rule = dictionary_get(&program->symbols, symbol); rule;
             rule = rule->overload) {
            names_include(&outer->asks, &rule->asks);
            each_item (next, rule->makes)
                seq_push(pending, *next);
            each_item (next, rule->inlines)
                seq_push(pending, *next);
        }
    }
}

static int by_order(const void *a, const void *b)
{
    return (*(Definition *const *)a)->order - (*(Definition *const *)b)->order;
}

static Program *compile(const char *name, const char *source, const Surroundings *surroundings, bool layer)
{
    Program *program = NEW(Program);
    program->name = name;
    program->other_encoding = surroundings && surroundings->other_encoding;
    program->as_utf8 = surroundings ? surroundings->as_utf8 : NULL;
    Gathering gathering = {.checker = {.program = program,
                                       .surroundings = surroundings ? surroundings : NEW(Surroundings),
                                       .attributes_checked = NEW(int),
                                       .begun = NEW(int)}};
    gather_file(&gathering, COPY(RuleFile, (&(RuleFile){name, source, 0, false, NULL}), 1), layer);
    file_definitions(&gathering, layer);
    each_item (definition, gathering.all)
        check_definition(&gathering.checker, *definition);
    each_item (rule, program->rules)
        ask_for_inlined(program, *rule);
    each_item (function, program->functions)
        if (!(*function)->function) /* the checker made it */
            (*function)->function =
                function_name(program, layer, (*function)->name, text_printf("%d", (*function)->order));
    if (program->attributes.count)
        qsort(program->attributes.items, program->attributes.count, sizeof(Definition *), by_order);
    program->start = start_rule(&gathering);
    if (!program->errors) {
        warn_of_slips(program);
        find_portable(program);
    }
    return program;
}

Program *compile_rules(const char *name, const char *source, const Surroundings *surroundings)
{
    return compile(name, source, surroundings, false);
}

Program *compile_layer(const char *name, const char *source, const Surroundings *surroundings)
{
    return compile(name, source, surroundings, true);
}
