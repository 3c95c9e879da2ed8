# Publishes the project's own site. A fork is public, masters included: docs/instructors.md has a better way.
# In the repository's settings, set the source of Pages to GitHub Actions.
name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    if: ${{ !github.event.repository.fork }}
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/cache@v6
        with:
          path: .site_cache/lessons
          key: lessons-${{ hashFiles('requirements.txt') }}-${{ github.sha }}
          restore-keys: lessons-${{ hashFiles('requirements.txt') }}-
      - uses: actions/configure-pages@v6
        id: pages
      - run: pip install --constraint requirements-dev.txt --editable ".[site]"
      - run: rbmcourse site _site --url "$ADDRESS"
        env:
          ADDRESS: ${{ steps.pages.outputs.base_url }}
          RBMCOURSE_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-pages-artifact@v5
      - uses: actions/deploy-pages@v5
        id: deployment
