import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from grading.ranking.columns import Column, Score
from grading.ranking.intervals import clustered, difference_interval, mean_interval
from grading.ranking.leaderboard import rank
from grading.ranking.pairs import pair
from grading.ranking.scoreboard import Mean, Scoreboard
from grading.ranking.sums import Result, sum_results
from grading.records.digests import sha256_of
from grading.records.episodes import EpisodeStatus
from grading.records.reports import Method

OBJECTIVE = Column(Method.OBJECTIVE, "verifier")
VISUAL = Column(Method.VISUAL, "judge", rubric="mechanism")
NOTHING, UNGRADED = "no candidate", "ungraded"


def result(task, attempt, column):
    revision = sha256_of(str(task).encode())
    if isinstance(attempt, EpisodeStatus):
        return Result(revision, attempt, False, None, [])
    scores = [] if attempt in (NOTHING, UNGRADED) else [Score(column, attempt, attempt == 1)]
    return Result(revision, EpisodeStatus.COMPLETED, attempt != NOTHING, 0.5, scores)


def board(column=OBJECTIVE, **actors):
    """Each actor is a list of tasks, each a list of attempts. Every task is its own case."""
    results = {
        name: [result(task, attempt, column) for task, attempts in enumerate(tasks) for attempt in attempts]
        for name, tasks in actors.items()
    }
    cases = {one.task_revision: one.task_revision for each in results.values() for one in each}
    return Scoreboard.of(cases, [(name, sum_results(each)) for name, each in results.items()])


def entries(scoreboard, column=OBJECTIVE, **options):
    return {entry.model_config_id: entry for entry in rank(scoreboard, column, **options).entries}


def test_tasks_are_averaged_and_criteria_never_pooled():
    assert entries(board(a=[[3 / 4], [1 / 2]]))["a"].mean == 0.625


def test_replicates_are_averaged_within_a_task_first():
    assert entries(board(a=[[1, 1, 1], [0]]))["a"].mean == 0.5


def test_the_penalised_mean_is_the_conditioned_mean_times_the_submission_rate():
    scoreboard = board(VISUAL, a=[[5.4]] * 94 + [[NOTHING]] * 6, b=[[5]] * 100)
    entry = entries(scoreboard, VISUAL)["a"]
    assert (entry.submission_rate, entry.conditioned_mean) == pytest.approx((0.94, 5.4))
    assert round(entry.mean, 2) == 5.08
    assert entries(scoreboard, VISUAL, mean=Mean.CONDITIONED)["a"].mean == pytest.approx(5.4)


@pytest.mark.parametrize("status", ["completed", "timed_out", "step_limit", "crashed"])
def test_an_actor_that_had_its_chance_and_left_nothing_counts_zero(status):
    entry = entries(board(a=[[1, EpisodeStatus(status)]]))["a"]
    assert (entry.mean, entry.no_candidate, entry.missing) == (0.5, 1, 0)


@pytest.mark.parametrize(
    "lost", [*map(EpisodeStatus, ["provider_error", "interrupted", "budget_spent"]), UNGRADED]
)
def test_an_attempt_lost_through_no_fault_of_the_actor_is_missing_never_zero(lost):
    entry = entries(board(a=[[1, lost]]))["a"]
    assert (entry.mean, entry.no_candidate, entry.missing) == (1, 0, 1)


def test_a_method_that_scored_nothing_on_a_task_gives_no_zeros_for_it():
    assert entries(board(a=[[1], [NOTHING]], b=[[1], [UNGRADED]]))["a"].mean == 1


def test_graders_are_never_pooled():
    other = OBJECTIVE._replace(grader="another")
    results = [result(0, 1.0, OBJECTIVE), result(0, 0.0, other)]
    scoreboard = Scoreboard.of({results[0].task_revision: "case"}, [("a", sum_results(results))])
    assert [entries(scoreboard, column)["a"].mean for column in (OBJECTIVE, other)] == [1, 0]


@pytest.mark.parametrize("lost", [10, 20, 46])
def test_a_model_that_loses_its_hard_tasks_to_rate_limits_does_not_gain_rank(lost):
    def actor(skill):
        return [[skill * (1 - task / 100)] for task in range(100)]

    limited = actor(0.85)[:-lost] + [[EpisodeStatus.PROVIDER_ERROR]] * lost
    assert np.mean(limited[:-lost]) > np.mean(actor(0.9))  # Which is how a plain mean would put it first.
    ranked = entries(board(good=actor(0.9), fair=actor(0.88), limited=limited))
    assert [ranked[name].rank for name in ("good", "fair", "limited")] == [1, 2, 3 if lost < 25 else None]
    assert ranked["limited"].missing == lost


def test_a_configuration_with_little_coverage_cannot_shrink_the_common_set():
    ranking = rank(board(a=[[0.5]] * 10, b=[[0.5]] * 9, c=[[1]]), OBJECTIVE)
    assert ranking.common_tasks == 9
    assert [(entry.model_config_id, entry.rank) for entry in ranking.entries] == [
        ("a", 1),
        ("b", 1),
        ("c", None),
    ]


def test_pass_rates_follow_the_binomial_formulas():
    scoreboard = board(a=[[1, 1, 0, 0, 0], [1, 1, 1, 1, NOTHING]])
    entry = entries(scoreboard, k=2)["a"]
    assert (entry.pass_at_k, entry.pass_all_k) == pytest.approx(((7 / 10 + 1) / 2, (1 / 10 + 6 / 10) / 2))
    assert entries(scoreboard, k=6)["a"].pass_at_k is None


def test_one_case_has_no_interval():
    entry = entries(board(a=[[1, 0]]))["a"]
    assert (entry.lower, entry.upper) == (None, None)


def test_the_clustered_error_and_interval_match_statsmodels():
    random = np.random.default_rng(1)
    cases = np.sort(random.integers(0, 12, 60))
    scores = np.clip(random.normal(0.6, 0.2, 12)[cases] + random.normal(0, 0.1, 60), 0, 1)
    fit = sm.OLS(scores, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": cases}, use_t=True)
    sample = clustered(scores[None], np.unique(cases, return_index=True)[1])
    assert sample.standard_error[0] == pytest.approx(fit.bse[0])
    assert np.ravel(difference_interval(sample)) == pytest.approx([*fit.conf_int()[0], fit.pvalues[0]])
    spread = scores.mean() * (1 - scores.mean())
    size = min(60, spread / fit.bse[0] ** 2 * (stats.t.ppf(0.975, 59) / stats.t.ppf(0.975, 11)) ** 2)
    assert np.ravel(mean_interval(sample)) == pytest.approx(
        proportion_confint(size * scores.mean(), size, method="beta")
    )


def test_a_perfect_score_gets_scipys_exact_interval():
    entry = entries(board(a=[[1]] * 10))["a"]
    assert (entry.lower, entry.upper) == pytest.approx(tuple(stats.binomtest(10, 10).proportion_ci()))


def test_a_head_to_head_matches_scipys_paired_test():
    a, b = np.random.default_rng(2).random((2, 20))
    pairing = pair(board(a=a[:, None].tolist(), b=[*b[:, None].tolist(), [1]]), OBJECTIVE, "a", "b")
    expected = stats.ttest_rel(a, b)
    assert (pairing.lower, pairing.upper, pairing.p_value) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )
    assert (pairing.won, pairing.lost, len(pairing.tasks)) == ((a > b).sum(), (a < b).sum(), 20)


@pytest.mark.parametrize(("cases", "is_clear"), [(3, False), (12, True)])
def test_winning_every_task_is_clear_only_with_enough_of_them(cases, is_clear):
    assert pair(board(a=[[1]] * cases, b=[[0]] * cases), OBJECTIVE, "a", "b").is_clear == is_clear


@pytest.mark.parametrize("tasks_a_case", [1, 3])
@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("cases", [10, 50])
def test_the_interval_covers_at_least_93_percent(cases, binary, tasks_a_case):
    random = np.random.default_rng(3)
    for mean in (0.5, 0.6, 0.7, 0.8, 0.9, 0.95):
        difficulty = random.beta(2 * mean, 2 * (1 - mean), (4000, cases)).repeat(tasks_a_case, axis=1)
        scores = random.binomial(1, difficulty) if binary else random.binomial(4, difficulty) / 4
        lower, upper = mean_interval(clustered(scores.astype(float), np.arange(cases) * tasks_a_case))
        assert np.mean((lower <= mean) & (mean <= upper)) >= 0.93, mean
