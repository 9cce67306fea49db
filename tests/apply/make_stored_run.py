"""Write a stored run that every later version must keep opening.

    python -m tests.apply.make_stored_run

Run it when the folder's format number changes, and keep the older archives. The patients are
simulated. The pickles are left out, since they would tie the archive to one set of libraries.
"""

import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import penux_bench
from penux_bench.results.run import FORMAT
from tests.apply.locked_samples import patients

LEFT_OUT = {".pickle", ".npz", ".html", ""}

if __name__ == "__main__":
    target = Path(__file__).with_name(f"stored_run_{FORMAT}.zip")
    with tempfile.TemporaryDirectory() as folder, ZipFile(target, "w", ZIP_DEFLATED) as archive:
        settings = {"models": "logistic,naive_bayes", "preset": "quick", "out": folder}
        run = penux_bench.run(patients(200, seed=1), outcome="Severe", **settings)
        for file in sorted(run.path.rglob("*")):
            if file.suffix not in LEFT_OUT:
                archive.write(file, Path("run") / file.relative_to(run.path))
        new = patients(20, seed=2)
        for name in ("auto", "ensemble"):
            new[f"expected {name}"] = penux_bench.load(run, name).predict_proba(new)[:, 1]
        archive.writestr("patients.csv", new.to_csv(index=False))
