# shellcheck shell=bash
# What .ci/run and .ci/release share: setting up a Debian 12 machine, running
# steps, and counting their verdicts.

set -uo pipefail
cd "$(dirname "$0")/.." || exit

sudo=()
((EUID == 0)) || sudo=(sudo)
scratch=$(mktemp -d -p /var/tmp)
gcc_14_root=$scratch/trixie
trap '"${sudo[@]}" rm -rf --one-file-system "$scratch"' EXIT

# Look for it now, since its folder may have a ptxas.
micromamba=$(command -v micromamba)

# The project must not need CUDA, and a new ptxas would break offload links.
path=
IFS=: read -ra folders <<< "$PATH"
for folder in "${folders[@]}"; do
  if [[ ! -x $folder/ptxas || -x $folder/sh ]]; then
    path+=${path:+:}$folder
  fi
done
export PATH=$path

install_packages() {
  "${sudo[@]}" apt-get update -qq &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
      --no-install-recommends git clang mmdebstrap dpkg-dev xz-utils "$@" \
      > /dev/null
}

# Unpack Debian 13's compilers.  The lists of packages stay, since GCC's own
# tests are fetched through them.
fetch_gcc_14() {
  local mirror
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' |
    head -n 1)
  "${sudo[@]}" mmdebstrap --quiet --variant=extract --skip=cleanup/apt/lists \
    --include=gcc-14-offload-nvptx,g++-14,gfortran-14,libgomp-plugin-nvptx1 \
    trixie "$gcc_14_root" "$mirror"
}

# The tests' toolkit is made of links: to all of an installed one, and to
# conda-forge's build of each tool that judges our PTX and is still missing.
installed_cuda=${CUDA_HOME:-/usr/local/cuda}
export CUDA_HOME=$PWD/build/cuda
grep -qsxF "CUDA_HOME = $CUDA_HOME" build/Makefile || rm -f build/Makefile

fetch_cuda_tools() {
  local file tool conda=$CUDA_HOME/conda

  rm -rf "$CUDA_HOME"
  mkdir -p "$CUDA_HOME/bin"
  for file in "$installed_cuda"/* "$installed_cuda"/bin/*; do
    [[ ! -e $file || $file == "$installed_cuda/bin" ]] ||
      ln -s "$file" "$CUDA_HOME${file#"$installed_cuda"}" || return
  done
  for tool in ptxas nvlink nvdisasm; do
    [[ ! -x $CUDA_HOME/bin/$tool ]] || continue
    [[ -d $conda ]] ||
      "${micromamba:?is needed to install $tool}" create -y -q -p "$conda" \
        -c conda-forge cuda-nvcc-tools cuda-nvdisasm > /dev/null || return
    ln -s "$conda/bin/$tool" "$CUDA_HOME/bin/" || return
  done
}

# Usage: step NAME COMMAND...
# Run a step, and count the verdicts that it prints or that DejaGnu sums up.
# Show its failures, and the end of the rest.  Steps may run side by side.
step() {
  local name=$1 bad='^(FAIL|ERROR|UNRESOLVED): ' start=$SECONDS
  local log=$scratch/$1.log TIMEFORMAT='%0U %0S' status passes failures user system
  shift

  echo "== $name: started at $start s"
  { time "$@" > "$log" 2>&1; } 2> "$log.time"
  status=$?
  read -r user system < "$log.time"
  passes=$(awk '/^PASS: / { n++ } /^# of expected passes/ { n += $NF }
                END { print n + 0 }' "$log")
  failures=$(grep -acE "$bad" "$log")
  if ((status != 0 && failures == 0)); then
    failures=1
  elif ((status == 0 && passes == 0)); then
    passes=1
  fi
  echo "$passes $failures" >> "$scratch/counts"

  {
    grep -avE "^(PASS: |Running )|$bad" "$log" | tail -n 60
    grep -aE "$bad" "$log"
    echo "== $name: $passes passes, $failures failures, $((SECONDS - start)) s," \
      "$((user + system)) s of CPU"
  } > "$log.shown"
  cat "$log.shown"
}

# Wait for every step, print the totals, and fail if any verdict did.
conclude() {
  wait
  awk '{ passed += $1; failed += $2 }
       END { print passed + 0 " passed, " failed + 0 " failed"; exit failed > 0 }' \
    "$scratch/counts"
}
