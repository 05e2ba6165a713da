/* Rule text, as a rule set and as a layer. */
#include "harness/fuzz.h"

#include "compiler/emit/emit.h"

static void import(const Surroundings *self, RuleFile *file)
{
    if (strcmp(file->name, "base") == 0)
        file->text =
            "high := 3; twice(a float) := 2 * a; Lot --> extrude(twice(@high)) Block; Block --> Leaf;";
    else if (strcmp(file->name, "self") == 0)
        file->text = self->data;
}

static void finish(const Program *program)
{
    each_item (message, program->messages) {
        REQUIRE(message->at.line >= 1 && message->column >= 1);
        message_excerpt(message);
    }
    if (program->errors == 0)
        emit_program(program);
}

void fuzz(const char *data, size_t size)
{
    char *source = text_copy(data, size);
    Surroundings surroundings = {.import = import, .data = source};
    finish(compile_rules("fuzz", source, &surroundings));
    finish(compile_layer("fuzz", source, &surroundings));
}
