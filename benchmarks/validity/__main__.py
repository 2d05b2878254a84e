from benchmarks.common import run_parts
from benchmarks.validity import careless, coverage, gold, promotion, verdicts

if __name__ == "__main__":
    run_parts(
        {
            "verdicts": verdicts.run,
            "coverage": coverage.run,
            "promotion": promotion.run,
            "gold": gold.ratings,
            "labels": gold.labels,
            "calibration": gold.calibration,
            "send-back": gold.send_back,
            "reliability": gold.reliability,
            "careless": careless.run,
        }
    )
