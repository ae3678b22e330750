#!/usr/bin/env bash
# Builds, serves and checks Piecework, installing what is missing into a per-user cache.
# Written for bash 3.2, which is what macOS has.
set -euo pipefail
CALLER=$PWD
cd "$(dirname "$0")"

WASM=wasm32-unknown-unknown
# Vectors make the search for a log's line ends several times faster.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128"
# Less inlining gives a smaller module, which compiles sooner and runs as fast.
LESS_INLINING=(-C llvm-args=-inline-threshold=20 -C llvm-args=-inlinehint-threshold=40)
CACHE="${PIECEWORK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/piecework}"
CONDA_RUST=1.96.0
RUFF=0.17.5

usage() {
  cat <<'END'
./build.sh          build the site into dist/ and the command into target/release/piecework
./build.sh site     build only the site, as npm does when it installs from a git URL
./build.sh serve    build the site and serve it on loopback (PORT chooses the port)
./build.sh check    check the Rust code alone: its format, its lints and its tests
./build.sh test     run every check
./build.sh dev      build the site quickly, unoptimised; "dev serve" also serves it
./build.sh lint     run only the formatters' checks, the linters and the type checker
./build.sh bench    print the speed figures, native and in Chromium
./build.sh accuracy print the accuracy table; "accuracy FOLDER" scores other people's logs instead
END
}

has() { command -v "$1" >/dev/null 2>&1; }
step() { printf '\n== %s\n' "$*" >&2; }
fail() { printf 'build.sh: %s\n' "$*" >&2; exit 1; }

# Runs two functions at once, since the last step of a build uses only one core. They are a
# pipeline because Ctrl+C would not stop a job in the background.
together() { { "$1" >&3 | "$2"; } 3>&1; }

has_wasm_target() { [ -d "$(rustc --print target-libdir --target $WASM 2>/dev/null)" ]; }

need_rust() {
  has cargo || fail "Rust is missing. Install it from https://rustup.rs and run this again."
  has_wasm_target && return
  local toolchain="$CACHE/rust-$CONDA_RUST"
  if [ ! -x "$toolchain/bin/cargo" ]; then
    step "Installing Rust's WebAssembly target"
    has rustup && rustup target add $WASM && return
    has micromamba && micromamba create -y -q -p "$toolchain" -c conda-forge \
      "rust=$CONDA_RUST" "rust-std-$WASM=$CONDA_RUST" || true
  fi
  PATH="$toolchain/bin:$PATH"
  hash -r
  has_wasm_target || fail "Rust's WebAssembly target is missing. Run: rustup target add $WASM"
}

# The command must be the very version that the crate links against.
need_wasm_bindgen() {
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $BINDGEN" ] && return
  step "Installing wasm-bindgen $BINDGEN (once; it takes a minute or two)"
  cargo install wasm-bindgen-cli --version "$BINDGEN" --bin wasm-bindgen --no-default-features \
    --debug --config profile.dev.debug=false --root "$CACHE/wasm-bindgen-$BINDGEN"
}

need_packages() {
  has node && has npm && [ "$(node -p 'parseInt(process.versions.node)')" -ge 20 ] ||
    fail "Node.js 20 or later, with npm, is missing. Install it from https://nodejs.org."
  cmp -s package-lock.json node_modules/.installed && return
  step "Installing npm packages"
  npm ci --ignore-scripts --no-audit --no-fund
  cp package-lock.json node_modules/.installed
}

need_rust_linters() {
  cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1 && return
  rustup component add rustfmt clippy || fail "Install rustfmt and clippy for your Rust."
}

need_ruff() {
  PATH="$CACHE/ruff-$RUFF/bin:$PATH"
  has ruff && return
  step "Installing ruff $RUFF"
  python3 -m pip install --quiet --target "$CACHE/ruff-$RUFF" "ruff==$RUFF" ||
    fail "ruff is missing. Install Python 3 with pip, or ruff itself (brew install ruff)."
}

# $1 is the browser, $2 its Debian package, $3 its Homebrew cask and $4 the variable for its path.
need_browser() {
  node "tests/browser/support/$1.js" >/dev/null && return
  if [ "$(id -u)" = 0 ] && has apt-get; then
    step "Installing $2"
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2" && return
  fi
  fail "The browser tests need $1. Install it (sudo apt-get install $2; brew install --cask $3),
or set $4 to its path."
}

need_chromium() { need_browser chromium chromium google-chrome CHROMIUM; }
need_firefox() { need_browser firefox firefox-esr firefox FIREFOX; }

# $1 is the module's name and $2 Cargo's folder; the rest goes to Cargo.
compile_module() {
  local name=$1 built=$2
  shift 2
  step "Building the $name's WebAssembly module"
  cargo rustc --lib --crate-type cdylib --target $WASM --target-dir target "$@"
  mkdir -p "target/web/$name"
  cp "target/$WASM/$built/piecework.wasm" "target/web/$name/compiled.wasm"
}

# Every page loads the simulator, and fetches the reader when a log is opened.
compile_modules() {
  compile_module simulator page --profile page -- "${LESS_INLINING[@]}"
  compile_module reader page --profile page --features page-logs
}

compile_quick_module() { compile_module reader debug --features page-logs; }

bind() {
  wasm-bindgen "target/web/$1/compiled.wasm" --out-dir "target/web/$1" --out-name piecework \
    --target web --omit-default-module-path --remove-name-section --remove-producers-section
}

# Cargo keeps just one of the modules, so a checksum spares building them again for nothing.
build_site() {
  local inputs
  inputs=$({ rustc -V; find src Cargo.* build.sh -type f -exec cksum {} + | sort; } | cksum)
  if [ "$inputs" != "$(cat target/web/inputs 2>/dev/null)" ]; then
    rm -rf target/web
    together need_wasm_bindgen compile_modules
    bind simulator
    bind reader
    echo "$inputs" >target/web/inputs
  fi
  node www/tools/bundle.js
}

# One unoptimised module stands in for both.
build_quick_site() {
  rm -rf target/web
  together need_wasm_bindgen compile_quick_module
  bind reader
  cp -R target/web/reader target/web/simulator
  node www/tools/bundle.js
}

build_command() {
  step "Building the command"
  cargo build --release --target-dir target
}

lint_rust() {
  step "Rust's format and lints"
  cargo fmt --check
  cargo clippy --all-targets --features bench --target-dir target -- -D warnings
}

test_rust() {
  step "Rust tests"
  cargo test --target-dir target
}

check_rust() {
  lint_rust
  test_rust
}

# The type checker reads the bindings, so the site must have been built.
lint_the_rest() {
  step "Other formats, lints and types"
  cargo clippy --lib --target $WASM --features page-logs --target-dir target -- -D warnings
  rustfmt --check --edition 2024 .fuzz/*.rs
  cp Cargo.lock .fuzz
  cargo clippy --manifest-path .fuzz/Cargo.toml --target-dir target --no-default-features \
    -- -D warnings
  node_modules/.bin/biome ci
  node_modules/.bin/tsc
  ruff check --no-cache --extend-select ANN --ignore ANN401 tests
}

# Some compare the page with the command that the Rust tests built.
test_in_browsers() {
  step "Browser tests in Chromium"
  node --test --test-concurrency=2 tests/browser/*.test.js
  step "The main browser tests in Firefox"
  PIECEWORK_BROWSER=firefox node --test --test-concurrency=2 \
    tests/browser/{controls,editor,files,first-screen,offline,plots,sharing,undo}.test.js
}

set_up() {
  need_rust
  need_packages
  cargo fetch --quiet
  BINDGEN=$(cargo pkgid wasm-bindgen | sed 's/.*@//')
  PATH="$CACHE/wasm-bindgen-$BINDGEN/bin:$PATH"
}

case "$*" in
  "") set_up; together build_site build_command ;;
  site) set_up; build_site ;;
  serve) set_up; build_site; exec node www/tools/serve.js ;;
  check) need_rust; need_rust_linters; check_rust ;;
  test)
    set_up; need_rust_linters; need_ruff; need_chromium; need_firefox
    together build_site check_rust
    lint_the_rest
    test_in_browsers ;;
  dev) set_up; build_quick_site ;;
  "dev serve") ./build.sh dev; exec node www/tools/serve.js ;;
  lint) set_up; need_rust_linters; need_ruff; build_quick_site; lint_rust; lint_the_rest ;;
  bench)
    set_up; need_chromium; build_site
    cargo bench --target-dir target --features bench --bench speed --bench growth
    node tests/benchmark/browser.js ;;
  accuracy) cargo test --lib -- --nocapture --test-threads 1 logs::tests::{accuracy,settings} tests::flink tests::ailments ;;
  "accuracy "*)
    folder=$(cd "$CALLER" && cd "$2" && pwd)
    checks=()
    [ ! -f "$folder/index.json" ] || checks+=(logs::tests::public)
    [ ! -d "$folder/cemsbr+phd_notebook" ] || checks+=(logs::tests::real_clusters)
    [ ! -d "$folder/radical-experiments+midas_exps" ] || checks+=(logs::tests::settings)
    [ ! -d "$folder/aparnaSubr+bigdata_cs838" ] || checks+=(logs::tests::real_histories)
    [ ${#checks[@]} -gt 0 ] || fail "$folder has no index.json, and none of the clones in docs/accuracy.md."
    PIECEWORK_LOGS=$folder cargo test --lib -- --ignored --nocapture --test-threads 1 "${checks[@]}" ;;
  help | --help | -h) usage ;;
  *) usage >&2; exit 2 ;;
esac
