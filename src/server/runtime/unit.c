#include "server/runtime/unit.h"

void unit_note(Unit *unit, Problem problem, bool once)
{
    const char *key =
        once ? text_printf("%p %d %s", (const void *)problem.row, problem.line, problem.message) : NULL;
    if ((problem.row && problem.row->outside) || (once && dictionary_get(&unit->noted, key)))
        return;
    Arena *outer = arena_switch(unit->arena);
    problem.message = text_printf("%s", problem.message);
    seq_push(unit->problems, problem);
    if (once)
        dictionary_set(&unit->noted, text_printf("%s", key), unit);
    arena_switch(outer);
}
