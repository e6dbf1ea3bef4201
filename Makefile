# make           get the data, and run the notebooks into runs/<dataset>/
# make test      lint, types, tests, and the committed notebooks against a new run
# make lab       JupyterLab
# make site      the notebooks and docs as an offline site, in site/
# make bench     speed and memory against other libraries
# make refresh   execute the committed notebooks, and rewrite the expected tables (ONLY="5 8")
# make api       rewrite the API reference from the docstrings
# make figures   rewrite figures/
# make pins      rewrite requirements.txt from pyproject.toml

PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
UPKEEP := $(BIN)/python -m tools.upkeep

.PHONY: all test lab site bench refresh api figures pins

# A data set that cannot be had is reported and left out. The simulated ones always run.
all: $(READY)
	@have() { for name; do $(BIN)/ensemblegaze fetch $$name >&2 && echo $$name; done; true; }; \
	scenes=$$(have mit1003 emod); faces=$$(have faces); status=0; \
	$(BIN)/ensemblegaze run $$scenes demo --notebooks your_study,1-8 || status=1; \
	$(BIN)/ensemblegaze run $$faces demo_faces --notebooks your_study,9 || status=1; \
	exit $$status

# uv installs several times faster than pip, but does not read pip's settings, such as a mirror.
$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' || \
	  { echo "This needs Python 3.11 to 3.13. Name one: make PYTHON=python3.12"; exit 1; }
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.txt uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt -e . || \
	  $(BIN)/python -m pip install --quiet -r requirements.txt -e .
	$(BIN)/python -m compileall -q ensemblegaze
	touch $@

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --quiet -n 2 --dist loadfile

# The environment's own kernel comes before the user's. In a container, the user is often root.
lab: $(READY)
	JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter-lab notebooks/01_ingest.ipynb --ServerApp.root_dir=. \
	  $(if $(filter 0,$(shell id -u)),--allow-root)

site: $(READY)
	$(BIN)/ensemblegaze site site

# gazeparser is GPL, and only its ScanMatch is timed: it is in no extra, and comes without its GUI.
bench: $(READY)
	$(BIN)/python -m pip install --quiet --no-deps gazeparser==0.12.3 diptest
	$(BIN)/python -m benchmarks

refresh: api
	$(UPKEEP) refresh $(ONLY)
	$(UPKEEP) expected $(ONLY)

api: $(READY)
	$(BIN)/python -m tools.api_reference

figures: $(READY)
	$(UPKEEP) figures $(ONLY)
	$(BIN)/python -m tools.readme_pictures

pins:
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
	  --no-annotate --custom-compile-command "make pins" --output-file requirements.txt
