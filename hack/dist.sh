#!/usr/bin/env bash
# Builds a release into dist/:  dist.sh VERSION IMAGE_REPOSITORY RELEASE_URL
# PLATFORMS narrows the archives and the wheels. The image itself comes from `make image`.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1 image=$2 url=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf dist
mkdir dist

if command -v sha256sum >/dev/null; then sum=(sha256sum); else sum=(shasum -a 256); fi
build() { go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$@"; }

# krew wants the manifest to have the plugin's name.
cat >dist/surrogate.yaml <<EOF
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: surrogate
spec:
  version: v$version
  homepage: $url
  shortDescription: Inspect, query and retrain surrogate models
  description: Shows the status, history and logs of the surrogate operator's models, and predicts with them.
  platforms:
EOF

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
  name=surrogate-$version-${platform/\//-}
  echo "Building $name"
  mkdir "$work/$name"
  GOOS=${platform%/*} GOARCH=${platform#*/} build "$work/$name/" ./cmd/surrogate ./cmd/kubectl-surrogate ./examples/simulate
  # kubectl calls this name for completion. It is no link, since krew refuses an archive that has one.
  printf '#!/bin/sh\nexec kubectl-surrogate __complete "$@"\n' >"$work/$name/kubectl_complete-surrogate"
  chmod +x "$work/$name/kubectl_complete-surrogate"
  git ls-files -z LICENSE '*.md' docs examples ':!*.go' | tar --create --null --files-from - | tar --extract --directory "$work/$name"
  tar --create --gzip --file "dist/$name.tar.gz" --directory "$work" "$name"
  GOOS=${platform%/*} GOARCH=${platform#*/} GOFLAGS=-trimpath python -m build --wheel --no-isolation --outdir dist python >/dev/null
  cat >>dist/surrogate.yaml <<EOF
    - selector:
        matchLabels: {os: ${platform%/*}, arch: ${platform#*/}}
      uri: $url/$name.tar.gz
      sha256: "$("${sum[@]}" "dist/$name.tar.gz" | cut -d' ' -f1)"
      files:
        - {from: $name/kubectl-surrogate, to: .}
        - {from: $name/LICENSE, to: .}
      bin: kubectl-surrogate
EOF
done

# The bill of materials is read from the programs themselves, with the image's manager among them.
GOOS=linux build "$work/image/" ./cmd/manager
SYFT_CHECK_FOR_APP_UPDATE=false syft scan "dir:$work" --quiet --override-default-catalogers go-module-binary-cataloger \
  --select-catalogers -file --source-name surrogate-operator --source-version "$version" \
  --output "spdx-json=dist/surrogate-operator-$version.spdx.json"

# The chart and install.yaml name the release's image.
cp -R charts/surrogate-operator "$work/chart"
sed "s|^  repository: .*|  repository: $image|" charts/surrogate-operator/values.yaml >"$work/chart/values.yaml"
helm package "$work/chart" --version "$version" --app-version "$version" --destination dist >/dev/null
{
  cat config/manager/namespace.yaml
  helm template surrogate-operator "dist/surrogate-operator-$version.tgz" --namespace surrogate-system
} >dist/install.yaml

cd dist
"${sum[@]}" -- * | tee "$work/SHA256SUMS"
mv "$work/SHA256SUMS" .
