name: Set up Fermata
description: Installs Fermata and puts its Python on the path
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v7
      with:
        python-version: "3.11"
        cache: pip
        cache-dependency-path: |
          pyproject.toml
          Makefile
    - run: |
        make install
        echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      shell: bash
