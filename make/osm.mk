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

pictures: library-pictures
.PHONY: library-pictures

library-pictures: all build/render
	@$(TEST_SERVER) sh -c "psql -Xqo /dev/null -v ON_ERROR_STOP=1 -c 'CREATE EXTENSION pg3d CASCADE' \
	    -f docs/examples/library-pictures.sql && \
	  test/manual/draw pictures roofs images/roofs-forms.png --size 800x380 --azimuth 195 --elevation 35 && \
	  test/manual/draw pictures street images/library-street.png --size 900x440 --azimuth 160 --elevation 24 && \
	  test/manual/draw pictures styles images/library-styles.png --no-edges --size 1000x480 --azimuth 172 --elevation 22"
