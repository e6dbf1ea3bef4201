"""Whole files: written at once, read as UTF-8, and known by their checksums."""

import hashlib
import uuid
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that nobody ever sees a part of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_new(path: Path, content: bytes) -> bool:
    """Write a file unless it exists, and say whether it was written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True


def read_whole(path: Path) -> bytes:
    return path.read_bytes()


def read_text(path: Path) -> str:
    """One of the package's own files, or a notebook. Users' tables may be in any encoding."""
    return path.read_text("utf-8")


def sha256(path: Path) -> str:
    """The checksum of a file, or of the names and contents of all files under a folder."""
    if not path.is_dir():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    digest = hashlib.sha256()
    files = (file for file in path.rglob("*") if file.is_file() and not file.name.startswith("."))
    for name in sorted(file.relative_to(path).as_posix() for file in files):
        digest.update(name.encode() + bytes.fromhex(sha256(path / name)))
    return digest.hexdigest()
