"""The page that goes from an export to a paragraph quotes what its commands really say."""

import re
import shlex
from pathlib import Path

from bs4 import BeautifulSoup

from ensemblegaze.cli import main
from tools.doc_examples import ROOT, run_examples

PAGE = ROOT / "docs" / "export-to-paper.md"


def misquoted(quotation, source):
    """Line breaks do not count, and an ellipsis stands for anything."""
    parts = (" ".join(part.split()) for part in quotation.split("…"))
    return [part for part in parts if part not in " ".join(source.split())]


def test_the_commands_and_the_report_say_what_the_page_quotes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    next(run_examples(PAGE))  # writes the export
    text = PAGE.read_text("utf-8")
    sessions = re.findall(r"```console\n\$ ensemblegaze (.*?)\n(.*?)```", text, re.DOTALL)
    for command, shown in sessions:
        assert main(shlex.split(command)) == shown.startswith("Error")
        assert misquoted(shown, "".join(capsys.readouterr())) == []
    html = Path("runs/simulated/report.html").read_text("utf-8")
    report = BeautifulSoup(html, "html.parser").text
    quotations = [re.sub(r"(?m)^> ", "", lines) for lines in re.findall(r"(?m)(?:^> .*\n)+", text)]
    assert quotations
    assert misquoted("…".join(quotations), report) == []
