"""A trial's model configuration. Only what bears on the agent's behaviour goes in, so that jobs agree."""

import re
from fnmatch import fnmatchcase

from grading.actors.config_files import checked
from grading.actors.harbor.trials import Trial
from grading.records.atif import Document
from grading.records.configs import ModelConfig, Network, ObservationPolicy, PictureDelivery
from grading.records.datasets import HarborExport
from grading.records.secrets import without_secrets

_REASONING = {"reasoning_effort": "effort", "thinking": "thinking", "max_thinking_tokens": "max_tokens"}
_GENERATION = ("temperature", "top_p", "top_k", "max_tokens", "seed")
_AGENT_SETTINGS = (
    "base_url",
    "model_api_format",
    "skills",
    "mcp_servers",
    "override_timeout_sec",
    "max_timeout_sec",
    "load_trajectory",
)
_PLAIN_NAME = re.compile(r".*(MODEL|URL|BASE|REGION|EFFORT|VERSION)", re.IGNORECASE)
_PLAIN_VALUE = re.compile(r"[\d.]{1,9}|true|false", re.IGNORECASE)
_WHERE_REFERENCES_ARE = ("huggingface.co", "www.huggingface.co", "hf.co", "0.0.0.0/0", "::/0")


def config_of(
    trial: Trial, export: HarborExport, agent_version: str | None, *, scripted: bool
) -> ModelConfig:
    agent: Document = without_secrets(trial.config.agent)  # Now, so that a table of keys counts as empty.
    options, model = _table(agent, "kwargs"), str(agent.get("model_name") or trial.agent_name)
    reasoning = {ours: options.pop(theirs) for theirs, ours in _REASONING.items() if theirs in options}
    generation = {name: options.pop(name) for name in _GENERATION if name in options}
    hosts = sorted({*_hosts(agent), *_hosts(trial.config.environment)})
    multiplier = trial.config.agent_timeout_multiplier or trial.config.timeout_multiplier
    settings = {
        **{name: agent.get(name) for name in _AGENT_SETTINGS},
        "agent_version": agent_version,
        "options": options,
        "env": _plain_variables(_table(agent, "env")),
        "allowed_hosts": hosts,
        "timeout_multiplier": multiplier if multiplier != 1 else None,
    }
    instructions = [*trial.config.extra_instructions, *trial.config.extra_instruction_paths]
    fields = {
        "model": model,
        "provider": model.partition("/")[0] if "/" in model else None,
        "scripted": scripted or trial.agent_name == "nop",
        "reasoning": reasoning,
        "generation": generation,
        "prompt": {"extra_instructions": instructions} if instructions else {},
        # Each Harbor version adds fields with empty defaults, and those must not split a configuration.
        "harness": {"name": "harbor", "agent": trial.agent_name}
        | {name: one for name, one in settings.items() if one},
        "observation": ObservationPolicy(
            picture=PictureDelivery.FILE, network=_network(trial, export, hosts)
        ),
    }
    return checked(ModelConfig, fields, "its configuration")


def _network(trial: Trial, export: HarborExport, hosts: list[str]) -> Network:
    # Harbor turns off an agent's web tools, which run at the provider, unless the job says otherwise.
    searches = str(_table(trial.config.agent, "kwargs").get("disable_web_search")).lower() == "false"
    if export.network is Network.OPEN or searches or reaches_references(hosts):
        return Network.OPEN
    return export.network if trial.task_digest else Network.UNKNOWN  # An older Harbor ignores the allowlist.


def reaches_references(hosts: list[str]) -> bool:
    return any(fnmatchcase(home, host.lower()) for home in _WHERE_REFERENCES_ARE for host in hosts)


def _plain_variables(variables: Document) -> Document:
    """Any variable may hold a key, so only those that plainly do not are kept."""
    return {
        name: value
        for name, value in variables.items()
        if _PLAIN_NAME.fullmatch(name) or _PLAIN_VALUE.fullmatch(str(value))
    }


def _table(settings: Document, name: str) -> Document:
    table = settings.get(name)
    return dict(table) if isinstance(table, dict) else {}


def _hosts(settings: Document) -> list[str]:
    hosts = settings.get("extra_allowed_hosts")
    return [str(host) for host in hosts] if isinstance(hosts, list) else []
