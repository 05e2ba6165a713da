-- An osm2pgsql flex style for the library's osm_buildings and osm_city:
--     osm2pgsql --output=flex --style=pg3d.lua --database=DATABASE city.osm.pbf
-- Each table has osm_id, name, a column for the tag that says what a row is, all its tags, and geom in degrees.

local function define(name, ids, geometry, ...)
    local columns = { { column = 'name', type = 'text' } }
    for _, key in ipairs({ ... }) do
        table.insert(columns, { column = key, type = 'text' })
    end
    table.insert(columns, { column = 'tags', type = 'jsonb' })
    table.insert(columns, { column = 'geom', type = geometry, projection = 4326, not_null = true })
    local target = osm2pgsql.define_table({
        name = name,
        ids = { type = ids, id_column = 'osm_id' },
        columns = columns,
    })
    local keys = { 'name', ... }
    return function(object, geom)
        local row = { tags = object.tags, geom = geom }
        for _, key in ipairs(keys) do
            row[key] = object.tags[key]
        end
        target:insert(row)
    end
end

local add_building = define('buildings', 'area', 'multipolygon', 'building')
local add_part = define('parts', 'area', 'multipolygon', 'building:part')
local add_water = define('water', 'area', 'multipolygon', 'natural')
local add_park = define('parks', 'area', 'multipolygon', 'leisure', 'landuse', 'natural')
local add_road = define('roads', 'way', 'linestring', 'highway')
local add_tree = define('trees', 'any', 'geometry', 'natural')
local add_furniture = define('furniture', 'node', 'point', 'highway', 'amenity')

local function set_of(words)
    local set = {}
    for word in words:gmatch('%S+') do
        set[word] = true
    end
    return set
end

local green = {
    leisure = set_of('park garden pitch playground golf_course common'),
    landuse = set_of('grass forest meadow cemetery recreation_ground village_green allotments orchard '
        .. 'farmland vineyard'),
    natural = set_of('wood scrub grassland heath wetland sand beach'),
    amenity = set_of('parking'),
    place = set_of('square'),
    man_made = set_of('pier'),
}
local wet = {
    natural = set_of('water'),
    waterway = set_of('riverbank dock'),
    landuse = set_of('reservoir basin'),
    leisure = set_of('swimming_pool'),
}
local other_ways = {
    railway = set_of('rail light_rail narrow_gauge subway funicular tram'),
    waterway = set_of('river stream canal ditch drain'),
    natural = set_of('coastline'),
    man_made = set_of('pier'),
}
local furniture = {
    highway = set_of('street_lamp bus_stop traffic_signals'),
    amenity = set_of('bench waste_basket post_box'),
    emergency = set_of('fire_hydrant'),
}
local paved = set_of('pedestrian footway service')
local not_a_road = set_of('proposed construction abandoned platform corridor elevator')

local function is_among(tags, values)
    for key, set in pairs(values) do
        if set[tags[key]] then
            return true
        end
    end
    return false
end

local function is_set(value)
    return value ~= nil and value ~= 'no'
end

local function adder_for_area(tags)
    if is_set(tags.building) then
        return add_building
    elseif is_set(tags['building:part']) then
        return add_part
    elseif is_among(tags, wet) then
        return add_water
    elseif is_among(tags, green) or paved[tags.highway] and (tags.area == 'yes' or tags.type) then
        return add_park
    end
end

function osm2pgsql.process_node(object)
    if object.tags.natural == 'tree' then
        add_tree(object, object:as_point())
    elseif is_among(object.tags, furniture) then
        add_furniture(object, object:as_point())
    end
end

function osm2pgsql.process_way(object)
    local tags = object.tags
    local add_area = object.is_closed and adder_for_area(tags)
    if add_area then
        add_area(object, object:as_polygon())
    elseif tags.natural == 'tree_row' then
        add_tree(object, object:as_linestring())
    elseif tags.area ~= 'yes' and (tags.highway and not not_a_road[tags.highway] or is_among(tags, other_ways)) then
        add_road(object, object:as_linestring())
    end
end

function osm2pgsql.process_relation(object)
    local add_area = object.tags.type == 'multipolygon' and adder_for_area(object.tags)
    if add_area then
        add_area(object, object:as_multipolygon())
    end
end
