# Needs micromamba, mamba or conda. The environment is built in .env on first use.
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
ENV ?= $(CURDIR)/.env
# conda holds a command's output back until it ends, unless told not to.
RUN = "$(CONDA)" run $(if $(filter conda,$(notdir $(CONDA))),--no-capture-output) -p "$(ENV)"

.PHONY: report test test-long test-models lowest lab env

report: env
	$(RUN) quarto render
	@echo "Open $(CURDIR)/_output/index.html"

test: env
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports
	LOKY_MAX_CPU_COUNT=1 $(RUN) pytest -n auto --dist loadfile --no-loadscope-reorder -m "not long"

# Clean installs, the public examples' site, the notebooks and other tests that take long.
test-long: env
	$(RUN) pytest -n auto --dist worksteal -m long

# Pretrained models, in an environment of their own: conda-forge's PyTorch for CPUs is small.
test-models:
	@cmp -s pyproject.toml .models/built-from || { \
		"$(CONDA)" create --yes --quiet -p ./.models -c conda-forge python=3.12 pip pytorch-cpu torchvision && \
		.models/bin/pip install --quiet -e ".[local]" pytest hypothesis && \
		cp pyproject.toml .models/built-from; }
	.models/bin/pytest tests/models/test_real_models.py

# The tests that need no Quarto, on the oldest Python and libraries that pyproject.toml allows.
# Those libraries hold inspect-ai back to a version that writes other logs.
lowest:
	"$(CONDA)" create --yes --quiet -p ./.lowest -c conda-forge python=3.11 uv
	.lowest/bin/uv pip compile pyproject.toml --python .lowest/bin/python --resolution lowest-direct \
		--no-deps --extra formats --extra classify --extra dask --quiet -o .lowest/pins.txt
	.lowest/bin/uv pip install --python .lowest/bin/python --quiet -c .lowest/pins.txt \
		-e ".[formats,classify,dask,checks]"
	.lowest/bin/pytest -n auto --dist loadfile --ignore=tests/judges -m "not render" -k "not inspect_writes" \
		-W ignore::DeprecationWarning -W ignore::FutureWarning

lab: env
	$(RUN) jupyter lab notebooks

env:
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda first."; exit 2; }
	@cat environment.yml pyproject.toml | cmp -s - "$(ENV)/built-from" || { \
		"$(CONDA)" env create --yes -p "$(ENV)" -f environment.yml && \
		cat environment.yml pyproject.toml > "$(ENV)/built-from"; }
