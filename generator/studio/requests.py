"""The page's requests: JSON in, JSON out. Each one brings the whole work with it."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from generator.compose.progress import reporting
from generator.errors import UserError
from generator.render.formats import Sound, render
from generator.render.handout import to_pages
from generator.render.toolkit import Toolkit
from generator.studio import editing, opening
from generator.studio.views import naming_controls, piece_to_hand_out, view
from generator.studio.work import Work

# Each takes a work and the request's other entries, and gives the changed work.
_EDITS: dict[str, Callable[..., Work]] = {
    "show": lambda work: work,
    "open": opening.opened,
    "readAfresh": opening.read_afresh,
    "asWritten": opening.as_written,
    "tuneAlone": opening.tune_alone,
    "choose": opening.choose,
    "harmonize": editing.harmonize,
    "another": editing.another,
    "askChord": editing.ask_chord,
    "moveNote": editing.move_note,
    "toggleKept": editing.toggle_kept,
    "releaseKept": editing.release_kept,
    "togglePhraseEnd": editing.toggle_phrase_end,
}
# These change a setting in part. Any other edit replaces it, and the page saves the earlier one.
_AMENDMENTS = {"show", "choose", "askChord", "moveNote", "toggleKept", "releaseKept"}


class Cancelled(Exception):
    """The visitor has pressed Cancel."""


@dataclass(frozen=True)
class Studio:
    """`report` is told the share of a sampling pass that is done, and says whether to go on."""

    toolkit: Toolkit
    sound: Sound
    report: Callable[[float], bool]

    def _progress(self, share: float) -> None:
        if not self.report(share):
            raise Cancelled

    def _answer(self, action: str, work: Work, layout: Any, given: dict[str, Any]) -> Any:
        match action:
            case "versions":
                return [version.to_json() for version in editing.versions(work, **given)]
            case "link":
                return opening.for_link(work).to_json()
            case "handout":
                return to_pages(piece_to_hand_out(work), toolkit=self.toolkit, **given)
            case "file":
                (data,) = render(piece_to_hand_out(work), [given["format"]], self.sound).values()
                return base64.b64encode(data).decode()
        work = _EDITS[action](work, **given)
        is_reread = not opening.READING_CHOICES.isdisjoint(given.get("changes", ()))
        return {
            "work": work.to_json(),
            "view": view(work, layout, self.sound.tempo, self.toolkit),
            "replacesSetting": is_reread or action not in _AMENDMENTS,
        }

    def answer(self, request: str) -> str:
        """Give the "result" of a request, or the "error" to show, or say it was "cancelled"."""
        given = json.loads(request)
        action, stored, layout = (given.pop(name) for name in ("action", "work", "layout"))
        try:
            with reporting(self._progress):
                result = self._answer(action, Work.from_json(stored), layout, given)
        except UserError as error:
            message = str(error) if action == "open" else naming_controls(str(error))
            return json.dumps({"error": message})
        except Cancelled:
            return json.dumps({"cancelled": True})
        return json.dumps({"result": result})
