"""Start the worker; or, given the names of libraries, only prove that they can be imported.

Only this package is made importable, not the folder that it lies in. That may be the core's
site-packages, whose libraries must not shadow the worker's.
"""

import importlib.util
import os
import sys

if __name__ == "__main__":
    init = os.path.join(os.path.dirname(__file__), "__init__.py")
    spec = importlib.util.spec_from_file_location("unlimited_ocr_worker", init)
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])

    for library in sys.argv[1:]:
        try:
            importlib.import_module(library)
        except Exception as error:
            sys.exit(f"import {library}: {str(error).strip()[-300:]}")
    if not sys.argv[1:]:
        from unlimited_ocr_worker.serving import serve

        serve()
