from functools import partial

from edrcore.studies.papers import wang_rudin


def test_our_errors_stand_beside_the_published_ones(open_page, monkeypatch):
    whole = wang_rudin.examples_plan
    quick = partial(whole, methods=("unweighted", "jp"))
    monkeypatch.setattr(wang_rudin, "examples_plan", lambda repeats, seed, sizes: quick(1, seed, (200,)))
    errors, loadings = (each.value for each in open_page("studies").dataframe)
    row = errors.set_index(["Example", "Method"]).loc[1, "The paper's JP(1)"]
    assert row["N = 200, paper"] == "0.14 (0.03)"
    assert float(row["N = 200, ours"]) < 0.2
    assert loadings["Source"].eq("As published").sum() == 2
