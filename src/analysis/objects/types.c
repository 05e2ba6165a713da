#include "analysis/objects/types.h"

#include <strings.h>

enum { BODY = TAKES_SOLIDS | TAKES_POINTS };

static const CityType types[] = {
    {"Building", BODY, NULL, "BuildingPart", "BuildingInstallation"},
    {"BuildingPart", BODY, "Building", "BuildingPart", "BuildingInstallation"},
    {"BuildingInstallation", TAKES_ALL, "Building"},
    {"BuildingConstructiveElement", TAKES_ALL, "Building"},
    {"BuildingFurniture", TAKES_ALL, "Building"},
    {"BuildingRoom", TAKES_SOLIDS, "Building"},
    {"BuildingStorey", TAKES_SOLIDS, "Building"},
    {"BuildingUnit", BODY, "Building"},
    {"Road", TAKES_LINES},
    {"SolitaryVegetationObject", TAKES_ALL},
    {"LandUse", 0},
    {"CityFurniture", TAKES_ALL},
    {"GenericCityObject", TAKES_ALL},
    {"WaterBody", TAKES_SOLIDS | TAKES_LINES},
    {"Railway", TAKES_LINES},
    {"TransportSquare", TAKES_LINES},
    {"Waterway", TAKES_LINES},
    {"PlantCover", TAKES_SOLIDS},
    {"TINRelief", 0},
    {"OtherConstruction", TAKES_ALL},
    {"CityObjectGroup", TAKES_ALL & ~TAKES_INSTANCES},
    {"Bridge", BODY, NULL, "BridgePart", "BridgeInstallation"},
    {"BridgePart", BODY, "Bridge", "BridgePart", "BridgeInstallation"},
    {"BridgeInstallation", TAKES_ALL, "Bridge"},
    {"BridgeConstructiveElement", TAKES_ALL, "Bridge"},
    {"BridgeFurniture", TAKES_ALL, "Bridge"},
    {"BridgeRoom", TAKES_SOLIDS, "Bridge"},
    {"Tunnel", TAKES_SOLIDS, NULL, "TunnelPart", "TunnelInstallation"},
    {"TunnelPart", TAKES_SOLIDS, "Tunnel", "TunnelPart", "TunnelInstallation"},
    {"TunnelInstallation", TAKES_ALL, "Tunnel"},
    {"TunnelConstructiveElement", TAKES_ALL, "Tunnel"},
    {"TunnelFurniture", TAKES_ALL, "Tunnel"},
    {"TunnelHollowSpace", TAKES_SOLIDS, "Tunnel"},
};

static const char *const surfaces[] = {"WallSurface",
                                       "RoofSurface",
                                       "Window",
                                       "GroundSurface",
                                       "Door",
                                       "OuterFloorSurface",
                                       "OuterCeilingSurface",
                                       "ClosureSurface",
                                       "InteriorWallSurface",
                                       "CeilingSurface",
                                       "FloorSurface",
                                       "TrafficArea",
                                       "AuxiliaryTrafficArea",
                                       "TransportationMarking",
                                       "TransportationHole",
                                       "WaterSurface",
                                       "WaterGroundSurface",
                                       "WaterClosureSurface"};

const CityType *object_type(const char *name)
{
    for (int i = 0; name && i < COUNT_OF(types); i++)
        if (strcasecmp(types[i].name, name) == 0)
            return &types[i];
    return NULL;
}

bool is_extension(const char *name)
{
    return name[0] == '+' && name[1] >= 'A' && name[1] <= 'Z' && name[2] &&
           !name[1 + strspn(name + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_")];
}

const char *checked_object_type(const char *name)
{
    const CityType *type = object_type(name);
    if (!type && !is_extension(name))
        refuse(FAULT_VALUE,
               "'%s' is no type of object; use one of CityJSON's, such as 'Building', or one of your own, "
               "such as '+Kiosk'",
               name);
    return type ? type->name : name;
}

const char *surface_type(const char *name)
{
    for (int i = 0; i < COUNT_OF(surfaces); i++)
        if (strcasecmp(surfaces[i], name) == 0)
            return surfaces[i];
    return is_extension(name) ? name : NULL;
}

const char *checked_surface_type(const char *name)
{
    const char *type = surface_type(name);
    if (!type)
        refuse(FAULT_VALUE,
               "'%s' is no type of surface; use one of CityJSON's, such as 'RoofSurface', or one of your "
               "own, such as '+SolarPanel'",
               name);
    return type;
}

bool is_lod(const char *lod)
{
    return lod[0] >= '0' && lod[0] <= '3' &&
           (!lod[1] || (lod[1] == '.' && lod[2] >= '0' && lod[2] <= '3' && !lod[3]));
}

const char *surface_by_slope(const Face *face, double base)
{
    if (fabs(face->normal.z) <= WALL_LEAN)
        return "WallSurface";
    if (face->normal.z > 0)
        return "RoofSurface";
    return face_bounds(face).low.z <= base + GROUND_MARGIN ? "GroundSurface" : "OuterCeilingSurface";
}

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

const char *type_of_name(const char *name)
{
    static const struct {
        const char *type, *words;
    } guesses[] = {{"Building", "building house roof wall facade"},
                   {"CityFurniture", "furniture lamp bench"},
                   {"SolitaryVegetationObject", "tree vegetation"},
                   {"Road", "road street highway asphalt pavement"},
                   {"Railway", "rail railway"},
                   {"WaterBody", "water river lake"},
                   {"LandUse", "landuse park green grass terrain"}};
    for (int i = 0; i < COUNT_OF(guesses); i++)
        if (has_any(name, guesses[i].words))
            return guesses[i].type;
    return NULL;
}

Purpose purpose_of_symbol(const char *symbol)
{
    static const char *const words[] = {[FOR_WALL] = "wall facade",
                                        [FOR_LEDGE] = "balcony terrace cornice sill ledge",
                                        [FOR_WINDOW] = "window shopfront",
                                        [FOR_DOOR] = "door",
                                        [FOR_ROOF] = "roof"};
    for (Purpose purpose = FOR_WALL; symbol && purpose < PURPOSES; purpose++)
        if (has_any(symbol, words[purpose]))
            return purpose;
    return FOR_ANY;
}
