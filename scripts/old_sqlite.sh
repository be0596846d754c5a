#!/usr/bin/env bash
# Runs the tests of the store and the indexer on SQLite 3.26, which RHEL 8 has. It needs Linux and micromamba.
set -euo pipefail
old=$(mktemp -d)
trap 'rm -r "$old"' EXIT
micromamba create --quiet --yes --no-deps --channel conda-forge --prefix "$old/sqlite" sqlite=3.26.0
# A Python that was built against a newer SQLite names functions that this one lacks, so they are bound only when called.
echo 'import os, sys; flags = sys.getdlopenflags(); sys.setdlopenflags(os.RTLD_LAZY); import _sqlite3; sys.setdlopenflags(flags)' \
    > "$old/sitecustomize.py"
export LD_LIBRARY_PATH="$old/sqlite/lib" PYTHONPATH="$old${PYTHONPATH:+:$PYTHONPATH}"
python -c 'import sqlite3; assert sqlite3.sqlite_version == "3.26.0"'
python -m pytest -q "${@:-tests/store}" tests/marks tests/indexing/test_{changes,prune}.py
