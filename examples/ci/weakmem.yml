# A workflow for GitHub Actions. Copy it to .github/workflows/, fill in the two values under `env`,
# and keep the checks that your project needs. docs/ci.md explains it.
name: weakmem

on: [push, pull_request]

permissions:
  contents: read
  # These two are for the upload to code scanning.
  security-events: write
  actions: read

env:
  # The git repository of weakmem, and the commit to install.
  WEAKMEM_URL: URL
  WEAKMEM_COMMIT: COMMIT

jobs:
  weakmem:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5

      # A check that never starts must leave no old log to upload.
      - name: Remove old logs
        run: rm -f weakmem.sarif weakmem-rust.sarif

      - name: Install the compilers
        run: |
          sudo apt-get update
          sudo apt-get install --yes clang g++
          rustup toolchain install stable --profile minimal

      - name: Restore weakmem
        id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.weakmem
          key: weakmem-${{ runner.os }}-${{ runner.arch }}-${{ env.WEAKMEM_COMMIT }}

      - name: Build weakmem
        if: steps.cache.outputs.cache-hit != 'true'
        run: cargo +stable install --locked --git "$WEAKMEM_URL" --rev "$WEAKMEM_COMMIT" --root ~/.weakmem weakmem

      # It is saved at once, so that a run which finds a bug keeps the build too.
      - name: Save weakmem
        if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.weakmem
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Put it on PATH
        run: echo "$HOME/.weakmem/bin" >>"$GITHUB_PATH"

      - name: Try the installation
        id: doctor
        run: weakmem doctor

      - name: Check the tests of the Rust package
        run: cargo weakmem test --no-fail-fast --timeout 120 --report weakmem-rust.sarif

      - name: Check a test in C
        if: ${{ !cancelled() && steps.doctor.outcome == 'success' }}
        run: weakmem check tests/queue_test.c src/queue.c --timeout 600 --report weakmem.sarif -- -Iinclude

      - name: Show the result for Rust in code scanning
        if: ${{ !cancelled() && hashFiles('weakmem-rust.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: weakmem-rust.sarif
          category: weakmem-rust

      - name: Show the result for C in code scanning
        if: ${{ !cancelled() && hashFiles('weakmem.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: weakmem.sarif
          category: weakmem
