"""Which task revisions count, and under which one an episode is graded."""

from collections.abc import Iterable, Iterator

from grading.records.tasks import Task


class Lineage:
    """`listed` names the revisions that have qualified and are not withdrawn. Only those supersede another."""

    def __init__(self, tasks: Iterable[Task], listed: set[str]) -> None:
        oldest_first = sorted(tasks, key=lambda task: task.created_at)
        self._tasks = {task.task_revision: task for task in oldest_first}
        self._successors: dict[str, list[Task]] = {revision: [] for revision in self._tasks}
        for task in oldest_first:
            if task.task_revision in listed:
                for ancestor in self.ancestors(task):
                    self._successors[ancestor].append(task)
        self.current = [
            task
            for task in oldest_first
            if task.task_revision in listed and not self.is_superseded(task.task_revision)
        ]

    def is_superseded(self, revision: str) -> bool:
        return bool(self._successors[revision])

    def graded_under(self, revision: str) -> Task:
        """The newest successor that gives a solver the same package and brief, or the revision itself."""
        task = self._tasks[revision]
        same_input = [
            successor
            for successor in self._successors[revision]
            if (successor.package, successor.brief) == (task.package, task.brief)
        ]
        return same_input[-1] if same_input else task

    def ancestors(self, task: Task) -> Iterator[str]:
        """Nearest first."""
        seen = {task.task_revision}
        while task.supersedes in self._tasks and task.supersedes not in seen:
            task = self._tasks[task.supersedes]
            seen.add(task.task_revision)
            yield task.task_revision
