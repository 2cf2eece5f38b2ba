name: Test and build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      # As root, since the last of the tests installs the .deb.
      - run: sudo env "PATH=$PATH" CI=true bash .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: npm run typecheck
      # The tests that are left out start Linux's tools.
      - run: npm run test:unit -- tests/core src-shared src-main/schedule src-main/desktop src-renderer
      - run: npm run test:app -- lifecycle security

  installers:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, command: dist/linux-unpacked/resources/bin/routines }
          - { os: macos-latest, command: dist/mac-arm64/Routines.app/Contents/Resources/bin/routines }
          - { os: windows-latest, command: dist/win-unpacked/resources/bin/routines.cmd }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm run package
      - name: Run the packaged command
        run: ./${{ matrix.command }} next "weekdays at 9"
      - uses: actions/upload-artifact@v4
        with:
          name: routines-${{ runner.os }}
          if-no-files-found: error
          path: |
            dist/*.deb
            dist/*.AppImage
            dist/*.dmg
            dist/*.exe
