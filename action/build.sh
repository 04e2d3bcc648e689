#!/usr/bin/env bash
# Builds the rolllint that the action was checked out with.
#   plan    gives the binary's path and its cache key as step outputs
#   build   compiles it to $BINARY
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

# The key rests on the source, as a tag or a branch can move.
source_hash() {
  local sum=(sha256sum)
  command -v sha256sum >/dev/null || sum=(shasum -a 256)
  find go.mod go.sum analyzers cmd internal rules -type f -exec "${sum[@]}" {} + | LC_ALL=C sort | "${sum[@]}" | cut -c1-32
}

case ${1-} in
  plan)
    hash=$(source_hash)
    suffix='' has_go=false
    [[ $RUNNER_OS != Windows ]] || suffix=.exe
    ! command -v go >/dev/null || has_go=true
    {
      echo "binary=$RUNNER_TEMP/rolllint-bin/rolllint$suffix"
      echo "key=rolllint-$RUNNER_OS-$RUNNER_ARCH-$hash"
      echo "has-go=$has_go"
    } >>"$GITHUB_OUTPUT"
    ;;
  build)
    # The job's own Go settings are meant for its own code.
    unset GOOS GOARCH
    CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' go build -buildvcs=false -ldflags='-s -w' -o "$BINARY" ./cmd/rolllint
    ;;
  *)
    echo "usage: build.sh plan|build" >&2
    exit 2
    ;;
esac
