from teacher import Mentions

from lib.study import checking


def test_the_simulated_teacher_only_improves_the_delivered_tags(monkeypatch):
    monkeypatch.setattr(checking, "linker", lambda method: Mentions())
    runs = checking.grid("course", tagged=30, batch=180, rounds=2, episodes=2)
    records = [{"result": checking.measure(**run.params)} for run in runs]
    steps = checking.by_step(runs, records)
    for _, rounds in steps.groupby(["episode", "order"]):
        # 487 exercises, less 30 tagged and 97 set aside: two rounds check them all.
        assert list(rounds["checked"]) == [0, 180, 360]
        assert rounds["pool_f1"].is_monotonic_increasing
        assert rounds["pool_f1"].iloc[-1] == 100
        assert rounds["aside_f1"].nunique() == 1  # this tagger learns nothing, and those rows are never corrected
    assert list(checking.gains(steps)["difference"]) == [0, 0, 0]
    halfway = checking.gains(steps[steps["checked"] <= 180]).set_index("measure").loc["wrong"]
    assert halfway["difference"] == halfway["confidence"] - halfway["random"] > 0
    assert checking.estimates(runs, records)["episodes"].tolist() == [2]
