import pytest

from grading.analysis.explain import explain
from grading.records.reports import Method, ReportStatus


@pytest.fixture
def analysis_of(graded_bench):
    """An episode's real reports, with fields of some replaced."""

    def analyse(name, **changes):
        episode, pairs = graded_bench.episodes[name], []
        for link in episode.reports:
            report = graded_bench.dataset.report(episode, link)
            pairs.append((link, report.model_copy(update=changes.get(link.method, {}))))
        return explain(episode.task_revision, pairs[0][1].candidate_digest, pairs)

    return analyse


def judged(score):
    return {"status": ReportStatus.SCORED, "score": score, "reason": None}


def test_each_remaining_fault_is_named_with_what_it_does(analysis_of):
    analysis = analysis_of("untouched")
    assert analysis.summary == "Both defects remain, and nothing else is harmed."
    assert [(fault.sentence, fault.effect) for fault in analysis.faults] == [
        (
            "The door's mass is 2,000 kg and should be 2 kg.",
            "The part takes the wrong force to lift or push.",
        ),
        (
            "The door's hinge is 90° off its axis.",
            "The part moves in the wrong direction, and may pass through its neighbours.",
        ),
    ]
    assert analysis.faults[1].trials
    assert (analysis.disagreements, analysis.unscored) == ((), (Method.VISUAL,))


def test_a_judge_who_cannot_see_mass_disagrees_with_both_other_methods(analysis_of):
    first, second = analysis_of("partial", visual=judged(9)).disagreements
    assert first.sentence == (
        "The judge gives the motion 9 out of 10, but the verifier finds 1 fault. "
        "Faults of mass seldom show in frames of the motion."
    )
    assert second.methods == (Method.VISUAL, Method.PHYSICAL)


def test_a_middling_visual_score_takes_no_side(analysis_of):
    assert analysis_of("repaired", visual=judged(6)).disagreements == ()
    assert len(analysis_of("repaired", visual=judged(2)).disagreements) == 2


def test_with_nothing_submitted_there_is_nothing_to_explain(analysis_of):
    analysis = analysis_of("nothing")
    assert (analysis.summary, analysis.faults) == ("Nothing was submitted, so nothing was graded.", ())
