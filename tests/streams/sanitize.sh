#!/usr/bin/env bash
# Runs test programs and examples on a GPU under compute-sanitizer: memcheck, with its checks for
# leaks and for races on stream-ordered memory, and racecheck.
#
#   tests/streams/sanitize.sh <build folder>    its Catch2 programs and examples, after a run of ctest
#   tests/streams/sanitize.sh <program>...
#
# CHECKS (the tools), SHARDS (runs for each Catch2 program), JOBS and LIMIT (seconds for one run) adjust it.
set -euo pipefail
if (($# == 0)); then
  sed -n '5,6s/^# */usage: /p' "$0" >&2
  exit 2
fi
command -v compute-sanitizer >/dev/null || { echo "compute-sanitizer is not in PATH" >&2 && exit 2; }
shards=${SHARDS:-4}
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
export GPUARRAY_DEVICE=gpu

uses_catch2() { grep -qa -- --shard-count "$1"; }

programs=()
if [[ -d $1 ]]; then
  # The other programs end with arrays alive, fork, or break the context on purpose.
  while read -r program; do
    if [[ $program == */examples/* ]] || uses_catch2 "$program"; then programs+=("$program"); fi
  done < <(ctest --test-dir "$1" -L '^gpu$' -N -V |
    sed -n 's/.*Test command: .*require_gpu "\([^"]*\)"$/\1/p' | sort -u)
else
  mapfile -t programs < <(realpath "$@")
fi
((${#programs[@]} > 0)) || { echo "no programs in $1" >&2 && exit 2; }

# The tests make CUDA calls fail on purpose, and check every status themselves.
run() {
  local name=$1 options=(--tool "$2" --error-exitcode 99 --report-api-errors no) start=$SECONDS
  options+=(--require-cuda-init no) # a shard may have only cases for the host
  if [[ $2 == memcheck ]]; then
    options+=(--track-stream-ordered-races all)
    # The handles of cuBLAS and its kin last as long as the process, which would count as a leak.
    ldd "$3" | grep -q libcublas || options+=(--leak-check full)
  else
    options+=(--kernel-name kns=gpuarray) # the vendor's kernels take minutes
  fi
  if (cd "$logs" && timeout "${LIMIT:-300}" compute-sanitizer "${options[@]}" "${@:3}") \
    >"$logs/$name.log" 2>&1; then
    echo "clean: $name ($((SECONDS - start)) s)"
    touch "$logs/$name.clean"
  else
    echo "FAILED with status $?: $name"$'\n'"$(head -n 40 "$logs/$name.log")"
  fi
}

started=0
start() {
  while (($(jobs -rp | wc -l) >= ${JOBS:-$(nproc)})); do wait -n || true; done
  run "$@" &
  started=$((started + 1))
}

for tool in ${CHECKS:-racecheck memcheck}; do
  for program in "${programs[@]}"; do
    if ! uses_catch2 "$program"; then
      start "${program##*/}.$tool" "$tool" "$program"
      continue
    fi
    cases='~[large]~[fault]~[overlap]'
    [[ $tool != racecheck ]] || cases+='~[ballast]'
    for ((shard = 0; shard < shards; ++shard)); do
      start "${program##*/}.$shard.$tool" "$tool" "$program" "$cases" \
        --shard-count "$shards" --shard-index "$shard" --allow-running-no-tests
    done
  done
done
wait
clean=$(find "$logs" -name '*.clean' | wc -l)
echo "$clean of $started runs are clean, after $SECONDS s"
((clean == started))
