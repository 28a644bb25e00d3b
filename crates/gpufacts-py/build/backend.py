"""Maturin's build backend, with the native command added to the wheel."""

import json
import shutil
import subprocess
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec

import maturin  # type: ignore[import-untyped]
from maturin import (
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

SCRIPTS = Path(__file__).with_name("data") / "scripts"
Arguments = ParamSpec("Arguments")


def build_command() -> str:
    cargo = ["cargo", "build", "--release", "--locked", "--package", "gpufacts-cli"]
    output = subprocess.check_output([*cargo, "--message-format", "json-render-diagnostics"])
    built = (json.loads(line).get("executable") for line in output.splitlines())
    return str(next(filter(None, built)))


def with_command(build: Callable[Arguments, str]) -> Callable[Arguments, str]:
    @wraps(build)
    def hook(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> str:
        SCRIPTS.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copy(build_command(), SCRIPTS)
            return build(*arguments, **keywords)
        finally:
            shutil.rmtree(SCRIPTS)

    return hook


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    # Maturin wants the data folder even where it takes nothing from it.
    SCRIPTS.parent.mkdir(exist_ok=True)
    return str(maturin.build_sdist(sdist_directory, config_settings))


build_wheel = with_command(maturin.build_wheel)
build_editable = with_command(maturin.build_editable)
