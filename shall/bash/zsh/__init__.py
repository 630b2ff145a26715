"""Where zsh, with its default options, differs from bash. What only bash knows keeps bash's meaning."""
