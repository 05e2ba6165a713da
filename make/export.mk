# Exports, as other people's programs read them. CITYJSON_SCHEMA may name CityJSON's cityjson.min.schema.json.
TEST_PACKAGES += npm assimp-utils gdal-bin libxml2-utils chromium
LINT_PACKAGES += npm
TEST_TARGETS += test-export test-web
LINT_TARGETS += lint-export
.PHONY: test-export test-web lint-export

EXPORT_TOOLS := test/export/node_modules/.package-lock.json

$(EXPORT_TOOLS): test/export/package-lock.json
	cd test/export && npm ci --ignore-scripts --loglevel=error

test-export: all $(EXPORT_TOOLS)
	@$(TEST_SERVER) node --test-reporter=spec test/export/readers.js
	@$(TEST_SERVER) node --test-reporter=spec test/export/detail.js
	@$(TEST_SERVER) node --test-reporter=spec test/export/models.js

# The tile server, and its tiles in viewers.
test-web: all studio-page $(EXPORT_TOOLS)
	@$(TEST_SERVER) node --test-reporter=spec test/export/web.js

lint-export: $(EXPORT_TOOLS)
	cd test/export && node_modules/.bin/eslint --max-warnings=0 .
