name: Standing leaderboard

on:
  push:
    branches: [main]
    paths: ["leaderboard/**"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: true

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --constraint constraints.txt ".[suite]"
      - name: Fit the built-in models, and rank every stored method among them
        run: |
          penux-bench suite clinical --no-explain --out site --title "The clinical suite"
          penux-bench suite clinical --no-explain --out site/quick --preset quick \
            --title "The clinical suite, with the quick preset"
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
