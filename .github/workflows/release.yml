name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

env:
  DENO: deno@2.9.6

jobs:
  binary:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: darwin-x64, runner: macos-15-intel }
          - { target: darwin-arm64, runner: macos-15 }
    env:
      TARGET: ${{ matrix.target }}
      WARRANT_BIN: dist/warrant-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Compile
        run: npx -y "$DENO" task compile "$TARGET"
      - name: Run the tests that need no isolation against the binary
        if: runner.os == 'macOS'
        run: npx -y "$DENO" task test:portable
      # The runner itself has no sandbox. The suite installs Debian's packages, and makes namespaces and mounts of its own.
      - name: Run every test against the binary
        if: runner.os == 'Linux'
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          docker run --rm --privileged --volume "$PWD:/source:ro" --env WARRANT_BIN --env DENO node:22-bookworm \
            sh -c "cp -r /source /warrant && cd /warrant && npx -y $DENO task test"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/warrant-${{ matrix.target }}*
          if-no-files-found: error

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Pack, install and compare the version with the tag
        run: |
          npx -y "$DENO" task package
          npm install -g --prefix "$RUNNER_TEMP/installed" ./dist/warrant-*.tgz
          version=$("$RUNNER_TEMP/installed/bin/warrant" version)
          [ "$GITHUB_REF_TYPE" != tag ] || [ "$version" = "warrant ${GITHUB_REF_NAME#v}" ]
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: |
            dist/warrant-*.tgz
            dist/THIRD-PARTY-NOTICES.txt
          if-no-files-found: error

  # The only job that may write. It runs none of the project's code.
  draft:
    if: github.ref_type == 'tag'
    needs: [binary, package]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check ./*.sha256
          for tarball in *.tgz; do sha256sum "$tarball" > "$tarball.sha256"; done
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
