"""A Harbor environment without Docker, and a scripted agent. Harbor loads both by name.

The environment follows a Dockerfile's COPY lines into a folder of its own and maps the container's paths
there. It isolates nothing, and only claims the network controls that a task asks for: it is for tests.
"""

import asyncio
import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from harbor.agents.base import BaseAgent
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

CONTAINER_PATH = re.compile(r"(?<![\w/.-])/(app|tests|solution|logs|opt/simrepair|usr/local/bin)(?![\w-])")


class FolderEnvironment(BaseEnvironment):
    @staticmethod
    def type():
        return "folder"

    @property
    def capabilities(self):
        return EnvironmentCapabilities(
            network_allowlist=True, network_allowlist_hostnames=True, dynamic_network_policy=True
        )

    def _validate_definition(self):
        pass

    async def _apply_network_policy(self, network_policy):
        with (self.trial_paths.trial_dir / "network.txt").open("a") as log:
            print(network_policy.network_mode.value, file=log)

    async def start(self, force_build):
        self.root = Path(tempfile.mkdtemp(prefix="harbor-folder-"))
        for folder in ("app", "logs/agent", "logs/verifier", "logs/artifacts"):
            (self.root / folder).mkdir(parents=True)
        for line in (self.environment_dir / "Dockerfile").read_text().splitlines():
            if line.startswith("COPY "):
                _, source, target = line.split()
                self._copy_in(self.environment_dir / source, self._local(target))

    async def stop(self, delete):
        shutil.rmtree(self.root)

    async def upload_file(self, source_path, target_path):
        self._copy_in(Path(source_path), self._local(target_path))

    async def upload_dir(self, source_dir, target_dir):
        self._copy_in(Path(source_dir), self._local(target_dir))

    async def download_file(self, source_path, target_path):
        shutil.copyfile(self._local(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self._local(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        """`TASK_PYTHON` names an interpreter that has the task's requirements and nothing else."""
        programs = [self._local("/usr/local/bin"), Path(os.environ["TASK_PYTHON"]).parent, "/usr/bin", "/bin"]
        process = await asyncio.create_subprocess_exec(
            *("bash", "-c", self._mapped(command)),
            cwd=self._local(cwd or "/app"),
            env={"PATH": ":".join(map(str, programs)), "HOME": str(self.root), **(env or {})},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        stdout, stderr = await process.communicate()
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)

    def _local(self, path):
        return self.root / str(path).lstrip("/")

    def _mapped(self, text):
        return CONTAINER_PATH.sub(lambda path: f"{self.root}{path[0]}", text)

    def _copy_in(self, source, target):
        if source.is_dir():
            target.mkdir(parents=True, exist_ok=True)
            for entry in source.iterdir():
                self._copy_in(entry, target / entry.name)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
        if source.suffix == ".sh":
            target.write_text(self._mapped(source.read_text()))


class HingeScript(BaseAgent):
    """Probes the cabinet, turns its hinge upright and submits it."""

    COMMANDS = (
        "probe /app/asset",
        "cp -R /app/asset /app/submission",
        """sed -i.old 's/axis = "X"/axis = "Z"/' /app/submission/cabinet.usda && rm /app/submission/*.old""",
    )

    @staticmethod
    def name():
        return "hinge-script"

    def version(self):
        return "1"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        steps = [{"source": "user", "message": instruction}]
        for command in self.COMMANDS:
            result = await environment.exec(command)
            if result.return_code:
                raise RuntimeError(f"{command}: {result.stderr}")
            call = {"tool_call_id": "1", "function_name": "bash", "arguments": {"command": command}}
            seen = {"results": [{"source_call_id": "1", "content": result.stdout}]}
            steps.append({"source": "agent", "message": "", "tool_calls": [call], "observation": seen})
        trajectory = {
            "schema_version": "ATIF-v1.8",
            "agent": {"name": self.name(), "version": self.version()},
            "steps": [{"step_id": number, **step} for number, step in enumerate(steps, start=1)],
        }
        (self.logs_dir / "trajectory.json").write_text(json.dumps(trajectory))
