"""How often the verdict is right on synthetic data, and how near the label-free loss estimate comes on real tables."""

from collections import Counter

import pandas as pd
from joblib import Parallel, delayed
from tables import REGRESSIONS, parse_arguments

from edrcore.analysis import Settings, analyse, diagnose_analysis
from edrcore.data.datasets.examples import EXAMPLES


def judged(problem, seed):
    analysis = analyse(problem, Settings(random_state=seed))
    report, score = diagnose_analysis(analysis), analysis.scores[0]
    interval, truth = report.test_loss, score.final
    return {
        "verdict": report.verdict.value,
        "miss": abs(interval.estimate / truth - 1),
        "plain miss": abs(report.cross_validated_loss / truth - 1),
        "covered": truth in interval,
        "width": (interval.high - interval.low) / truth,
        "difference covered": truth - score.unweighted in report.difference,
        "loss / unweighted": truth / score.unweighted,
        "gained": truth < score.unweighted,
    }


def summarise(rows):
    medians = rows[["miss", "plain miss", "width"]].median()
    return pd.concat([medians, rows[["covered", "difference covered"]].mean()])


def main():
    args = parse_arguments(__doc__, repeats=8)
    run = Parallel(args.jobs)
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    for key in ("1", "2", "no-shift", "no-overlap") if seeds else ():
        results = run(delayed(judged)(EXAMPLES[key].make(200, random_state=seed), seed) for seed in seeds)
        print(EXAMPLES[key].title, dict(Counter(result["verdict"] for result in results)), flush=True)
    if args.data:
        seeds = range(args.first_seed, args.first_seed + args.repeats)
        tasks = [(case.name, problem) for case in REGRESSIONS for problem in case.replicates(args.data, seeds)]
        rows = pd.DataFrame(run(delayed(judged)(problem, 0) for _, problem in tasks), [name for name, _ in tasks])
        print(rows.groupby(level=0).apply(summarise).round(2).to_string())
        print(f"\nAll {len(rows)} fits\n{summarise(rows).round(3).to_string()}\n")
        by_verdict = rows.groupby("verdict").agg({"miss": "size", "gained": "mean", "loss / unweighted": "median"})
        print(by_verdict.rename(columns={"miss": "fits"}).round(2).to_string())


if __name__ == "__main__":
    main()
