name: Set up Fermata
description: Installs Fermata and puts its Python on the path
inputs:
  torch:
    description: Whether to install torch, which only training and the tests need
    default: "false"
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
    - env:
        TORCH_WANTED: ${{ inputs.torch }}
      run: |
        export PIP_CONSTRAINT=$PWD/.github/constraints.txt
        echo "PIP_CONSTRAINT=$PIP_CONSTRAINT" >> "$GITHUB_ENV"
        if [ "$TORCH_WANTED" = true ]; then make install; else make install-site; fi
        echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      shell: bash
