# The studio's page. Only these targets need Node. `make studio` opens the studio on the demo town.
BROWSER_PACKAGES := chromium firefox-esr xvfb libgl1 libgl1-mesa-dri
TEST_PACKAGES += npm $(BROWSER_PACKAGES)
LINT_PACKAGES += npm
TEST_TARGETS += test-studio
LINT_TARGETS += lint-studio
.PHONY: studio studio-page test-studio bench-studio lint-studio

STUDIO_TOOLS := src/studio/node_modules/.package-lock.json
STUDIO_SOURCES = $(shell $(call OWN_FILES,src/studio,! -path '*/test/*'))
IN_STUDIO := cd src/studio && PATH=$$PWD/node_modules/.bin:$$PATH &&

studio: demo-build
	@$(MAKE) -s studio-page
	@$(DEMO_SERVER) build/pg3d studio demo

# The command is linked by a new make, which sees the bundle.
studio-page: build/studio/index.html
	@$(MAKE) -s build/pg3d

$(STUDIO_TOOLS): src/studio/package-lock.json
	@make/packages npm
	cd src/studio && npm ci --ignore-scripts --loglevel=error

# LICENSES has the notices of the libraries in the bundle.
build/studio/index.html: $(STUDIO_SOURCES) $(STUDIO_TOOLS)
	$(IN_STUDIO) esbuild main.ts tiles.ts style.css --bundle --minify --format=esm --log-level=warning --outdir=../../build/studio
	cd src/studio/node_modules && libraries=$$(npm ls --omit=dev --all --parseable | sed -n 's|.*/src/studio/node_modules/||p') && \
	  { find $$libraries -maxdepth 1 -name 'LICENSE*' -exec tail -n +1 {} + && \
	    head -v -n 2 three/examples/jsm/libs/meshopt_decoder.module.js; } > ../../../build/studio/LICENSES
	cp src/studio/index.html $@

lint-studio: $(STUDIO_TOOLS)
	$(IN_STUDIO) tsc && eslint --max-warnings=0 . && prettier --log-level=warn --check .

STUDIO_SCRIPTS := src/studio/node_modules/.cache

$(STUDIO_SCRIPTS)/%.mjs: $(wildcard src/studio/test/*.ts) $(STUDIO_TOOLS)
	@$(IN_STUDIO) esbuild test/$*.ts --bundle --platform=node --format=esm --packages=external --log-level=warning \
	  --outfile=../../$@

# They need the made-up town. ONLY is a pattern for the names of the tests to run.
test-studio: all studio-page $(STUDIO_SCRIPTS)/studio.test.mjs
	@make/packages $(BROWSER_PACKAGES)
	@OSM= DEM= $(DEMO_SERVER) node --test-reporter=spec $(if $(ONLY),--test-name-pattern='$(ONLY)') $(STUDIO_SCRIPTS)/studio.test.mjs

bench-studio: all studio-page $(STUDIO_SCRIPTS)/latency.mjs
	@$(DEMO_SERVER) node $(STUDIO_SCRIPTS)/latency.mjs
