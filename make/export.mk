# Exports, as other people's programs read them. CITYJSON_SCHEMA may name CityJSON's cityjson.min.schema.json.
TEST_PACKAGES += npm assimp-utils gdal-bin libxml2-utils
LINT_PACKAGES += npm
TEST_TARGETS += test-export
LINT_TARGETS += lint-export
.PHONY: test-export lint-export

EXPORT_TOOLS := test/export/node_modules/.package-lock.json

$(EXPORT_TOOLS): test/export/package-lock.json
	cd test/export && npm ci --ignore-scripts --loglevel=error

test-export: all $(EXPORT_TOOLS)
	@$(TEST_SERVER) node --test-reporter=spec test/export/readers.js

lint-export: $(EXPORT_TOOLS)
	cd test/export && node_modules/.bin/eslint --max-warnings=0 .
