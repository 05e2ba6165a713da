/* pg3d list: the projects, or one project's parts. */
#include <stdlib.h>
#include <string.h>

#include "client/database.h"

static void print_generation(const char *details)
{
    json_t *generation = json_loads(details, 0, NULL);
    const char *counts[] = {"features", "shapes", "polygons", "problems"};
    printf("\trules %s, SRID %lld", json_string_value(json_object_get(generation, "rules")),
           json_integer_value(json_object_get(generation, "srid")));
    for (int i = 0; i < COUNT_OF(counts); i++)
        printf(", %lld %s", json_integer_value(json_object_get(generation, counts[i])), counts[i]);
    if (!json_is_true(json_object_get(generation, "finished")))
        printf(", unfinished");
    json_decref(generation);
}

static int list(const Invocation *invocation)
{
    PGconn *db = database_connect();
    if (invocation->count == 0) {
        PGresult *projects = call(db, "pg3d_projects", json_object());
        for (int row = 0; row < PQntuples(projects); row++)
            puts(cell(projects, row, "project"));
        return EXIT_SUCCESS;
    }
    bool with_library = take_option(invocation, "library");
    PGresult *parts = call(db, "pg3d_parts", json_pack("{ss}", "project", invocation->operands[0]));
    for (int row = 0; row < PQntuples(parts); row++) {
        bool library = *cell(parts, row, "library") == 't';
        if (library && !with_library)
            continue;
        printf("%-10s\t%s%s", cell(parts, row, "kind"), cell(parts, row, "name"), library ? "\tlibrary" : "");
        if (strcmp(cell(parts, row, "kind"), "generation") == 0)
            print_generation(cell(parts, row, "details"));
        putchar('\n');
    }
    return EXIT_SUCCESS;
}

const Command list_command = {
    "list",
    "[PROJECT]",
    "Lists the projects, or a project's parts and generations.",
    "",
    0,
    1,
    (const Option[]){{"library", 'l', OPTION_FLAG, "library", NULL, "list what the library adds too"}, {0}},
    list};
