import json

import pytest

from generator.render.formats import Sound
from generator.render.toolkit import native_toolkit
from generator.studio.requests import Studio


@pytest.fixture(scope="session")
def ask():
    """Sends a request as the page does, and returns the whole answer."""

    def send(action, work, report=lambda share: True, **given):
        request = json.dumps({"action": action, "work": work, "layout": "wide", **given})
        return json.loads(Studio(native_toolkit(), Sound(), report).answer(request))

    return send


@pytest.fixture(scope="session")
def edit(ask):
    """Returns the work after a request that must succeed."""

    def send(action, work, **given):
        answer = ask(action, work, **given)
        assert "error" not in answer, answer["error"]
        return answer["result"]["work"]

    return send
