"""One call, from target to result. The tools and the command line all come through here."""
