# The osm2pgsql style.
.PHONY: lint-lua
LINT_PACKAGES += lua-check
LINT_TARGETS += lint-lua

lint-lua:
	luacheck --quiet --globals osm2pgsql -- osm/pg3d.lua
