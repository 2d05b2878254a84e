from benchmarks.common import run_parts
from benchmarks.speed import (
    audit,
    commands,
    curation,
    discovery,
    encoding,
    features,
    grid,
    interfaces,
    profile,
    release,
    scale,
    serving,
    votes,
)

run_parts(
    {
        "release": release.run,
        "load": release.under_load,
        "grid": grid.run,
        "audit": audit.run,
        "encoding": encoding.run,
        "discovery": discovery.run,
        "commands": commands.run,
        "serving": serving.run,
        "interfaces": interfaces.run,
        "features": features.run,
        "profile": profile.run,
        "votes": votes.run,
        "curation": curation.run,
        "jester": scale.jester,
        "tenfold": scale.tenfold,
        "large-audit": scale.large_audit,
        "million": scale.million,
    }
)
