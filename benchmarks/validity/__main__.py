from benchmarks.common import run_parts
from benchmarks.validity import coverage, promotion, verdicts

if __name__ == "__main__":
    run_parts({"verdicts": verdicts.run, "coverage": coverage.run, "promotion": promotion.run})
