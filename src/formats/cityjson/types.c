#include "formats/cityjson/types.h"

#include <string.h>

#include "base/host.h"

static const ObjectType types[] = {
    {"Building", "building"},
    {"CityFurniture", "furniture lamp bench"},
    {"SolitaryVegetationObject", "tree vegetation"},
    {"Road", "road street highway", true},
    {"Railway", "rail railway", true},
    {"WaterBody", "water river lake", true},
    {"LandUse", "landuse park green terrain", true},
    {"GenericCityObject", ""},
};
const ObjectType *const building_type = types, *const generic_type = types + COUNT_OF(types) - 1;

static bool is_lower(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

static bool is_letter(char letter)
{
    return is_lower((char)(letter | ' '));
}

/* As in front_door and FrontDoor. */
static bool between_words(const char *at)
{
    return !is_letter(at[-1]) || !is_letter(*at) || (is_lower(at[-1]) && !is_lower(*at));
}

/* `words` have spaces between. Their plurals count. */
static bool has_any(const char *name, const char *words)
{
    for (const char *at = name; *at; at++) {
        if (at > name && !between_words(at))
            continue;
        for (const char *word = words; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            if ((*at | ' ') == *word && strncasecmp(at, word, length) == 0 &&
                (between_words(at + length) || ((at[length] | ' ') == 's' && between_words(at + length + 1))))
                return true;
            word += length;
        }
    }
    return false;
}

const ObjectType *type_of_layer(const char *layer)
{
    for (const ObjectType *type = types; type < generic_type; type++)
        if (has_any(layer, type->words))
            return type;
    return NULL;
}
