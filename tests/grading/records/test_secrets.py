import json

import pytest

from grading.records.configs import ModelConfig
from grading.records.secrets import find_secret
from tests.attempts import KEY
from tests.cabinet import cabinet_usda

RANDOM = "q7Zk2Lm9Xw4Rt8Vb3Nc6Yd1Hf5Jg0PsAeUi"


@pytest.mark.parametrize(
    "text",
    [
        f"first line\n{KEY}",
        f"hf_{RANDOM}",
        f"ghp_{RANDOM}",
        f"AIza{RANDOM}",
        "AKIA" + "IOSFODNN7EXAMPLE",
        f"Authorization: Bearer {RANDOM}",
        f'{{"apiKey": "{RANDOM}"}}',
        f"export ACME_TOKEN={RANDOM}",
        f"\x1b[32m{KEY}\x1b[0m",
        f"ACME_\x1b[01;31m\x1b[KKEY\x1b[m\x1b[K={RANDOM}",
        f"agent --api-key {RANDOM}",
        f"Authorization: Basic {RANDOM}=",
        "postgres://app:hunter22@db.example/main",
        "-----BEGIN RSA " + "PRIVATE KEY-----",
    ],
)
def test_a_secret_is_found_in_plain_text_and_inside_json(text):
    assert find_secret(text.encode())
    assert find_secret(json.dumps({"message": json.dumps(text)}).encode())


@pytest.mark.parametrize(
    "text",
    [
        cabinet_usda(),
        'token outputs:surface.connect = </World/Looks/Material_0001/Shader>\nuniform token info:id = "x"',
        "the task-0123456789abcdef0123456789abcdef and disk-usage-report-2027-01-02",
        f'"sha256": "{"0123456789abcdef" * 4}", "prompt_tokens": 123456789012345678901234',
        "export OPENAI_API_KEY=$OPENAI_API_KEY; api_key = your-key-goes-here-please-fill",
        "ssh-keygen --key /home/agent/keys/2027/deploy_key_number_1",
        "https://example.org:8443/a@b and https://user:${PASSWORD}@example.org",
    ],
)
def test_ordinary_text_is_not_taken_for_one(text):
    assert find_secret(text.encode()) is None


def test_a_configuration_drops_keys_and_is_the_same_with_any_key():
    def config(key):
        harness = {
            "headers": {"X-Api-Key": key, "Authorization": key},
            "env": {"AWS_SECRET_ACCESS_KEY": key, "HF_TOKEN": key},
            "url": f"https://me:{key}@example.org/v1",
            "command": ["agent", "--api-key", key],
        }
        return ModelConfig(
            model="m", api_key=key, generation={"max_tokens": 9, "eos_token": "</s>"}, harness=harness
        )

    assert b"hunter" not in config("hunter").to_bytes()
    assert config("hunter").generation == {"max_tokens": 9, "eos_token": "</s>"}
    assert config("hunter").model_config_id == config("other").model_config_id


def test_redacting_twice_changes_nothing_so_a_stored_configuration_keeps_its_id():
    config = ModelConfig(model="m", prompt={"system": f"Use {KEY} or token={RANDOM}.", KEY: 1})
    assert KEY.encode() not in config.to_bytes()
    assert ModelConfig.model_validate_json(config.to_bytes()).model_config_id == config.model_config_id
