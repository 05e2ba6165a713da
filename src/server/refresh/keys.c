#include "server/refresh/keys.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "server/pg/query.h"

static const char *array_literal(const Names *texts)
{
    Bytes array = {0};
    bytes_u8(&array, '{');
    each_item (text, *texts) {
        bytes_puts(&array, text == texts->items ? "\"" : ",\"");
        for (const char *c = *text; *c; c++) {
            if (*c == '"' || *c == '\\')
                bytes_u8(&array, '\\');
            bytes_u8(&array, *c);
        }
        bytes_u8(&array, '"');
    }
    bytes_u8(&array, '}');
    return quote_literal_cstr(bytes_text(&array));
}

const char *keys_filter(const char *value, const Names *keys, const char *type)
{
    return keys ? text_printf("%s OPERATOR(pg_catalog.=) ANY (%s::pg_catalog.%s[])", value,
                              array_literal(keys), type)
                : "true";
}

static bool are_integers(const Names *keys)
{
    each_item (key, *keys) {
        const char *digits = *key + (**key == '-');
        if (!*digits || strlen(digits) > 18 || digits[strspn(digits, "0123456789")])
            return false;
    }
    return true;
}

static bool are_uuids(const Names *keys)
{
    each_item (key, *keys)
        for (int i = 0; i <= 36; i++)
            if (i == 36                                   ? (*key)[i] != 0
                : i == 8 || i == 13 || i == 18 || i == 23 ? (*key)[i] != '-'
                                                          : !isxdigit((unsigned char)(*key)[i]))
                return false;
    return true;
}

/* In the column's own type where that is possible, so that its index serves. A NULL in it is keyed by a hash.
 */
const char *keys_filter_source(const Source *source, const Names *keys)
{
    const char *filter = keys_filter(text_printf("(%s)", source->key), keys, "text");
    if (!keys || !source->key_column)
        return filter;
    Oid type = getBaseType(get_atttype(source->relation, get_attnum(source->relation, source->key_column)));
    const char *as = type == TEXTOID || type == VARCHAROID                                           ? "text"
                     : (type == INT2OID || type == INT4OID || type == INT8OID) && are_integers(keys) ? "int8"
                     : type == UUIDOID && are_uuids(keys)                                            ? "uuid"
                                                                                                     : NULL;
    const char *column = text_printf("t.%s", quote_identifier(source->key_column));
    return as ? text_printf("(%s OR %s IS NULL) AND %s", keys_filter(column, keys, as), column, filter)
              : filter;
}
