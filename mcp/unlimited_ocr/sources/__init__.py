"""Turn a target into the files that it stands for."""
