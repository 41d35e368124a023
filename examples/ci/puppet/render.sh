#!/usr/bin/env bash
# Compiles each node's catalog and writes its files under /etc/condor to rendered/NODE. Nothing is applied.
#   ./render.sh ap1 cm wn1 && condor-lint check rendered
set -euo pipefail
cd "$(dirname "$0")"
rm -rf rendered

for node in "$@"; do
    # The memory terminus holds no facts, so none of this machine's leak into the node's files.
    catalog=$(puppet catalog compile "$node" --manifest site.pp --modulepath modules \
        --facts_terminus memory --log_level warning --render-as json)
    jq --compact-output '.resources[] | select(.type == "File") | {path: .title} + .parameters
        | select((.path | startswith("/etc/condor/")) and .ensure != "absent" and .ensure != "directory")' <<<"$catalog" |
        while read -r file; do
            path=$(jq --raw-output .path <<<"$file")
            if jq --exit-status '.content | type == "string"' <<<"$file" >/dev/null; then
                mkdir -p "rendered/$node${path%/*}"
                jq --join-output .content <<<"$file" >"rendered/$node$path"
            else
                echo "$node: $path is not rendered, because the catalog does not hold its text" >&2
            fi
        done
done
