name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # It runs as root, so .ci/run can install Chromium.
    container: python:3.11-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  short-run:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install OpenMP, which XGBoost and LightGBM need
        if: runner.os == 'macOS'
        run: brew install libomp
      - run: python -m pip install --constraint constraints.txt . ./plugins/example
      - name: Run, resume, predict and publish
        working-directory: ${{ runner.temp }}
        run: |
          penux-bench run post-ercp --preset quick --out run
          penux-bench run post-ercp --preset quick --out run
          python - <<'PYTHON'
          import penux_bench

          board = penux_bench.Run("run").leaderboard
          assert (board.status == "ok").all(), board[["pipeline", "reason"]]
          patients = penux_bench.check("post-ercp").source.table.head(20)
          assert penux_bench.predict("run", patients).risk.between(0, 1).all()
          PYTHON
          penux-bench publish run --out site
