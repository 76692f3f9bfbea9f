"""The reference pages that are generated from the code."""

import pytest

from docs.reference.generate import PAGES
from stepwell.llm import LlmSettings
from stepwell.runtime.settings import Settings


@pytest.mark.parametrize("kind", [Settings, LlmSettings])
def test_every_setting_has_a_description(kind):
    assert [name for name, setting in kind.model_fields.items() if not setting.description] == []


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("commands", "Usage: stepwell keys rotate"),
        ("settings", "It must be at least 4. The default is `8`."),
        ("settings", "### `STEPWELL_LLM_URL`"),
        ("python", "::: stepwell.Abilities\n    options: {'members': ['theta', 'se',"),
        ("routes", "`POST /v1/courses/{course}/tests`\n:   [StartTest](messages.md#StartTestRequest)"),
        ("messages", "| `asked` | list of [AskedItem](#AskedItem) |"),
        ("messages", "| `score` | optional double | From 0 to 1."),
        ("messages", "| `OUTCOME_SKIPPED` | Counts as a wrong answer. |"),
        ("metrics", "| `stepwell_calls_total` | counter | service, method, code |"),
        ("alerts", "## StepwellKafkaDown\n\nSeverity `warning`, after `5m`.\n\nA replica does not reach Kafka."),
    ],
)
def test_a_reference_has_what_the_code_says(page, text):
    assert text in "\n\n".join(PAGES[f"reference/{page}.md"]())
