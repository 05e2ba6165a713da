# The osm2pgsql style, and the importers that the library reads.
.PHONY: lint-lua
LINT_PACKAGES += lua-check
LINT_TARGETS += lint-lua

lint-lua:
	luacheck --quiet --globals osm2pgsql -- osm/pg3d.lua

TEST_PACKAGES += osm2pgsql gdal-bin
TEST_TARGETS += test-osm
.PHONY: test-osm

test-osm: all
	@$(TEST_SERVER) test/osm/run
