"""Lines that no corpus of the catalog is like. The SQL and the gibberish are simulated."""

import argparse
import inspect
import string
import tarfile

import numpy as np

from benchmarks.common import corpus

EACH = 40
STATEMENTS = (
    "SELECT {0}, {1} FROM {table} WHERE {2} > {number} ORDER BY {0};",
    "SELECT * FROM {table} WHERE {0} = {number};",
    "UPDATE {table} SET {0} = NULL WHERE {1} = {number};",
    "INSERT INTO {table} ({0}, {1}) VALUES ({number}, 'x');",
    "select {0}, count(*) from {table} group by {0} having count(*) > {number}",
    "CREATE INDEX idx_{0} ON {table} ({0}, {1});",
    "DELETE FROM {table} WHERE {2} IS NULL;",
)
TABLES = ("users", "orders", "events", "products", "invoices", "accounts")
COLUMNS = ("id", "name", "created_at", "price", "status", "user_id", "total", "email")


def foreign_lines(part):
    """By kind. Settings were chosen on the part "dev", and "test" is what is reported."""
    side = ("dev", "test").index(part)
    random = np.random.default_rng(side)
    source = {line.strip() for line in inspect.getsource((tarfile, argparse)[side]).splitlines()}
    code = sorted(line for line in source if len(line) > 25 and "=" in line and "(" in line and "#" not in line)
    translated = corpus("cawi2-sample")
    languages = [translated.texts_in(language)[side::2] for language in ("de", "es", "fr", "pl", "ru")]

    def statement():
        columns = random.choice(COLUMNS, 3, replace=False)
        return random.choice(STATEMENTS).format(*columns, table=random.choice(TABLES), number=random.integers(1000))

    def word():
        return "".join(random.choice(list(string.ascii_lowercase), random.integers(2, 10)))

    return {
        "code": random.choice(code, EACH, replace=False).tolist(),
        "SQL": [statement() for _ in range(EACH)],
        "gibberish": [" ".join(word() for _ in range(random.integers(2, 12))) for _ in range(EACH)],
        "other languages": [languages[place % len(languages)][place] for place in range(EACH)],
    }
