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
          .github/constraints.txt
          Makefile
    # Pinned, so that no library's new release can stop a fork that nobody watches.
    - run: |
        export PIP_CONSTRAINT=$PWD/.github/constraints.txt
        echo "PIP_CONSTRAINT=$PIP_CONSTRAINT" >> "$GITHUB_ENV"
        make install
        echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      shell: bash
