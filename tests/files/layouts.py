"""A simulated table of answers, and the layouts to write it in. Each gives its tables as lists of records."""

import json
import string
from dataclasses import dataclass

from emobias.files import names

WORDS = "rain parcel ferry choir attic loan frost ticket kitten harbour letter meeting garden lift".split()  # noqa: SIM905
READERS = "reader", "Annotator", "worker_id", "Participant ID", "rater", "coder"
TEXTS = "text", "Sentence", "tweet", "Utterance"


@dataclass(frozen=True)
class Study:
    answers: dict
    """By (reader, text), then by question: a rating, a class, or a list of classes."""
    questions: list
    reader: str
    text: str

    def grouped(self, side):
        groups = {}
        for pair, given in self.answers.items():
            groups.setdefault(pair[side], {})[pair[1 - side]] = given
        return groups

    @property
    def by_reader(self):
        return self.grouped(0)

    @property
    def by_text(self):
        return self.grouped(1)


def simulate(random, kind):
    """`kind` is "ratings", "votes", or "sets" for votes with several classes."""

    def name():
        while (
            word := "".join(random.choice("bdfgklmprstvz") + random.choice("aeiou") for _ in range(3))
        ) in names.KNOWN:
            pass
        return random.choice([str.lower, str.title])(word)

    def text():
        return " ".join(random.sample(WORDS, random.randint(4, 7))).capitalize() + random.choice(
            [".", "!", ", café.", '; "no".']
        )

    style = random.choice(["w{}", "P{:03}", "{}", "A{}" + "".join(random.sample(string.ascii_uppercase, 6))])
    readers = [style.format(number) for number in random.sample(range(1, 99), random.randint(4, 6))]
    questions = [name() for _ in range(random.randint(1, 3) if kind == "ratings" else 1)]
    (low, high), classes = random.choice([(1, 5), (0, 4), (-3, 3), (1, 7), (0, 10)]), [name() for _ in range(4)]
    draw = {
        "ratings": lambda: random.randint(low, high),
        "votes": lambda: random.choice(classes),
        "sets": lambda: random.sample(classes, random.choice([1, 1, 2, 3])),
    }[kind]
    texts, gaps = [text() for _ in range(random.randint(14, 20))], random.choice([0, 0.2])
    pairs = [(reader, one) for one in texts for reader in readers if random.random() >= gaps]
    random.shuffle(pairs)
    answers = {pair: {question: draw() for question in questions} for pair in pairs}
    return Study(answers, questions, random.choice(READERS), random.choice(TEXTS))


def listed(answer):
    return answer if isinstance(answer, list) else [answer]


def long(study):
    return [{study.reader: reader, study.text: text, **given} for (reader, text), given in study.answers.items()]


def stacked(study):
    asked = "variable" if len(study.questions) > 1 else "dimension"
    return [
        {study.text: text, asked: question, study.reader: reader, "response": answer}
        for (reader, text), given in study.answers.items()
        for question, answer in given.items()
    ]


def survey(header):
    return lambda study: [
        {study.reader: reader}
        | {header.format(text=text, question=one): given[one] for text, given in own.items() for one in given}
        for reader, own in study.by_reader.items()
    ]


def reader_columns(header):
    return lambda study: [
        {study.text: text}
        | {header.format(reader=reader, question=one): given[one] for reader, given in own.items() for one in given}
        for text, own in study.by_text.items()
    ]


def stacked_reader_columns(study):
    return [
        {study.text: text, "emotion": one} | {f"Annotator-{reader}": given[one] for reader, given in own.items()}
        for text, own in study.by_text.items()
        for one in study.questions
    ]


def list_of_answers(study):
    return [
        {study.text: text, "annotations": [{study.reader: reader, **given} for reader, given in own.items()]}
        for text, own in study.by_text.items()
    ]


def keyed_by_reader(study):
    return [{study.text: text, "annotations": own} for text, own in study.by_text.items()]


def parallel_lists(study):
    return [
        {study.text: text, "annotators": list(own)}
        | {one: [given[one] for given in own.values()] for one in study.questions}
        for text, own in study.by_text.items()
    ]


def file_for_each_reader(study):
    return {
        reader: [{study.text: text, **given} for text, given in own.items()] for reader, own in study.by_reader.items()
    }


def qualtrics_loop(study):
    asked = {
        f"{loop}_Q{at}": (text, one)
        for loop, text in enumerate(study.by_text, 1)
        for at, one in enumerate(study.questions)
    }
    own = {"StartDate": "Start Date", "Status": "Response Type", "ResponseId": "Response ID"}
    top = own | {column: f"[Field-1] - {text} - {one}" for column, (text, one) in asked.items()}
    rows = [
        {"StartDate": "2026-03-02 09:00:00", "Status": "IP Address", "ResponseId": reader}
        | {column: given.get(text, {}).get(one) for column, (text, one) in asked.items()}
        for reader, given in study.by_reader.items()
    ]
    return [top, {column: json.dumps({"ImportId": column}) for column in top}, *rows]


def toloka(study):
    return [
        {f"INPUT:{study.text}": text, "ASSIGNMENT:worker_id": reader, "ASSIGNMENT:status": "APPROVED"}
        | {f"OUTPUT:{one}": given[one] for one in given}
        for (reader, text), given in study.answers.items()
    ]


def _result(answer):
    return {"rating": answer} if isinstance(answer, int) else {"choices": listed(answer)}


def label_studio(study):
    def annotation(number, reader, given):
        result = [{"from_name": one, "value": _result(given[one])} for one in given]
        return {"id": number, "completed_by": reader, "result": result}

    return [
        {"id": task, "data": {study.text: text}}
        | {"annotations": [annotation(10 * task + at, *one) for at, one in enumerate(own.items())]}
        for task, (text, own) in enumerate(study.by_text.items())
    ]


def label_studio_flat(study):
    def cell(answer):
        return [_result(answer)] if isinstance(answer, int) else _result(answer) if answer == listed(answer) else answer

    return [
        {"annotation_id": number, "annotator": reader, "lead_time": number / 7, study.text: text}
        | {one: cell(given[one]) for one in given}
        for number, ((reader, text), given) in enumerate(study.answers.items())
    ]


def argilla(study):
    return [
        {"fields": {study.text: text}}
        | {
            "responses": {
                one: [{"value": own[reader][one], "user_id": reader} for reader in own] for one in study.questions
            }
        }
        for text, own in study.by_text.items()
    ]


def argilla_dataset(study):
    return [
        {study.text: text}
        | {f"{one}.responses": [given[one] for given in own.values()] for one in study.questions}
        | {f"{one}.responses.users": list(own) for one in study.questions}
        for text, own in study.by_text.items()
    ]


def jspsych(study):
    return [
        {"rt": 900 + trial, "stimulus": f"<p>{text}</p>", "response": given, "trial_type": "survey-likert"}
        | {"trial_index": trial, study.reader: reader}
        for trial, ((reader, text), given) in enumerate(study.answers.items())
    ]


def potato(study):
    def marks(answer):
        return {"scale_1": str(answer)} if isinstance(answer, int) else dict.fromkeys(listed(answer), "true")

    return {
        f"{reader}/annotated_instances": [
            {"displayed_text": text, "label_annotations": {one: marks(given[one]) for one in given}}
            for text, given in own.items()
        ]
        for reader, own in study.by_reader.items()
    }


LAYOUTS = {
    layout.__name__: layout
    for layout in (
        *(
            long,
            stacked,
            stacked_reader_columns,
            list_of_answers,
            keyed_by_reader,
            parallel_lists,
            file_for_each_reader,
        ),
        *(qualtrics_loop, toloka, label_studio, label_studio_flat, argilla, argilla_dataset, jspsych, potato),
    )
}
LAYOUTS |= {header: survey(header) for header in ("{text} [{question}]", "{question} - {text}")}
LAYOUTS |= {header: reader_columns(header) for header in ("rater_{reader}_{question}", "{question}.coder {reader}")}
