#include "server/runtime/run.h"

void *run_cache(Run *run, const char *key, size_t size)
{
    void *cache = dictionary_get(&run->caches, key);
    if (!cache) {
        Arena *outer = arena_switch(run->arena);
        cache = allocate_zeroed(1, size);
        dictionary_set(&run->caches, text_printf("%s", key), cache);
        arena_switch(outer);
    }
    return cache;
}

void run_warn(Run *run, const char *message)
{
    enum { MAX_WARNINGS = 20 };
    each_item (warning, run->warnings)
        if (strcmp(*warning, message) == 0)
            return;
    Arena *outer = arena_switch(run->arena);
    if (run->warnings.count < MAX_WARNINGS)
        seq_push(run->warnings, text_printf("%s", message));
    arena_switch(outer);
}

const Val *grammar_constant(const Grammar *grammar, const Term *term)
{
    if (term->type == TERM_ATTRIBUTE)
        return term->definition->handed_down ? NULL : &grammar->attributes[term->definition->order];
    if (term->type != TERM_LITERAL || !term->text)
        return NULL;
    Val value = term->kind == KIND_TEXT ? val_text(term->text) : val_float(strtod(term->text, NULL));
    return COPY(Val, &value, 1);
}
