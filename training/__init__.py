"""How the models are made: render pages, train on them, export. See docs/models.md."""
