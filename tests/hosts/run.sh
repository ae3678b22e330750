#!/usr/bin/env bash
# Tries the built element in a real MkDocs Material site and a real mdBook, installing them into a
# per-user cache if they are missing. Screenshots go to target/hosts.
set -euo pipefail
cd "$(dirname "$0")/../.."

CACHE="${PIECEWORK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/piecework}"
MATERIAL=9.8.3
MDBOOK=0.5.2

has() { command -v "$1" >/dev/null 2>&1; }

[ -f dist/piecework.js ] || ./build.sh

material="$CACHE/mkdocs-material-$MATERIAL"
if [ ! -x "$material/bin/mkdocs" ]; then
  python3 -m venv "$material"
  "$material/bin/pip" install --quiet "mkdocs-material==$MATERIAL"
fi

mdbook="$CACHE/mdbook-$MDBOOK"
if [ ! -x "$mdbook/bin/mdbook" ]; then
  if has micromamba; then
    micromamba create -y -q -p "$mdbook" -c conda-forge "mdbook=$MDBOOK"
  else
    cargo install mdbook --version "$MDBOOK" --root "$mdbook"
  fi
fi

MKDOCS="$material/bin/mkdocs" MDBOOK="$mdbook/bin/mdbook" node --test tests/hosts/hosts.test.js
