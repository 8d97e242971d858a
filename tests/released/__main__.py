"""Has a commit write `stored/`, with its own code: `python -m tests.released COMMIT`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


def main(commit):
    with tempfile.TemporaryDirectory() as folder:
        checkout = Path(folder, "checkout")
        subprocess.run(["git", "clone", "--quiet", HERE.parents[1], checkout], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=checkout, check=True)
        shutil.copytree(HERE, checkout / "tests/released", dirs_exist_ok=True)
        variables = {
            "PYTHONPATH": str(checkout),
            "DJANGO_SETTINGS_MODULE": "reviewqueue.settings",
            "REVIEWQUEUE_HOME": str(Path(folder, "home")),
            "PATH": os.environ["PATH"],
        }
        write = f"import django; django.setup(); from {__package__}.writing import write; write()"
        subprocess.run([sys.executable, "-c", write], cwd=checkout, env=variables, check=True)
        shutil.copytree(checkout / "tests/released/stored", HERE / "stored", dirs_exist_ok=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
