"""Simulated files in the shapes of real exports. cases.json has each one's options and right reading."""

import json
from pathlib import Path

import pytest
from files.studies import assert_is_its_own_history

import emobias

FOLDER = Path(__file__).with_name("cases")
CASES = json.loads((FOLDER / "cases.json").read_bytes())
KEYS = {"--texts-file": "texts_file", "--missing": "missing", "--rating": "ratings"}


def options_of(case):
    words, options = [part for word in case["options"] for part in word.split("=", 1)], {}
    for option, value in zip(words[::2], words[1::2], strict=True):
        options.setdefault(KEYS[option], []).append(value)
    return options | ({"texts_file": FOLDER / options["texts_file"][0]} if "texts_file" in options else {})


def as_expected(found, right):
    """What was found, under the keys of `right`."""
    found = found | {
        "mean_values": sorted(found["means"].values()),
        "language": right.get("language") if found["languages"][0] in right.get("language", ()) else found["languages"],
        "demographics": [name for name in right.get("demographics", ()) if name in found["demographics"]],
    }
    for key in ("labels", "vote_counts"):
        found[key] = next(iter(found[key].values())) if len(found[key]) == 1 else found[key]
    return {key: pytest.approx(found[key], abs=1e-3) if "mean" in key else found[key] for key in right}


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join([case["path"], *case["options"]]))
def test_a_case_is_read_rightly_and_can_be_given_back(case):
    path, options, refusal = FOLDER / case["path"], options_of(case), None
    try:
        found = emobias.inspect(path, **options)
    except emobias.EmobiasError as error:
        if "or_refusal_naming" not in case:
            raise
        refusal = str(error)
    if refusal:
        assert case["or_refusal_naming"] in refusal
        return
    right = (
        case["or_right"]
        if "or_right" in case and not found["ratings" if "ratings" in case["right"] else "votes"]
        else case["right"]
    )
    assert as_expected(found, right) == right
    if found["ratings"]:
        assert_is_its_own_history(path, emobias.read(path, **options))
