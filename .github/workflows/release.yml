name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle runs only where glibc is at least as new as the builder's.
          - system: ubuntu-24.04
            bundle: dist/*.tar.xz
          - system: windows-latest
            bundle: '"$LOCALAPPDATA/Programs/Ensemble Lab/ensemble-lab.exe"'
          - system: macos-latest
            bundle: dist/*.app/Contents/MacOS/ensemble-lab
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: runner.os == 'Linux'
        run: sh .ci/system-libraries binutils xz-utils xvfb
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress --yes
      - run: python -m pip install '.[bundle]'
      - run: python .ci/bundle/build.py
      - if: runner.os == 'Windows'
        shell: pwsh
        run: Start-Process (Get-Item dist/*-setup.exe).FullName -ArgumentList /S -Wait
      - run: python .ci/bundle/smoke_test.py ${{ matrix.bundle }} --pictures build/pictures
      - uses: actions/upload-artifact@v7
        with:
          name: bundle-${{ runner.os }}
          path: |
            dist/ensemble-lab-*.tar.xz
            dist/ensemble-lab-*.exe
            dist/ensemble-lab-*.zip
          if-no-files-found: error
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: pictures-${{ runner.os }}
          path: build/pictures

  draft:
    if: github.ref_type == 'tag'
    needs: bundle
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: bundle-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ensemble-lab-* --draft --verify-tag --title "Ensemble Lab ${GITHUB_REF_NAME#v}"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
