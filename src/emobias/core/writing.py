from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    """The file is old or new and never half of each, whenever the process is killed."""
    if path.exists() and path.read_text(encoding="utf-8") == text:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)
