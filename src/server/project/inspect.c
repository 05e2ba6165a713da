/* What the compiler knows of a rule text, as rows: its messages, its attributes and the tables that it loads.
 */
#include "server/project/compile.h"

#include "utils/jsonb.h"
#include "utils/tuplestore.h"

#include "server/pg/json.h"
#include "server/project/parts.h"

/* From the arguments (source, project [, layer]). */
static Program *compile_arguments(FunctionCallInfo fcinfo)
{
    bool layer = PG_NARGS() > 2 && !PG_ARGISNULL(2) && PG_GETARG_BOOL(2);
    return compile_draft(optional_text_argument(fcinfo, 1), required_text_argument(fcinfo, 0, "source"),
                         layer);
}

/* No column here can be 0, since lines count from 1, so that stands for NULL. */
static void put_row(const ReturnSetInfo *rows, Datum *values)
{
    bool *nulls = NEW_ARRAY(bool, rows->setDesc->natts);
    for (int i = 0; i < rows->setDesc->natts; i++)
        nulls[i] = values[i] == 0;
    tuplestore_putvalues(rows->setResult, rows->setDesc, values, nulls);
}

static Datum text_or_null(const char *text)
{
    return text ? CStringGetTextDatum(text) : 0;
}

static Datum import_name(Place at)
{
    return text_or_null(at.file->depth > 0 ? at.file->name : NULL);
}

static void warn_of_missing_parts(Program *program, const char *project)
{
    for (Meaning meaning = MEANS_TEXTURE; meaning <= MEANS_BOUNDARY; meaning++)
        each_item (term, program->references[meaning]) {
            const char *missing = (*term)->type == TERM_LITERAL && program->messages.count < MAX_MESSAGES
                                      ? part_missing(project, meaning, (*term)->text)
                                      : NULL;
            if (missing)
                program_warning(program, (*term)->at, "%s", missing);
        }
}

/* Also pg3d_messages, which declares all the columns; pg3d_check declares the first four. */
SQL_FUNCTION(pg3d_check)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    Program *program = compile_arguments(fcinfo);
    const char *project = optional_text_argument(fcinfo, 1);
    if (project)
        warn_of_missing_parts(program, project);
    each_item (message, program->messages) {
        const Place *import = message->at.file->imported_at;
        put_row(rows, (Datum[]){Int32GetDatum(message->at.line), Int32GetDatum(message->column),
                                CStringGetTextDatum(message->error ? "error" : "warning"),
                                CStringGetTextDatum(message->text), import_name(message->at),
                                Int32GetDatum(import ? import->line : 0),
                                Int32GetDatum(import ? place_column(program, *import) : 0)});
    }
    return 0;
}

static const char *literal_text(const Term *term)
{
    return term->type == TERM_LITERAL ? term->text : NULL;
}

/* As `params` would give it. */
static JsonbValue json_of_literal(const Term *term)
{
    return term->kind == KIND_TEXT      ? json_from_text(term->text)
           : term->kind == KIND_BOOLEAN ? json_from_truth(*term->text == 't')
                                        : json_from_number(strtod(term->text, NULL));
}

static int by_offset(const void *a, const void *b)
{
    return (*(Definition *const *)a)->at.offset - (*(Definition *const *)b)->at.offset;
}

static Datum default_json(const Term *term)
{
    JsonbValue scalar = literal_text(term) ? json_of_literal(term) : JSON_NULL;
    return scalar.type == jbvNull ? 0 : JsonbPGetDatum(JsonbValueToJsonb(&scalar));
}

static Datum choices_json(const Terms *choices)
{
    JsonItems items = {0};
    each_item (choice, *choices)
        seq_push(items, json_of_literal(*choice));
    return items.count ? JsonbPGetDatum(json_finish(json_from_items(items))) : 0;
}

static void put_attribute(const ReturnSetInfo *rows, const Definition *attribute)
{
    enum { MINIMUM = 7, HIDDEN_COLUMN = 12, COLUMNS };
    const Term *value = attribute->value;
    const Hints *hints = &attribute->hints;
    Datum values[COLUMNS] = {CStringGetTextDatum(attribute->name),
                             CStringGetTextDatum(kind_name(value->whole ? KIND_INTEGER : value->kind)),
                             default_json(value),
                             text_or_null(attribute->written),
                             import_name(attribute->at),
                             Int32GetDatum(attribute->at.line),
                             text_or_null(attribute->description),
                             0,
                             0,
                             0,
                             choices_json(&hints->choices),
                             text_or_null(hints->group),
                             BoolGetDatum(hints->hidden)};
    bool nulls[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        nulls[i] = values[i] == 0 && i != HIDDEN_COLUMN;
    const Term *range[] = {hints->least, hints->most, hints->step};
    for (int i = 0; i < COUNT_OF(range) && range[i]; i++) {
        values[MINIMUM + i] = Float8GetDatum(strtod(range[i]->text, NULL));
        nulls[MINIMUM + i] = false;
    }
    tuplestore_putvalues(rows->setResult, rows->setDesc, values, nulls);
}

SQL_FUNCTION(pg3d_attributes)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    Program *program = compile_arguments(fcinfo);
    raise_compile_errors(program);
    if (program->attributes.count)
        qsort(program->attributes.items, program->attributes.count, sizeof(Definition *), by_offset);
    each_item (file, program->files)
        each_item (attribute, program->attributes)
            if ((*attribute)->at.file == *file)
                put_attribute(rows, *attribute);
    return 0;
}

SQL_FUNCTION(pg3d_loads)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    const Program *program = compile_arguments(fcinfo);
    raise_compile_errors(program);
    each_item (layer, program->layers) {
        const Term *table = (*layer)->value->operands.items[0];
        const Definition *attribute = table->type == TERM_ATTRIBUTE ? table->definition : NULL;
        put_row(rows, (Datum[]){text_or_null(*(*layer)->name ? (*layer)->name : NULL),
                                text_or_null(literal_text(attribute ? attribute->value : table)),
                                text_or_null(attribute ? attribute->name : NULL), import_name((*layer)->at),
                                Int32GetDatum((*layer)->at.line)});
    }
    return 0;
}

SQL_FUNCTION(pg3d_first_rule)
{
    const Program *program = compile_arguments(fcinfo);
    raise_compile_errors(program);
    fcinfo->isnull = !program->start;
    return text_or_null(program->start ? program->start->name : NULL);
}
