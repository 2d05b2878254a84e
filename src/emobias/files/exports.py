"""What Qualtrics, Mechanical Turk and Label Studio add to a plain table, and which of their rows are no data."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.files import blanks, cells, names
from emobias.files.grid import Grid, below_header
from emobias.files.records import Record, parse_json, records_sheet
from emobias.files.sheet import Form, Sheet

PREVIEW = "preview, test or spam response"
REJECTED = "rejected assignment"
CANCELLED = "cancelled annotation"
UNANNOTATED = "task without an annotation"

_QUALTRICS_OWN = re.compile(
    r"(start|end|recorded)date|status|ipaddress|progress|duration\(inseconds\)|finished|responseid|recipient.*"
    r"|external(data)?reference|location(latitude|longitude)|distributionchannel|userlanguage"
    r"|.*((first|last)click|pagesubmit|clickcount|recaptchascore)"
)
_QUALTRICS_UNREAL = r"(?i)preview|test|spam|^(1|2|8|9|12|17)$"
"""Status is a word or a code, as the export was asked for choice text or numbers."""


def qualtrics(grid: Grid) -> Sheet | None:
    """Under the header come the questions' wording and then, except in a workbook, their import ids."""
    places, top = [], []
    for place, row in enumerate(grid.top()):
        if any(row):
            places.append(place)
            top.append(row)
    has_ids = [any(cell.startswith('{"ImportId"') for cell in row) for row in top]
    worded = [index for index, row in enumerate(top) if {"Start Date", "Response ID"} <= set(row)]
    wording = has_ids.index(True) - 1 if any(has_ids) else min(worded, default=0)
    if wording < 1 or not (any(has_ids) or "ResponseId" in top[wording - 1]):
        return None
    header, last = places[wording - 1], places[wording + any(has_ids)]
    sheet = below_header(grid, header, header_rows=last - header + 1)
    if status := sheet.find("Status"):
        sheet = sheet.without(sheet[status].str.strip_chars().str.contains(_QUALTRICS_UNREAL), PREVIEW)
    questions = dict(zip(sheet.columns, top[wording], strict=False))
    own = [
        name for name in questions if _QUALTRICS_OWN.fullmatch(names.fold(name)) or "Display Order" in questions[name]
    ]
    return replace(
        sheet,
        form=sheet.form.model_copy(update={"format": "Qualtrics"}),
        aliases={name: question for name, question in questions.items() if question},
        bookkeeping=frozenset(own),
        reader=sheet.find("ResponseId"),
    )


def mturk(sheet: Sheet) -> Sheet:
    """Any other table comes back as it is."""
    status, reader = sheet.find("AssignmentStatus"), sheet.find("WorkerId")
    if not (status and reader):
        return sheet
    sheet = sheet.without(cells.convert(sheet[status], cells.category) == "rejected", REJECTED)
    if reason := sheet.find("Reject"):
        sheet = sheet.without(blanks.answers(sheet, reason).is_not_null(), REJECTED)
    if packed := sheet.find("Answer.taskAnswers"):
        forms = [_form_answers(cell, sheet.name, row) for cell, row in zip(sheet[packed], sheet.rows, strict=True)]
        fields = dict.fromkeys(field for form in forms for field in form)
        unpacked = {
            f"Answer.{field}": pl.Series([form.get(field) for form in forms], dtype=pl.String) for field in fields
        }
        kept = {name: column for name, column in sheet.columns.items() if name != packed}
        sheet = replace(sheet, columns=kept | unpacked, headers=sheet.headers | {name: name for name in unpacked})
    aliases = {name: found[1] for name in sheet.columns if (found := re.match(r"(?i)(?:input|answer)\.(.+)", name))}
    if not aliases:
        return sheet
    return replace(
        sheet,
        form=sheet.form.model_copy(update={"format": "Mechanical Turk"}),
        aliases=aliases,
        answers=frozenset(name for name in aliases if name.lower().startswith("answer")),
        bookkeeping=frozenset(sheet.columns) - set(aliases),
        reader=reader,
        widths=None,  # A row ends at its last answer.
    )


def _form_answers(cell: str | None, name: str, row: int) -> dict[str, str | None]:
    """Crowd HTML Elements pack a form into one cell, with a true or false for each button of a group."""
    forms = parse_json(cell or "[]", name, row)
    answers = {}
    for form in forms if isinstance(forms, list) else [forms]:
        for field, answer in form.items() if isinstance(form, dict) else ():
            if isinstance(answer, dict):
                chosen = answer.get("labels") or [key for key, on in answer.items() if on is True]
                answer = answer.get("label", _one_or_all(chosen))
            answers[field] = cells.written(answer)
    return answers


def _one_or_all(choices: list[Any]) -> Any:
    return choices[0] if len(choices) == 1 else choices or None


def is_label_studio(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("data"), dict) and "annotations" in record


def label_studio(name: str, tasks: list[Record], form: Form) -> Sheet:
    """A row for each annotation, numbered by its task's place in the file. Predictions and drafts aren't read."""
    records, rows = [], []
    answers: set[str] = set()
    dropped: Counter[str] = Counter()
    for row, task in enumerate(tasks, 1):
        try:
            annotations = task.get("annotations") or []
            dropped[UNANNOTATED] += not annotations
            for annotation in annotations:
                if annotation.get("was_cancelled"):
                    dropped[CANCELLED] += 1
                    continue
                reader = annotation.get("completed_by")
                reader = reader.get("id", reader.get("email")) if isinstance(reader, dict) else reader
                given = _results(annotation.get("result") or [])
                answers.update(given)
                records.append(({"id": task.get("id"), **task["data"]}, {"completed_by": reader, **given}))
                rows.append(row)
        except (AttributeError, KeyError, TypeError):
            raise EmobiasError(f"{name}: task {row} isn't in Label Studio's JSON format. Export it again.") from None
    if not answers:
        raise EmobiasError(f"{name} has no annotation with a Rating, Number, Choices or Taxonomy result.")
    # A task may carry an earlier label under its control's name; that one is no answer.
    flat = ({f"data.{key}" if key in answers else key: data[key] for key in data} | given for data, given in records)
    sheet = records_sheet(name, flat, form.model_copy(update={"format": "Label Studio"}), rows)
    return replace(sheet, dropped=sheet.dropped | dropped, answers=frozenset(answers), reader="completed_by")


def _results(results: list[Record]) -> Record:
    answers = {}
    for result in results:
        value = result.get("value") or {}
        if "start" in value:  # An answer about a span isn't one about the text.
            continue
        if "rating" in value or "number" in value:
            answers[result["from_name"]] = value.get("rating", value.get("number"))
        elif "choices" in value or "taxonomy" in value:
            choices = value.get("choices") or [path[-1] for path in value.get("taxonomy", [])]
            answers[result["from_name"]] = _one_or_all(choices)
    return answers
