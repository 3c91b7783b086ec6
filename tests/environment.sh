# Sourced by tests/run, tests/bench/run and .ci/run, from the top of the repository.

# Tests, benchmarks and their peers load onnxruntime too, outside the worker.
export ORT_DISABLE_TELEMETRY=1

# debian_packages NAME...: install them, unless all are there.
debian_packages() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    [ "$(id -u)" = 0 ] && root=env || root=sudo
    $root apt-get update -qq
    $root env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "$@"
}

# environment NAME PYTHON REQUIREMENTS...: keep .cache/NAME a venv that has those packages.
environment() {
    folder=.cache/$1 python=$2
    shift 2
    wanted=$(cat "$@" tests/core/requirements.txt | cksum)
    [ -x "$folder/bin/python" ] && [ "$(cat "$folder/ready" 2>/dev/null)" = "$wanted" ] && return
    "$python" -m venv --clear "$folder"
    for list; do
        case $list in mcp/*) flags=--no-deps ;; *) flags= ;; esac # that list is complete
        "$folder/bin/python" -m pip install --quiet --disable-pip-version-check $flags -r "$list"
    done
    echo "$wanted" >"$folder/ready"
}

# Build the worker's environment as a user would, and set `python` to the Python that setup found.
build_worker() {
    said=$(OCR_HOME=$PWD/.cache/home python3 -S ocr_posted.py setup 2>&1) || {
        echo "$said" >&2
        exit 1
    }
    for python in .cache/home/workers/*/bin/python; do python=$PWD/$python; done
}

test_environment() {
    build_worker
    environment tests "$python" tests/requirements.txt mcp/unlimited_ocr_worker/requirements.txt
}
